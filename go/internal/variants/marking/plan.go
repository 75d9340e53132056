package marking

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/variants/ledger"
)

// plan is the next step for one MachineDeployment. The zero value changes nothing.
type plan struct {
	// bind serves the waiting launches, in order.
	bind, mark, delete []*clusterv1.Machine
	replicas           *int
	pause, resume      bool
	setReplicas        map[string]int // by MachineSet name
}

// plan keeps one rule: replicas never fall below the unmarked Machines, so every victim is a marked one.
func (v view) plan() plan {
	isPausedByUs := v.deployment.Annotations[clusterv1.PausedAnnotation] == signature
	if !catalogue.IsMember(v.deployment) {
		// Its replicas are not the provider's, but a NodeClaim must still be able to go.
		return plan{delete: ledger.Filter(v.marked, ledger.IsClaimed), resume: isPausedByUs}
	}
	// A malformed shape launches nothing, but its Machines must still be able to go.
	shape, _ := catalogue.Parse(v.deployment)
	replicas, unmarked := int(lo.FromPtr(v.deployment.Spec.Replicas)), len(v.kept)+len(v.spare)
	wanted := max(len(v.kept), shape.MinSize, min(len(v.kept)+len(v.waiting), shape.MaxSize))
	needed := min(len(v.spare), wanted-len(v.kept))
	// With no NodeClaim at stake, whoever made the busy Machines may scale them down.
	if len(v.waiting) == 0 && !slices.ContainsFunc(v.kept, ledger.IsClaimed) {
		wanted = max(shape.MinSize, min(wanted, replicas))
	}
	isSplit := lo.CountBy(v.sets, func(s clusterv1.MachineSet) bool { return lo.FromPtr(s.Spec.Replicas) > 0 }) > 1
	// A rolling update would replace its surge as fast as that was removed.
	isSurging := isSplit && !isPausedByUs && v.deployment.Spec.Rollout.Strategy.Type != clusterv1.OnDeleteMachineDeploymentStrategyType

	var next plan
	// With fewer replicas than that, Cluster API may be about to delete a spare.
	if unmarked <= replicas || isSplit {
		next.bind = v.spare[:min(needed, len(v.waiting))]
	}
	if !isSurging && needed < len(v.spare) {
		next.mark = v.spare[needed:]
		return next
	}

	target := wanted
	// Raising replicas now would cancel the removal, so launches wait until Cluster API has begun it.
	if len(v.marked) > 0 {
		target = max(unmarked, shape.MinSize)
	}
	switch {
	case isPausedByUs:
		next.setReplicas, next.resume = v.shrinkSets()
		if next.resume {
			next.replicas = &wanted
		}
	case isSplit && len(v.marked) > 0:
		// The MachineDeployment would shrink its oldest MachineSet, wherever the mark is.
		next.pause = !metav1.HasAnnotation(v.deployment.ObjectMeta, clusterv1.PausedAnnotation)
	case min(target, shape.MaxSize) > replicas:
		next.replicas = new(min(target, shape.MaxSize))
	case target < replicas && !isSplit && v.isObserved() && v.isSafeToShrink():
		next.replicas = &target
	case unmarked < shape.MinSize && replicas == shape.MinSize:
		// Replicas can go no lower, so Cluster API would ignore the marks.
		next.delete = v.marked
	}
	return next
}

// shrinkSets lowers each MachineSet to its unmarked Machines, while the MachineDeployment is paused.
func (v view) shrinkSets() (lowered map[string]int, isDone bool) {
	if !meta.IsStatusConditionTrue(v.deployment.Status.Conditions, clusterv1.PausedCondition) || !v.areSetsObserved() {
		return nil, false
	}
	lowered = map[string]int{}
	for _, set := range v.sets {
		unmarked := lo.CountBy(slices.Concat(v.kept, v.spare), func(m *clusterv1.Machine) bool { return metav1.IsControlledBy(m, &set) })
		if unmarked < int(lo.FromPtr(set.Spec.Replicas)) {
			lowered[set.Name] = unmarked
		}
	}
	if len(lowered) > 0 && !v.isSafeToShrink() {
		return nil, false
	}
	return lowered, len(lowered) == 0 && len(v.marked) == 0
}

// isObserved tells that Cluster API is not still acting on an earlier, higher count.
func (v view) isObserved() bool {
	return v.deployment.Status.ObservedGeneration >= v.deployment.Generation && v.areSetsObserved() &&
		v.replicasOfSets() <= int(lo.FromPtr(v.deployment.Spec.Replicas))
}

func (v view) areSetsObserved() bool {
	return lo.EveryBy(v.sets, func(s clusterv1.MachineSet) bool { return s.Status.ObservedGeneration >= s.Generation })
}

func (v view) replicasOfSets() int {
	return lo.SumBy(v.sets, func(s clusterv1.MachineSet) int { return int(lo.FromPtr(s.Spec.Replicas)) })
}

// isSafeToShrink covers a MachineSet that is short of Machines. It may create one just as replicas fall, and then
// picks a victim itself. That is the new Machine only if the others are healthy.
func (v view) isSafeToShrink() bool {
	return len(v.kept)+len(v.spare)+len(v.marked) >= v.replicasOfSets() ||
		lo.EveryBy(v.kept, func(m *clusterv1.Machine) bool { return m.Spec.ProviderID == "" || isHealthy(m) })
}

func isHealthy(m *clusterv1.Machine) bool {
	return m.Status.NodeRef.IsDefined() &&
		!meta.IsStatusConditionFalse(m.Status.Conditions, clusterv1.MachineNodeHealthyCondition) &&
		!meta.IsStatusConditionFalse(m.Status.Conditions, clusterv1.MachineHealthCheckSucceededCondition)
}

func (p plan) isEmpty() bool {
	return len(p.bind)+len(p.mark)+len(p.delete)+len(p.setReplicas) == 0 && p.replicas == nil && !p.pause && !p.resume
}
