package fleet

import (
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	// ClaimAnnotation names the NodeClaim that a Machine belongs to.
	ClaimAnnotation    = "rig.karpenter.sh/nodeclaim"
	claimUIDAnnotation = "rig.karpenter.sh/nodeclaim-uid"
	// NodeLabelsAnnotation holds the NodeClaim's labels as JSON, for the kubelet to register with.
	NodeLabelsAnnotation = "rig.karpenter.sh/node-labels"
	// foreignAnnotation marks a Machine that the provider did not launch, so that it stays when its pods go.
	foreignAnnotation = "rig.karpenter.sh/foreign"
	// holdFinalizer keeps a deleted Machine in its MachineSet's count until replicas has come down.
	holdFinalizer = "rig.karpenter.sh/scale-down"

	claimIndex      = "nodeclaim"
	providerIDIndex = "spec.providerID"
)

var machineIndexes = map[string]client.IndexerFunc{
	claimIndex:      func(o client.Object) []string { return lo.Compact([]string{claimName(o)}) },
	providerIDIndex: func(o client.Object) []string { return lo.Compact([]string{o.(*clusterv1.Machine).Spec.ProviderID}) },
}

func claimName(m client.Object) string { return m.GetAnnotations()[ClaimAnnotation] }

func claimUID(m *clusterv1.Machine) types.UID { return types.UID(m.Annotations[claimUIDAnnotation]) }

func deploymentName(o client.Object) string {
	return o.GetLabels()[clusterv1.MachineDeploymentNameLabel]
}

func isClaimed(m *clusterv1.Machine) bool { return claimUID(m) != "" }

func isDeleted(m *clusterv1.Machine) bool { return !m.DeletionTimestamp.IsZero() }

func isHeld(m *clusterv1.Machine) bool { return controllerutil.ContainsFinalizer(m, holdFinalizer) }

// isLeaving includes a Machine that has been given the finalizer and is yet to be deleted.
func isLeaving(m *clusterv1.Machine) bool { return isDeleted(m) || isHeld(m) }

func isInUse(m *clusterv1.Machine) bool { return isClaimed(m) && !isLeaving(m) }

func isForeign(m *clusterv1.Machine) bool {
	_, marked := m.Annotations[foreignAnnotation]
	return marked && !isClaimed(m) && !isLeaving(m)
}

func isSpare(m *clusterv1.Machine) bool { return !isClaimed(m) && !isLeaving(m) && !isForeign(m) }

// isSeenDeleted proves that the deletion has reached the cache that the MachineSet controller reads.
func isSeenDeleted(m *clusterv1.Machine) bool {
	return isDeleted(m) && meta.IsStatusConditionTrue(m.Status.Conditions, clusterv1.MachineDeletingCondition)
}

func filter(machines []*clusterv1.Machine, keep func(*clusterv1.Machine) bool) []*clusterv1.Machine {
	return lo.Filter(machines, func(m *clusterv1.Machine, _ int) bool { return keep(m) })
}
