// Package api holds the Kubemark infrastructure API. Its wire format is that of
// cluster-api-provider-kubemark, so that either controller can serve the same objects.
//
// +kubebuilder:object:generate=true
package api

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1 object paths=.

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var GroupVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1alpha4"}

func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&KubemarkMachine{}, &KubemarkMachineList{},
		&KubemarkMachineTemplate{}, &KubemarkMachineTemplateList{},
		&KubemarkMachinePool{}, &KubemarkMachinePoolList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// KubemarkMachine is the infrastructure of one Machine: a hollow kubelet.
//
// +kubebuilder:object:root=true
type KubemarkMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              MachineSpec   `json:"spec,omitzero"`
	Status            MachineStatus `json:"status,omitzero"`
}

type MachineSpec struct {
	ProviderID  string  `json:"providerID,omitempty"`
	Options     Options `json:"kubemarkOptions,omitzero"`
	ExtraMounts []Mount `json:"extraMounts,omitempty"`
	// PodClusterSecretRef names a Secret with the keys kubeconfig and namespace: where the hollow Pod runs.
	PodClusterSecretRef *corev1.ObjectReference `json:"kubemarkHollowPodClusterSecretRef,omitempty"`
}

// Options shape the Node.
type Options struct {
	ExtendedResources  corev1.ResourceList `json:"extendedResources,omitempty"`
	RegisterWithTaints []corev1.Taint      `json:"registerWithTaints,omitempty"`
	NodeLabels         map[string]string   `json:"nodeLabels,omitempty"`
	// KubeReserved is the part of the capacity that is not allocatable. Upstream's API lacks it.
	KubeReserved corev1.ResourceList `json:"kubeReserved,omitempty"`
}

// Capacity is the Node's resources, with upstream's defaults for CPU and memory.
func (o Options) Capacity() corev1.ResourceList {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("1"),
		corev1.ResourceMemory: resource.MustParse("4G"),
	}
	for name, quantity := range o.ExtendedResources {
		capacity[name] = quantity.DeepCopy()
	}
	return capacity
}

// Mount is a host path mounted in the hollow Pod.
type Mount struct {
	Name          string              `json:"name"`
	ContainerPath string              `json:"containerPath"`
	HostPath      string              `json:"hostPath"`
	Type          corev1.HostPathType `json:"type,omitempty"`
}

type MachineStatus struct {
	Ready          bool               `json:"ready,omitempty"`
	Initialization Initialization     `json:"initialization,omitzero"`
	Conditions     []metav1.Condition `json:"conditions,omitempty"`
	// A machine that has these never comes up.
	FailureReason  string `json:"failureReason,omitempty"`
	FailureMessage string `json:"failureMessage,omitempty"`
}

type Initialization struct {
	Provisioned bool `json:"provisioned,omitempty"`
}

// +kubebuilder:object:root=true
type KubemarkMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KubemarkMachine `json:"items"`
}

// KubemarkMachineTemplate is what a MachineSet copies to make a KubemarkMachine.
//
// +kubebuilder:object:root=true
type KubemarkMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              TemplateSpec   `json:"spec,omitzero"`
	Status            TemplateStatus `json:"status,omitzero"`
}

type TemplateSpec struct {
	Template Template `json:"template"`
}

type Template struct {
	Spec MachineSpec `json:"spec"`
}

type TemplateStatus struct {
	// Capacity tells an autoscaler what it would get by scaling from zero.
	Capacity corev1.ResourceList `json:"capacity,omitempty"`
}

// +kubebuilder:object:root=true
type KubemarkMachineTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KubemarkMachineTemplate `json:"items"`
}
