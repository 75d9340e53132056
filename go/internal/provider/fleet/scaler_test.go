package fleet

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/providertest"
)

// refusingWrites fails every write for as long as refusal returns an error.
func refusingWrites(refusal func() error) interceptor.Funcs {
	return interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			if err := refusal(); err != nil {
				return err
			}
			return c.Patch(ctx, o, p, opts...)
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
			if err := refusal(); err != nil {
				return err
			}
			return c.Delete(ctx, o, opts...)
		},
	}
}

func TestNothingIsWrittenAtRest(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.startMany(2)
		require.Empty(t, w.turn(3))
		w.restart(refusingWrites(func() error { return apierrors.NewBadRequest("a write at rest") }))
		require.Empty(t, w.turn(3))
	}, providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "3"}))
}

func TestALaunchOutlastsRefusedCredentials(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var refusal error
		w.restart(refusingWrites(func() error { return refusal }))
		l := w.start(w.newClaim())
		for range 2 { // once for scaling, once for binding
			refusal = apierrors.NewUnauthorized("expired")
			require.Len(t, w.turn(2), 2)
			refusal = nil
			require.Empty(t, w.turn(1))
		}
		w.requireLaunched(l)
		require.Equal(t, 1, w.made)
	})
}

func TestDeletingTheOnlyClaimKeepsTheMinimumSize(t *testing.T) {
	for _, cpu := range []string{"4", "malformed"} {
		t.Run(cpu, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				l := w.start(w.newClaim())
				require.Empty(t, w.turn(2))
				md := w.deployment("md")
				md.Annotations[catalogue.CPUAnnotation] = cpu
				require.NoError(t, w.server.Update(w.ctx, md))

				require.NoError(t, w.server.Delete(w.ctx, l.claim))
				for range 6 {
					require.Empty(t, w.turn(1))
					require.Equal(t, 1, w.replicas("md"))
				}
				require.Len(t, filter(w.all(), isSpare), 1)
			}, providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "1"}))
		})
	}
}

func TestReplicasSetToZeroUnderAClaimEndsAtRest(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		w.scaleByHand(0)
		require.Empty(t, w.turn(1))
		w.requireSize("md", 1)

		// The MachineSet may have acted on the zero before the scaler undid it.
		require.NoError(t, w.server.Delete(w.ctx, l.machine))
		require.Empty(t, w.turn(8))
		w.requireSize("md", 0)
	})
}

func TestAReusedProviderIDLeadsToTheLaterMachine(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		launches := w.startMany(2)
		require.Empty(t, w.turn(2))
		earlier, later := w.all()[0], w.all()[1]
		later.Spec.ProviderID = earlier.Spec.ProviderID
		require.NoError(t, w.server.Update(w.ctx, later))
		_, err := w.Terminate(w.ctx, launches[0].claim)
		require.NoError(t, err)

		found, err := w.WithProviderID(w.ctx, later.Spec.ProviderID)
		require.NoError(t, err)
		require.Equal(t, later.Name, found.Name)
		require.True(t, isInUse(found))
	})
}
