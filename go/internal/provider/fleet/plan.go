package fleet

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/catalogue"
)

// view is one MachineDeployment as the scaler sees it.
type view struct {
	requests   []request
	deployment *clusterv1.MachineDeployment // nil if it is gone
	sets       []clusterv1.MachineSet
	machines   []*clusterv1.Machine
	occupied   []*clusterv1.Machine // foreign, and not yet marked so
}

// plan is the scaler's next step.
type plan struct {
	replicas int
	shrink   []shrink
	probe    string               // the value for probeAnnotation
	foreign  []*clusterv1.Machine // to be marked
	bind     []binding
	retire   []*clusterv1.Machine
	release  []*clusterv1.Machine
}

type binding struct {
	machine *clusterv1.Machine
	request request
}

// plan keeps one rule: a MachineSet never sees more undeleted Machines than replicas. It would
// then pick a victim of its own, and that could be another NodeClaim's Machine. So the provider
// deletes the Machine first, holds it with a finalizer so that it is not replaced, lowers replicas,
// and lets go once the MachineSet has seen the new count.
func (v view) plan() plan {
	held := filter(v.machines, func(m *clusterv1.Machine) bool { return isHeld(m) && isDeleted(m) })
	next := plan{
		replicas: replicas(v.deployment),
		// A crash can fall between the finalizer and the deletion.
		retire: filter(v.machines, func(m *clusterv1.Machine) bool { return isHeld(m) && !isDeleted(m) }),
	}
	if len(held) > 0 {
		next.probe = probeOf(v.deployment)
	}
	if v.deployment == nil || !catalogue.IsMember(v.deployment) {
		next.release = held
		return next
	}

	inUse := filter(v.machines, isInUse)
	waiting := unserved(v.requests, inUse)
	next.foreign = v.occupied
	taken := len(inUse) + len(v.occupied) + lo.CountBy(v.machines, isForeign)
	wanted := taken
	if len(inUse)+len(waiting) == 0 {
		// With no NodeClaim at stake, the owner of the foreign Machines may scale them down.
		wanted = min(wanted, next.replicas)
	}
	if shape, err := catalogue.Parse(v.deployment); err == nil {
		wanted = max(wanted, shape.MinSize, min(wanted+len(waiting), shape.MaxSize))
	} else {
		// A malformed shape does not grow, but another bad annotation does not lift its minimum.
		wanted = max(wanted, min(shape.MinSize, next.replicas))
	}

	spares := lo.Without(filter(v.machines, isSpare), v.occupied...)
	slices.SortFunc(spares, func(a, b *clusterv1.Machine) int { return cmp.Compare(a.Name, b.Name) })
	needed := min(len(spares), max(0, wanted-taken))
	for i := range min(needed, len(waiting)) {
		next.bind = append(next.bind, binding{spares[i], waiting[i]})
	}
	// A rollout would replace its surge Machines as fast as they were retired.
	if !v.isSurging() {
		next.retire = append(next.retire, spares[needed:]...)
	}

	switch {
	case wanted > next.replicas:
		next.replicas = wanted
	case v.isObserved():
		// The MachineSet may still create a Machine for every replica that is not a held Machine.
		undeleted := len(v.machines) - lo.CountBy(v.machines, isSeenDeleted)
		lowest := max(wanted, undeleted, next.replicas-len(held))
		if lowest < next.replicas && v.isOnDelete() && len(v.activeSets()) > 1 {
			if next.shrink = v.shrinks(); len(next.shrink) > 0 {
				return next
			}
			if next.probe = v.setGenerations(); !v.setsShow(next.probe) {
				return next
			}
			lowest = max(lowest, v.sizeOfSets())
		}
		if lowest < next.replicas {
			next.replicas = lowest
		} else {
			next.release = filter(held, isSeenDeleted)
		}
	case v.hasCaughtUp() && !v.isOnDelete():
		// A rolling update shrinks an older MachineSet no further until the Machines beyond its count have gone.
		next.release = lo.FlatMap(v.activeSets(), func(set *clusterv1.MachineSet, _ int) []*clusterv1.Machine { return v.heldBeyondCount(set) })
	}
	return next
}

// heldBeyondCount returns the held Machines that this MachineSet would not replace.
func (v view) heldBeyondCount(set *clusterv1.MachineSet) []*clusterv1.Machine {
	staying := filter(v.machinesIn(set), func(m *clusterv1.Machine) bool { return isHeld(m) || !isDeleted(m) })
	return lo.Slice(filter(staying, isSeenDeleted), 0, len(staying)-sizeOf(set))
}

// hasCaughtUp tells that Cluster API has read the latest spec of the MachineDeployment and of each MachineSet.
func (v view) hasCaughtUp() bool {
	return v.deployment.Status.ObservedGeneration >= v.deployment.Generation &&
		lo.EveryBy(v.sets, func(set clusterv1.MachineSet) bool { return set.Status.ObservedGeneration >= set.Generation })
}

// isObserved tells that no MachineSet is still acting on an earlier, higher count. A lower count
// is fine, and must be: a MachineDeployment raises its set only as deleted Machines go.
func (v view) isObserved() bool {
	return v.hasCaughtUp() && (v.sizeOfSets() <= replicas(v.deployment) || v.isSurging())
}

// isSurging tells that a rolling update is under way, which may run more Machines than replicas.
func (v view) isSurging() bool {
	return !v.isOnDelete() && lo.CountBy(v.sets, func(set clusterv1.MachineSet) bool { return sizeOf(&set) > 0 }) > 1
}

func (v view) sizeOfSets() int { return lo.SumBy(lo.ToSlicePtr(v.sets), sizeOf) }

func sizeOf(set *clusterv1.MachineSet) int { return int(lo.FromPtr(set.Spec.Replicas)) }

func replicas(md *clusterv1.MachineDeployment) int {
	if md == nil {
		return 0
	}
	return int(lo.FromPtr(md.Spec.Replicas))
}
