package hollow

import (
	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

// disguisingLister shows the kubelet an altered copy of its cached Node.
// The copy is shallow, so disguise must replace a field and not edit it in place.
type disguisingLister struct {
	corelisters.NodeLister
	disguise func(*corev1.Node)
}

func (l disguisingLister) Get(name string) (*corev1.Node, error) {
	node, err := l.NodeLister.Get(name)
	if err != nil {
		return nil, err
	}
	disguised := *node
	l.disguise(&disguised)
	return &disguised, nil
}
