package catalogue

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// defaultLabels fills in what Karpenter needs on every NodeClaim. The zone has no default: a wrong
// one would overwrite the Node's own.
func defaultLabels(md *clusterv1.MachineDeployment) map[string]string {
	return map[string]string{
		corev1.LabelInstanceTypeStable: md.Name,
		corev1.LabelOSStable:           string(corev1.Linux),
		corev1.LabelArchStable:         karpv1.ArchitectureAmd64,
		karpv1.CapacityTypeLabelKey:    karpv1.CapacityTypeOnDemand,
	}
}

func (s *Shape) parseLabels(text string) error {
	stated, err := labels.ConvertSelectorToLabelsMap(text)
	if err != nil {
		return err
	}
	for key, value := range stated {
		if value == "" && karpv1.WellKnownLabels.Has(key) {
			return fmt.Errorf("label %s is empty", key)
		}
	}
	maps.Copy(s.Labels, stated)
	if t := s.Labels[karpv1.CapacityTypeLabelKey]; t != karpv1.CapacityTypeOnDemand && t != karpv1.CapacityTypeSpot {
		return fmt.Errorf("capacity type %q is neither on-demand nor spot", t)
	}
	return nil
}
