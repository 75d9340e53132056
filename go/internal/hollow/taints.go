package hollow

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

// untaintedLister hides NoExecute taints from the kubelet's admission. On a busy host the kubelet
// can hear of a pod before it hears that Karpenter's unregistered taint is gone, and would fail
// that pod for good. The scheduler and the taint controller still enforce the taints.
type untaintedLister struct{ corelisters.NodeLister }

func (l untaintedLister) Get(name string) (*corev1.Node, error) {
	node, err := l.NodeLister.Get(name)
	if err != nil {
		return nil, err
	}
	untainted := *node
	untainted.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectNoExecute
	})
	return &untainted, nil
}
