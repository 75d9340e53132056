package api

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// PriceAnnotation, on a pool, is what one of its machines costs at present.
	PriceAnnotation = "cluster.x-k8s.io/machine-current-price"
	// VersionAnnotation is the Kubernetes version of a pool's machine. Cluster API learns that of
	// a pool's Machine only from its Node.
	VersionAnnotation = "rig.karpenter.sh/kubernetes-version"

	SpotPriority = "Spot"
)

// KubemarkMachinePool is the infrastructure of a MachinePool. Upstream has no such kind.
//
// +kubebuilder:object:root=true
type KubemarkMachinePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              PoolSpec   `json:"spec,omitzero"`
	Status            PoolStatus `json:"status,omitzero"`
}

type PoolSpec struct {
	// MachineSpec is inline, so that one ClusterClass patch fits a machine's template and a pool's.
	MachineSpec `json:",inline"`

	Priority string `json:"priority,omitempty"`
	// MaxPrice is the most that a spot pool pays. Above it, the pool has no machines.
	MaxPrice *resource.Quantity `json:"maxPrice,omitempty"`
	MinSize  int32              `json:"minSize,omitempty"`
	MaxSize  *int32             `json:"maxSize,omitempty"`

	ProviderIDList []string `json:"providerIDList,omitempty"`
}

type PoolStatus struct {
	Ready          bool           `json:"ready,omitempty"`
	Initialization Initialization `json:"initialization,omitzero"`
	Replicas       int32          `json:"replicas"`
	// MachineKind makes Cluster API keep a Machine for each of the pool's machines.
	MachineKind string             `json:"infrastructureMachineKind,omitempty"`
	Conditions  []metav1.Condition `json:"conditions,omitempty"`
}

// +kubebuilder:object:root=true
type KubemarkMachinePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KubemarkMachinePool `json:"items"`
}
