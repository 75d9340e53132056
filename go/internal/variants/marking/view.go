package marking

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/utils/pod"

	"karpenter-capi-rig/internal/variants/ledger"
)

// view is one MachineDeployment. It leaves out the Machines that are being deleted.
type view struct {
	deployment *clusterv1.MachineDeployment
	sets       []clusterv1.MachineSet
	// A kept Machine is claimed, or runs somebody's pod. A spare one is neither kept nor marked.
	kept, spare, marked []*clusterv1.Machine
	// waiting are the open launches that have no Machine.
	waiting []*karpv1.NodeClaim
}

// look reads launches before Machines, so that one which ends in between is counted through its Machine.
// It reads owners first, so that no object is older than its owner's status.
func (k *machines) look(ctx context.Context, from client.Reader, name string) (view, error) {
	v := view{deployment: &clusterv1.MachineDeployment{}, waiting: k.launchingIn(name)}
	if err := from.Get(ctx, client.ObjectKey{Namespace: k.Namespace, Name: name}, v.deployment); err != nil {
		return v, err
	}
	var sets clusterv1.MachineSetList
	if err := from.List(ctx, &sets, client.InNamespace(k.Namespace), ledger.InDeployment(name), client.UnsafeDisableDeepCopy); err != nil {
		return v, err
	}
	v.sets = sets.Items
	all, err := k.Machines(ctx, from, ledger.InDeployment(name))
	if err != nil {
		return v, err
	}
	slices.SortFunc(all, func(a, b *clusterv1.Machine) int { return cmp.Compare(a.Name, b.Name) })
	for _, m := range all {
		switch {
		case ledger.IsDeleted(m):
		case isMarked(m):
			v.marked = append(v.marked, m)
		case ledger.IsClaimed(m):
			v.kept = append(v.kept, m)
			v.waiting = slices.DeleteFunc(v.waiting, func(c *karpv1.NodeClaim) bool { return c.UID == ledger.ClaimUID(m) })
		default:
			isBusy, err := k.runsWorkload(ctx, m)
			if err != nil {
				return v, err
			}
			switch {
			case isBusy:
				v.kept = append(v.kept, m)
			case metav1.HasAnnotation(m.ObjectMeta, clusterv1.DeleteMachineAnnotation):
				// Somebody else's mark would send the next scale-down here, so no launch may take it.
				v.marked = append(v.marked, m)
			default:
				v.spare = append(v.spare, m)
			}
		}
	}
	return v, nil
}

func (k *machines) runsWorkload(ctx context.Context, m *clusterv1.Machine) (bool, error) {
	if m.Spec.ProviderID == "" {
		return false, nil
	}
	// The Machine's reference to its Node may lag.
	var nodes corev1.NodeList
	if err := k.Workload.List(ctx, &nodes, client.MatchingFields{"spec.providerID": m.Spec.ProviderID}); err != nil || len(nodes.Items) == 0 {
		return false, err
	}
	var pods corev1.PodList
	err := k.Workload.List(ctx, &pods, client.MatchingFields{"spec.nodeName": nodes.Items[0].Name})
	return slices.ContainsFunc(pods.Items, func(p corev1.Pod) bool {
		return !pod.IsOwnedByDaemonSet(&p) && !pod.IsOwnedByNode(&p) && !pod.IsTerminal(&p)
	}), err
}
