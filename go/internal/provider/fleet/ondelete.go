package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Under the OnDelete strategy, Cluster API takes a lower count out of the oldest MachineSet, wherever the
// deleted Machine is. So the scaler first shrinks the held Machine's own set. Cluster API does not grow
// that set again, because the held Machine still counts in its status.
//
// A reconcile that is already under way can write the set's old count back. To rule that out, the scaler
// puts the sets' generations in probeAnnotation, which Cluster API copies from a MachineDeployment to its
// sets. A set that shows its own generation there has kept its count through a later reconcile.
const probeAnnotation = "rig.karpenter.sh/machineset-generations"

type shrink struct {
	set *clusterv1.MachineSet
	to  int
}

func (v view) isOnDelete() bool {
	return v.deployment.Spec.Rollout.Strategy.Type == clusterv1.OnDeleteMachineDeploymentStrategyType
}

func (v view) machinesIn(set *clusterv1.MachineSet) []*clusterv1.Machine {
	return filter(v.machines, func(m *clusterv1.Machine) bool { return metav1.IsControlledBy(m, set) })
}

func (v view) activeSets() []*clusterv1.MachineSet {
	return lo.Filter(lo.ToSlicePtr(v.sets), func(set *clusterv1.MachineSet, _ int) bool {
		return sizeOf(set) > 0 || len(v.machinesIn(set)) > 0
	})
}

// shrinks takes the held Machines out of their sets' counts. It skips a set that is still creating Machines.
func (v view) shrinks() (shrinks []shrink) {
	for _, set := range v.activeSets() {
		machines := v.machinesIn(set)
		staying := lo.CountBy(machines, func(m *clusterv1.Machine) bool { return !isHeld(m) || !isSeenDeleted(m) })
		if staying < sizeOf(set) && sizeOf(set) <= len(machines) {
			shrinks = append(shrinks, shrink{set, staying})
		}
	}
	return shrinks
}

func (v view) setGenerations() string {
	generations := lo.Map(v.activeSets(), func(set *clusterv1.MachineSet, _ int) string {
		return fmt.Sprintf("%s=%d", set.Name, set.Generation)
	})
	slices.Sort(generations)
	return strings.Join(generations, ",")
}

func (v view) setsShow(probe string) bool {
	return lo.EveryBy(v.activeSets(), func(set *clusterv1.MachineSet) bool { return set.Annotations[probeAnnotation] == probe })
}

func probeOf(md *clusterv1.MachineDeployment) string {
	if md == nil {
		return ""
	}
	return md.Annotations[probeAnnotation]
}
