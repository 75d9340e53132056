package fleet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	capierrors "sigs.k8s.io/cluster-api/errors"

	"karpenter-capi-rig/internal/provider/catalogue"
)

func TestAFailedMachineEndsItsLaunchAndWithholdsItsShape(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		hasRoom := func(shape catalogue.Shape) bool {
			room, err := w.HasRoom(w.ctx, shape)
			require.NoError(t, err)
			return room
		}
		w.noProviderIDs = true
		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))
		machine := w.all()[0]
		machine.Status.Deprecated = &clusterv1.MachineDeprecatedStatus{V1Beta1: &clusterv1.MachineV1Beta1DeprecatedStatus{
			FailureReason: new(capierrors.InsufficientResourcesMachineError), FailureMessage: new("sold out"),
		}}
		require.NoError(t, w.server.Update(w.ctx, machine))

		require.Empty(t, w.turn(1))
		require.ErrorIs(t, l.err, ErrMachineFailed)
		require.ErrorContains(t, l.err, "InsufficientResources: sold out")
		require.Empty(t, w.turn(4))
		w.requireSize("md", 0)
		require.Equal(t, 1, w.made)

		namesake := w.shapes[0]
		namesake.DeploymentUID = "another"
		require.True(t, hasRoom(namesake))
		// The bubble's clock is fake, so these waits take no time.
		time.Sleep(3*time.Minute - time.Second)
		require.False(t, hasRoom(w.shapes[0]))
		time.Sleep(time.Second)
		require.True(t, hasRoom(w.shapes[0]))
	})
}
