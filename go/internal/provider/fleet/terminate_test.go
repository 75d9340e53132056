package fleet

import (
	"context"
	"fmt"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

func TestRepeatedTerminationRemovesOnlyTheChosenMachine(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		launches := w.startMany(3)
		require.Empty(t, w.turn(2))

		var answers []bool
		for range 5 {
			gone, err := w.Terminate(w.ctx, launches[1].claim)
			require.NoError(t, err)
			answers = append(answers, gone)
			w.restart(interceptor.Funcs{})
			require.Empty(t, w.turn(1))
		}
		require.Equal(t, []bool{false, false, false, true, true}, answers)
		w.requireSize("md", 2)
		require.Equal(t, []string{"md-1", "md-3"}, lo.Map(w.all(), func(m *clusterv1.Machine, _ int) string { return m.Name }))
	})
}

func TestAClaimCannotTerminateTheMachineOfAnother(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		owner := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		namesake := owner.claim.DeepCopy()
		namesake.UID, namesake.Status.ProviderID = "another", owner.machine.Spec.ProviderID

		gone, err := w.Terminate(w.ctx, namesake)
		require.NoError(t, err)
		require.True(t, gone)
		found, err := w.WithProviderID(w.ctx, owner.machine.Spec.ProviderID)
		require.NoError(t, err)
		require.True(t, isInUse(found))
	})
}

func TestAClaimDeletedAtAnyStageOfItsLaunchLeavesNothing(t *testing.T) {
	for rounds := range 3 {
		t.Run(fmt.Sprint("after round ", rounds), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.noProviderIDs = true
				l := w.start(w.newClaim())
				require.Empty(t, w.turn(rounds))
				require.NoError(t, w.server.Delete(w.ctx, l.claim))
				require.Empty(t, w.turn(6))

				require.ErrorIs(t, l.err, ErrClaimDeleted)
				w.requireSize("md", 0)
				require.Equal(t, 1, w.made)
			})
		})
	}
}

func TestAForeignProviderIDFreesTheMachineAndLeavesTheClaimToCore(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(1))
		l.claim.Status.ProviderID = "other:///1"
		require.NoError(t, w.server.Update(w.ctx, l.claim))
		require.Empty(t, w.turn(6))
		w.requireSize("md", 0)
		require.False(t, l.finished(), "a return would make Karpenter overwrite the status")

		require.NoError(t, w.server.Delete(w.ctx, l.claim))
		require.Empty(t, w.turn(1))
		require.ErrorIs(t, l.err, ErrClaimDeleted)
	})
}

func TestAClaimMissingOnlyFromTheCacheKeepsItsMachine(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.startMany(1)
		require.Empty(t, w.turn(2))
		w.restart(interceptor.Funcs{Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
			if _, ok := o.(*karpv1.NodeClaim); ok {
				return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
			}
			return c.Get(ctx, key, o, opts...)
		}})
		require.Empty(t, w.turn(3))
		claimed, err := w.Claimed(w.ctx)
		require.NoError(t, err)
		require.Len(t, filter(claimed, isInUse), 1)
	})
}

func TestAHeldMachineIsLetGoWhenItsDeploymentIsDeleted(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		require.NoError(t, w.retire(w.ctx, l.machine))
		require.True(t, isHeld(w.all()[0]))
		require.NoError(t, w.server.Delete(w.ctx, w.deployment("md")))

		_, err := w.scale(w.ctx, named("md"))
		require.NoError(t, err)
		require.False(t, isHeld(w.all()[0]))
	})
}
