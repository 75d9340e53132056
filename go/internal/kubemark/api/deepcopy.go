package api

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

func (m *KubemarkMachine) DeepCopy() *KubemarkMachine {
	out := *m
	out.ObjectMeta = *m.ObjectMeta.DeepCopy()
	out.Spec = m.Spec.deepCopy()
	out.Status.Conditions = slices.Clone(m.Status.Conditions)
	return &out
}

func (t *KubemarkMachineTemplate) DeepCopy() *KubemarkMachineTemplate {
	out := *t
	out.ObjectMeta = *t.ObjectMeta.DeepCopy()
	out.Spec.Template.Spec = t.Spec.Template.Spec.deepCopy()
	out.Status.Capacity = t.Status.Capacity.DeepCopy()
	return &out
}

func (p *KubemarkMachinePool) DeepCopy() *KubemarkMachinePool {
	out := *p
	out.ObjectMeta = *p.ObjectMeta.DeepCopy()
	out.Spec.MachineSpec = p.Spec.deepCopy()
	if p.Spec.MaxPrice != nil {
		out.Spec.MaxPrice = new(p.Spec.MaxPrice.DeepCopy())
	}
	if p.Spec.MaxSize != nil {
		out.Spec.MaxSize = new(*p.Spec.MaxSize)
	}
	out.Spec.ProviderIDList = slices.Clone(p.Spec.ProviderIDList)
	out.Status.Conditions = slices.Clone(p.Status.Conditions)
	return &out
}

func (s MachineSpec) deepCopy() MachineSpec {
	s.Options.ExtendedResources = s.Options.ExtendedResources.DeepCopy()
	s.Options.RegisterWithTaints = deepCopyEach(s.Options.RegisterWithTaints)
	s.Options.NodeLabels = maps.Clone(s.Options.NodeLabels)
	s.ExtraMounts = slices.Clone(s.ExtraMounts)
	s.PodClusterSecretRef = s.PodClusterSecretRef.DeepCopy()
	return s
}

func (m *KubemarkMachine) DeepCopyObject() runtime.Object         { return m.DeepCopy() }
func (t *KubemarkMachineTemplate) DeepCopyObject() runtime.Object { return t.DeepCopy() }
func (p *KubemarkMachinePool) DeepCopyObject() runtime.Object     { return p.DeepCopy() }

func (l *KubemarkMachineList) DeepCopyObject() runtime.Object {
	return &KubemarkMachineList{l.TypeMeta, *l.ListMeta.DeepCopy(), deepCopyEach(l.Items)}
}

func (l *KubemarkMachineTemplateList) DeepCopyObject() runtime.Object {
	return &KubemarkMachineTemplateList{l.TypeMeta, *l.ListMeta.DeepCopy(), deepCopyEach(l.Items)}
}

func (l *KubemarkMachinePoolList) DeepCopyObject() runtime.Object {
	return &KubemarkMachinePoolList{l.TypeMeta, *l.ListMeta.DeepCopy(), deepCopyEach(l.Items)}
}

func deepCopyEach[T any, P interface {
	*T
	DeepCopy() *T
}](items []T) []T {
	out := slices.Clone(items)
	for i := range out {
		out[i] = *P(&items[i]).DeepCopy()
	}
	return out
}
