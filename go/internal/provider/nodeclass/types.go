// Package nodeclass defines ClusterAPINodeClass and keeps its Ready condition.
package nodeclass

import (
	"slices"

	"github.com/awslabs/operatorpkg/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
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

func (c *ClusterAPINodeClass) DeepCopy() *ClusterAPINodeClass {
	return &ClusterAPINodeClass{
		TypeMeta:   c.TypeMeta,
		ObjectMeta: *c.ObjectMeta.DeepCopy(),
		Spec:       Spec{ScalableResourceSelector: c.Spec.ScalableResourceSelector.DeepCopy()},
		Status:     Status{Conditions: slices.Clone(c.Status.Conditions)},
	}
}

func (c *ClusterAPINodeClass) DeepCopyObject() runtime.Object { return c.DeepCopy() }

func (l *ClusterAPINodeClassList) DeepCopyObject() runtime.Object {
	out := &ClusterAPINodeClassList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return out
}
