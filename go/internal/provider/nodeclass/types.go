// Package nodeclass defines ClusterAPINodeClass and keeps its Ready condition.
//
// +kubebuilder:object:generate=true
package nodeclass

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1 object paths=.

import (
	"github.com/awslabs/operatorpkg/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// GroupVersion matches upstream's provider, so that one NodeClass file serves both.
var GroupVersion = schema.GroupVersion{Group: "karpenter.cluster.x-k8s.io", Version: "v1alpha1"}

// Karpenter core looks kinds up in client-go's global scheme.
func init() {
	metav1.AddToGroupVersion(scheme.Scheme, GroupVersion)
	scheme.Scheme.AddKnownTypes(GroupVersion, &ClusterAPINodeClass{}, &ClusterAPINodeClassList{})
}

// ClusterAPINodeClass says which MachineDeployments a NodePool may draw on.
//
// +kubebuilder:object:root=true
type ClusterAPINodeClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty"`
}

type Spec struct {
	ScalableResourceSelector *metav1.LabelSelector `json:"scalableResourceSelector,omitempty"`
}

type Status struct {
	Conditions []status.Condition `json:"conditions,omitempty"`
}

// +kubebuilder:object:root=true
type ClusterAPINodeClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterAPINodeClass `json:"items"`
}

// Selector narrows the member MachineDeployments. Without one, all of them match.
func (c *ClusterAPINodeClass) Selector() (labels.Selector, error) {
	if c.Spec.ScalableResourceSelector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(c.Spec.ScalableResourceSelector)
}

func (c *ClusterAPINodeClass) StatusConditions(opts ...status.ForOption) status.ConditionSet {
	return status.NewReadyConditions().For(c, opts...)
}

func (c *ClusterAPINodeClass) GetConditions() []status.Condition { return c.Status.Conditions }

func (c *ClusterAPINodeClass) SetConditions(conditions []status.Condition) {
	c.Status.Conditions = conditions
}
