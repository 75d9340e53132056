package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/providertest"
)

// rolling is the model under rolling updates, with a surge of one and none unavailable. Those remove claimed
// Machines, so it looks only for a scaler and a rollout that wait for each other.
type rolling struct{ model }

func TestNoRollingUpdateWaitsForEverOnAHeldMachine(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &rolling{model{t: t, random: rand.New(rand.NewPCG(seed, 0))}}
			m.deployment = providertest.Deployment("md", nil)
			m.rollOut()
			m.request()
			m.request()
			m.request()
			m.run(200)

			m.run(60, m.request, m.rollOut, m.terminate, m.terminate, m.disturb)
			m.run(2000)
			require.Empty(t, unserved(m.requests, filter(m.machines, isInUse)), "requests without a Machine")
			require.Equal(t, filter(m.machines, isInUse), m.machines)
			require.Len(t, m.machines, replicas(m.deployment))
		})
	}
}

func (m *rolling) run(steps int, users ...func()) {
	actors := []func(){m.stepDeployment, m.stepSet, m.stepMachine, m.stepScaler, m.forgetServed}
	if len(users) > 0 {
		actors = append(actors, func() { users[m.random.IntN(len(users))]() })
	}
	for range steps {
		actors[m.random.IntN(len(actors))]()
	}
}

// forgetServed ends the launches that have a Machine, so that one which is deleted is not asked for again.
func (m *rolling) forgetServed() { m.requests = unserved(m.requests, filter(m.machines, isClaimed)) }

func (m *rolling) rollOut() {
	name := fmt.Sprint("set-", len(m.sets))
	m.sets = append(m.sets, clusterv1.MachineSet{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}})
}

func machinesShown(set *clusterv1.MachineSet) int { return int(lo.FromPtr(set.Status.Replicas)) }

func available(set *clusterv1.MachineSet) int { return int(lo.FromPtr(set.Status.AvailableReplicas)) }

func (m *rolling) stepDeployment() {
	m.deployment.Status.ObservedGeneration = m.deployment.Generation
	sets, want := lo.ToSlicePtr(m.sets), replicas(m.deployment)
	older, newest := sets[:len(sets)-1], sets[len(sets)-1]
	hasScaled := false
	scale := func(set *clusterv1.MachineSet, to int) {
		if to != sizeOf(set) {
			set.Spec.Replicas, hasScaled = new(int32(to)), true
			set.Generation++
		}
	}

	// A Machine beyond its set's count takes up the surge, and counts as a scale-down that is under way.
	excess := lo.SumBy(sets, func(set *clusterv1.MachineSet) int { return max(0, machinesShown(set)-sizeOf(set)) })
	mayGo := m.sizeOfSets() - excess - want - max(0, sizeOf(newest)-available(newest))
	mayBeLost := max(0, lo.SumBy(sets, available)-want)
	scale(newest, min(want, sizeOf(newest)+max(0, want+1-m.sizeOfSets()-excess)))
	for _, set := range older {
		by := max(0, min(mayGo, sizeOf(set)))
		if available(set) > 0 {
			by = min(by, max(0, sizeOf(set)-machinesShown(set)+mayBeLost))
			mayBeLost -= max(0, min(mayBeLost, machinesShown(set)-sizeOf(set)+by))
		}
		mayGo -= by
		scale(set, sizeOf(set)-by)
	}

	// Only when all else stands still does an older set lose an unavailable Machine.
	isStill := lo.EveryBy(sets, func(set *clusterv1.MachineSet) bool { return sizeOf(set) == machinesShown(set) })
	stuck, found := lo.Find(older, func(set *clusterv1.MachineSet) bool { return available(set) < sizeOf(set) })
	if found && isStill && !hasScaled && available(newest) == sizeOf(newest) {
		scale(stuck, sizeOf(stuck)-1)
	}
}

func (m *rolling) stepSet() {
	set := &m.sets[m.random.IntN(len(m.sets))]
	for range sizeOf(set) - len(m.machinesIn(set)) {
		m.serial++
		owner := metav1.OwnerReference{UID: set.UID, Controller: new(true)}
		m.machines = append(m.machines, &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(m.serial), OwnerReferences: []metav1.OwnerReference{owner}}})
	}
	staying := slices.DeleteFunc(m.machinesIn(set), isDeleted)
	kept := min(len(staying), sizeOf(set))
	for _, victim := range staying[kept:] {
		victim.DeletionTimestamp = new(metav1.Unix(1, 0))
	}
	set.Status.Replicas, set.Status.AvailableReplicas = new(int32(len(m.machinesIn(set)))), new(int32(kept))
	set.Status.ObservedGeneration = set.Generation
}
