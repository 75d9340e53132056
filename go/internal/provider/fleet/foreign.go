package fleet

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"
)

// The operator adds these indexes to the workload cluster's cache, for core.
const (
	nodeProviderIDIndex = "spec.providerID"
	podNodeIndex        = "spec.nodeName"
)

// occupied returns the spare Machines whose Nodes run someone's pods. The provider did not launch them: a
// Node of its own takes no such pod until it has a NodeClaim.
func (f *Fleet) occupied(ctx context.Context, machines []*clusterv1.Machine) ([]*clusterv1.Machine, error) {
	var found []*clusterv1.Machine
	for _, machine := range filter(machines, isSpare) {
		isOccupied, err := f.runsWorkload(ctx, machine)
		if err != nil {
			return nil, fmt.Errorf("looking for pods on Machine %s: %w", machine.Name, err)
		}
		if isOccupied {
			found = append(found, machine)
		}
	}
	return found, nil
}

func (f *Fleet) runsWorkload(ctx context.Context, machine *clusterv1.Machine) (bool, error) {
	if machine.Spec.ProviderID == "" {
		return false, nil
	}
	var nodes corev1.NodeList
	if err := f.workload.List(ctx, &nodes, client.MatchingFields{nodeProviderIDIndex: machine.Spec.ProviderID}); err != nil {
		return false, err
	}
	for _, node := range nodes.Items {
		// A deleted Node may be that of an earlier Machine with the same provider ID.
		if !node.DeletionTimestamp.IsZero() {
			continue
		}
		var pods corev1.PodList
		if err := f.workload.List(ctx, &pods, client.MatchingFields{podNodeIndex: node.Name}); err != nil {
			return false, err
		}
		if slices.ContainsFunc(pods.Items, isWorkload) {
			return true, nil
		}
	}
	return false, nil
}

func isWorkload(pod corev1.Pod) bool {
	isMirror := metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
	return !isMirror && !podutils.IsOwnedByDaemonSet(&pod) && !podutils.IsTerminal(&pod)
}
