package machines

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// These annotations of a Machine decide how its launch ends.
const (
	// providerIDAnnotation is the form of the provider ID, in which {name} stands for the machine's name.
	providerIDAnnotation = "rig.karpenter.sh/provider-id"
	// failAnnotation fails the launch for good, as a cloud does that has no capacity.
	failAnnotation = "rig.karpenter.sh/fail-launch"
)

// kubeletsOwnID is what a hollow kubelet registers with, unless it is given another.
func kubeletsOwnID(name string) string { return "kubemark://" + name }

func providerID(name string, machine *clusterv1.Machine) string {
	return cmp.Or(strings.ReplaceAll(machine.Annotations[providerIDAnnotation], "{name}", name), kubeletsOwnID(name))
}

func mustFail(machine *clusterv1.Machine) bool {
	return metav1.HasAnnotation(machine.ObjectMeta, failAnnotation)
}
