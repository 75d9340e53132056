package catalogue

import (
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// templateLabels returns the labels that Cluster API copies from the template to a Node.
func templateLabels(md *clusterv1.MachineDeployment) map[string]string {
	return lo.PickBy(md.Spec.Template.Labels, func(key, _ string) bool {
		domain, _, _ := strings.Cut(key, "/")
		isWithin := func(parent string) bool { return strings.HasSuffix("."+domain, "."+parent) }
		return domain == clusterv1.NodeRoleLabelPrefix ||
			isWithin(clusterv1.NodeRestrictionLabelDomain) || isWithin(clusterv1.ManagedNodeLabelDomain)
	})
}

func templateTaints(md *clusterv1.MachineDeployment) []corev1.Taint {
	return lo.Map(md.Spec.Template.Spec.Taints, func(t clusterv1.MachineTaint, _ int) corev1.Taint {
		return corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}
	})
}
