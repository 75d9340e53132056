package hollow

import (
	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/kubernetes/pkg/kubelet/cm"
)

// sized reports the node's resources as a device plugin's, which replace those that the kubelet finds.
type sized struct {
	cm.ContainerManager
	node Node
}

func (s sized) GetDevicePluginResourceCapacity() (capacity, allocatable corev1.ResourceList, removed []string) {
	return s.node.Capacity, quota.SubtractWithNonNegativeResult(s.node.Capacity, s.node.Reserved), nil
}
