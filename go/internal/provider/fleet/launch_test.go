package fleet

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/providertest"
)

func inWorld(t *testing.T, test func(*testing.T, *world), deployments ...*clusterv1.MachineDeployment) {
	if len(deployments) == 0 {
		deployments = append(deployments, providertest.Deployment("md", nil))
	}
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, deployments...)) })
}

func TestStaggeredBurstsGetOneMachineEachAndOneWritePerBurst(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		writes := 0
		w.restart(interceptor.Funcs{Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			if _, ok := o.(*clusterv1.MachineDeployment); ok {
				writes++
			}
			return c.Patch(ctx, o, p, opts...)
		}})
		var launches []*launch
		for range 3 {
			launches = append(launches, w.startMany(12)...)
			require.Empty(t, w.turn(1))
		}
		require.Empty(t, w.turn(1))

		w.requireLaunched(launches...)
		require.Len(t, lo.UniqBy(launches, func(l *launch) string { return l.machine.Spec.ProviderID }), 36)
		require.Equal(t, 36, w.made)
		require.Equal(t, 3, writes)
	})
}

func TestBindingPublishesLabelsBeforeThereIsAProviderID(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.noProviderIDs = true
		labelled := w.newClaim()
		labelled.Labels = map[string]string{"registration": "fail"}
		launches := []*launch{w.start(labelled), w.start(w.newClaim())}
		require.Empty(t, w.turn(2))

		machines := w.all()
		require.Equal(t, `{"registration":"fail"}`, machines[0].Annotations[NodeLabelsAnnotation])
		require.Equal(t, `{}`, machines[1].Annotations[NodeLabelsAnnotation])
		require.Contains(t, machines[0].Labels, catalogue.MemberLabel)
		require.False(t, launches[0].finished())
	})
}

func TestARetryAfterATimeoutAndARestartResumesTheSameMachine(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.noProviderIDs = true
		first := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		<-first.done
		require.ErrorContains(t, first.err, "Machine md-1 is in phase")

		w.restart(interceptor.Funcs{})
		require.Empty(t, w.turn(2))
		w.noProviderIDs = false
		second := w.start(first.claim)
		require.Empty(t, w.turn(2))
		w.requireLaunched(second)
		require.Equal(t, 1, w.made)
	}, providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMaxSizeAnnotation: "1"}))
}

func TestALaunchOutlastsItsTimeoutOnlyWhileOthersSucceed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		timeToGiveUp := func(l *launch) time.Duration {
			began := time.Now()
			<-l.done
			require.ErrorIs(t, l.err, context.DeadlineExceeded)
			return time.Since(began)
		}
		early := w.start(w.newClaim())
		require.Empty(t, w.turn(1))
		late := w.start(w.newClaim())
		require.False(t, early.finished())
		require.Empty(t, w.turn(1))
		w.requireLaunched(early)

		require.Equal(t, 2*launchTimeout, timeToGiveUp(late))
		require.Equal(t, launchTimeout, timeToGiveUp(w.start(w.newClaim())))
	})
}

func TestWritesWhoseRepliesAreLostAreNotRepeated(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.restart(interceptor.Funcs{Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			return errors.Join(c.Patch(ctx, o, p, opts...), errors.New("connection reset"))
		}})
		launches := w.startMany(3)
		require.NotEmpty(t, w.turn(3))
		w.requireLaunched(launches...)

		_, err := w.Terminate(w.ctx, launches[1].claim)
		require.Error(t, err)
		require.NotEmpty(t, w.turn(5))
		w.requireSize("md", 2)
		require.Equal(t, 3, w.made)
	})
}

func TestAStaleCopyCannotTakeOrDeleteAClaimedMachine(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		owner := w.start(w.newClaim())
		require.Empty(t, w.turn(1))
		stale := w.all()[0]
		require.Empty(t, w.turn(1))

		require.NoError(t, w.bind(w.ctx, stale, request{name: "thief", uid: "thief"}))
		require.NoError(t, w.retire(w.ctx, stale))
		require.Equal(t, owner.claim.UID, claimUID(w.all()[0]))
		require.True(t, isInUse(w.all()[0]))
	})
}

func TestABurstSpillsOverAndStopsAtTheMaximum(t *testing.T) {
	two := map[string]string{clusterv1.AutoscalerMaxSizeAnnotation: "2"}
	inWorld(t, func(t *testing.T, w *world) {
		launches := w.startMany(5)
		require.Empty(t, w.turn(2))

		w.requireLaunched(launches[:4]...)
		require.ErrorIs(t, launches[4].err, ErrNoRoom)
		require.Equal(t, "cheap", deploymentName(launches[1].machine))
		w.requireSize("cheap", 2)
		w.requireSize("dear", 2)
	}, providertest.Deployment("cheap", two), providertest.Deployment("dear", two))
}

func TestTheMinimumSizeKeepsSparesThatLaunchesUse(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		require.Empty(t, w.turn(2))
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		w.requireLaunched(l)
		w.requireSize("md", 2)
		require.Equal(t, 2, w.made)
	}, providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "2"}))
}

func TestAMachineDeploymentThatIsNoMemberIsLeftAlone(t *testing.T) {
	manual := providertest.Deployment("md", nil)
	manual.Labels, manual.Spec.Replicas = nil, new(int32(3))
	inWorld(t, func(t *testing.T, w *world) {
		before := w.deployment("md").ResourceVersion
		require.Empty(t, w.turn(4))
		require.Equal(t, before, w.deployment("md").ResourceVersion)
		require.Len(t, filter(w.all(), isSpare), 3)
		require.Equal(t, 3, w.made)
	}, manual)
}

func TestAPausedMachineDeploymentIsNotChosen(t *testing.T) {
	annotated := providertest.Deployment("annotated", map[string]string{clusterv1.PausedAnnotation: ""})
	specified := providertest.Deployment("specified", nil)
	specified.Spec.Paused = new(true)
	inWorld(t, func(t *testing.T, w *world) {
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		w.requireLaunched(l)
		require.Equal(t, "working", deploymentName(l.machine))
		require.Equal(t, 1, w.made)
	}, annotated, specified, providertest.Deployment("working", nil))
}

func TestAMachineBoundBeforeAPauseStaysUsable(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		w.shapes[0].Paused = true

		w.requireLaunched(w.start(first.claim))
		require.ErrorIs(t, w.start(w.newClaim()).err, ErrNoRoom)
	})
}
