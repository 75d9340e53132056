package machines

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestTheKubeletRegistersWithTheChosenFormOfProviderID(t *testing.T) {
	w := newWorld(t, func(w *world) { w.machine.Annotations = map[string]string{providerIDAnnotation: "aws:///a/{name}"} })
	w.reconcile()

	var pod corev1.Pod
	require.True(t, w.find("m1", &pod))
	require.Contains(t, pod.Spec.Containers[0].Args, "--provider-id=aws:///a/m1")
	require.True(t, w.find("m1", w.infra))
	require.Equal(t, "aws:///a/m1", w.infra.Spec.ProviderID)
}

func TestAFailedLaunchGetsNoProviderIDAndNoPod(t *testing.T) {
	w := newWorld(t, func(w *world) { w.machine.Annotations = map[string]string{failAnnotation: ""} })
	w.reconcile()
	w.reconcile()

	require.Equal(t, 1, w.writes)
	require.False(t, w.find("m1", &corev1.Pod{}))
	require.True(t, w.find("m1", w.infra))
	require.Empty(t, w.infra.Spec.ProviderID)
	require.NotEmpty(t, w.infra.Status.FailureReason)
}
