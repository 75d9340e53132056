package hollow

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// hideNoExecuteTaints keeps them from the kubelet's admission. On a busy host the kubelet
// can hear of a pod before it hears that Karpenter's unregistered taint is gone, and would fail
// that pod for good. The scheduler and the taint controller still enforce the taints.
func hideNoExecuteTaints(node *corev1.Node) {
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectNoExecute
	})
}
