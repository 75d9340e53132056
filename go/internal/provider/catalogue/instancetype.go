package catalogue

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"
)

// Name is the shape's instance type.
func (s Shape) Name() string { return s.Labels[corev1.LabelInstanceTypeStable] }

// InstanceType presents the shape to Karpenter, with its one offering.
func (s Shape) InstanceType(available bool) *cloudprovider.InstanceType {
	requirements := scheduling.NewLabelRequirements(s.Labels)
	// Karpenter takes a well-known label that is left undefined to match any value. A NodePool that
	// requires the label would then launch NodeClaims without it, and they would drift for ever.
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelWindowsBuild} {
		if !requirements.Has(key) {
			requirements.Add(scheduling.NewRequirement(key, corev1.NodeSelectorOpDoesNotExist))
		}
	}
	return &cloudprovider.InstanceType{
		Name:         s.Name(),
		Requirements: requirements,
		Capacity:     s.Capacity,
		Overhead:     &cloudprovider.InstanceTypeOverhead{},
		Offerings: cloudprovider.Offerings{{
			Requirements: scheduling.NewRequirements(requirements.Get(corev1.LabelTopologyZone), requirements.Get(karpv1.CapacityTypeLabelKey)),
			Price:        s.Price,
			Available:    available,
		}},
	}
}

// TaintsAreAmong tells whether every taint that would keep pods off the shape's nodes is declared.
// An instance type cannot carry taints, so Karpenter knows only of those that a NodePool declares.
func (s Shape) TaintsAreAmong(declared []corev1.Taint) bool {
	for _, taint := range s.Taints {
		harmless := taint.Key == karpv1.UnregisteredTaintKey || taint.Effect == corev1.TaintEffectPreferNoSchedule
		if !harmless && !slices.ContainsFunc(declared, func(d corev1.Taint) bool { return d.MatchTaint(&taint) && d.Value == taint.Value }) {
			return false
		}
	}
	return true
}
