package hollow

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	probetest "k8s.io/kubernetes/pkg/kubelet/prober/testing"
)

// prober acts as if nothing answered readiness probes, which gives tests a way
// to make an unhealthy pod. Liveness and startup probes pass.
type prober struct{ probetest.FakeManager }

func (prober) UpdatePodStatus(_ context.Context, pod *corev1.Pod, status *corev1.PodStatus) {
	for i := range status.ContainerStatuses {
		container := &status.ContainerStatuses[i]
		probed := slices.ContainsFunc(pod.Spec.Containers, func(spec corev1.Container) bool {
			return spec.Name == container.Name && spec.ReadinessProbe != nil
		})
		running := container.State.Running != nil
		container.Started = &running
		container.Ready = running && !probed
	}
}
