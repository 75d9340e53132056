package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/providertest"
)

const modelMaxSize = 8

// model is one MachineDeployment under Cluster API's three controllers and the scaler. Each actor
// reads in one step and writes in later ones, so that a random schedule finds the races.
type model struct {
	view
	t      *testing.T
	random *rand.Rand
	serial int
	// The writes that each actor has decided on and not yet made.
	deploymentWrites, setWrites, scalerWrites []func()
}

func TestNoScheduleLosesAClaimedMachineOrLeaksOne(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{t: t, random: rand.New(rand.NewPCG(seed, 0))}
			m.deployment = providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMaxSizeAnnotation: fmt.Sprint(modelMaxSize)})
			m.sets = []clusterv1.MachineSet{{Spec: clusterv1.MachineSetSpec{Replicas: new(int32(0))}}}

			m.run(600, m.request, m.withdraw, m.terminate, m.disturb)
			m.settle()
			require.Empty(t, unserved(m.requests, filter(m.machines, isInUse)), "requests without a Machine")

			m.requests = nil
			lo.ForEach(filter(m.machines, isInUse), func(machine *clusterv1.Machine, _ int) { m.retire(machine) })
			m.settle()
			require.Empty(t, m.machines)
		})
	}
}

func (m *model) run(steps int, users ...func()) {
	actors := []func(){m.stepDeployment, m.stepSet, m.stepMachine, m.stepScaler}
	if len(users) > 0 {
		actors = append(actors, func() { users[m.random.IntN(len(users))]() })
	}
	var actor func()
	for range steps {
		// Runs of one actor leave the others far behind.
		if actor == nil || m.random.IntN(3) == 0 {
			actor = actors[m.random.IntN(len(actors))]
		}
		actor()
		require.LessOrEqual(m.t, len(m.machines), modelMaxSize)
	}
}

func (m *model) settle() {
	for range 200 {
		m.run(50)
		inUse := filter(m.machines, isInUse)
		if len(inUse) == len(m.machines) && len(inUse) == replicas(m.deployment) && len(unserved(m.requests, inUse)) == 0 {
			return
		}
	}
	m.t.Fatalf("stuck with %d replicas, %d Machines and %d in use", replicas(m.deployment), len(m.machines), len(filter(m.machines, isInUse)))
}

func (m *model) request() {
	if inUse := filter(m.machines, isInUse); len(inUse)+len(unserved(m.requests, inUse)) < modelMaxSize {
		m.serial++
		m.requests = append(m.requests, request{uid: types.UID(fmt.Sprint(m.serial))})
	}
}

func (m *model) withdraw() {
	if len(m.requests) > 0 {
		i := m.random.IntN(len(m.requests))
		m.requests = slices.Delete(m.requests, i, i+1)
	}
}

func (m *model) terminate() { m.withOne(isInUse, m.retire) }

// disturb deletes a Machine behind the provider's back, so with no finalizer.
func (m *model) disturb() {
	m.withOne(isInUse, func(machine *clusterv1.Machine) { machine.DeletionTimestamp = new(metav1.Unix(1, 0)) })
}

func (m *model) retire(machine *clusterv1.Machine) {
	if !isDeleted(machine) {
		machine.Finalizers, machine.DeletionTimestamp = []string{holdFinalizer}, new(metav1.Unix(1, 0))
	}
}

func (m *model) withOne(keep func(*clusterv1.Machine) bool, act func(*clusterv1.Machine)) {
	if machines := filter(m.machines, keep); len(machines) > 0 {
		act(machines[m.random.IntN(len(machines))])
	}
}

func makeNextWrite(writes *[]func()) bool {
	if len(*writes) == 0 {
		return false
	}
	(*writes)[0]()
	*writes = (*writes)[1:]
	return true
}

func (m *model) stepScaler() {
	if makeNextWrite(&m.scalerWrites) {
		return
	}
	next := m.plan()
	m.scalerWrites = []func(){func() {
		if next.replicas != replicas(m.deployment) {
			m.deployment.Spec.Replicas = new(int32(next.replicas))
			m.deployment.Generation++
		}
	}, func() {
		for _, b := range next.bind {
			b.machine.Annotations = map[string]string{claimUIDAnnotation: string(b.request.uid)}
		}
		for _, machine := range next.retire {
			require.False(m.t, isClaimed(machine), "the scaler retired a claimed Machine")
			m.retire(machine)
		}
		for _, machine := range next.release {
			machine.Finalizers = nil
		}
	}}
}

func (m *model) stepDeployment() {
	if makeNextWrite(&m.deploymentWrites) {
		return
	}
	set, generation, target := &m.sets[0], m.deployment.Generation, replicas(m.deployment)
	if current := int(*set.Spec.Replicas); target > current {
		// A surge of one limits growth, and deleted Machines count against it.
		target = min(target, current+max(0, target+1-max(current, len(m.machines))))
	}
	m.deploymentWrites = []func(){func() {
		if int(*set.Spec.Replicas) != target {
			set.Spec.Replicas = new(int32(target))
			set.Generation++
		}
	}, func() { m.deployment.Status.ObservedGeneration = generation }}
}

func (m *model) stepSet() {
	if makeNextWrite(&m.setWrites) {
		return
	}
	set := &m.sets[0]
	generation, want := set.Generation, int(*set.Spec.Replicas)
	undeleted := len(m.machines) - len(filter(m.machines, isSeenDeleted))
	require.LessOrEqual(m.t, undeleted, want, "the MachineSet would choose a victim of its own")
	for range want - len(m.machines) {
		m.setWrites = append(m.setWrites, func() {
			m.serial++
			m.machines = append(m.machines, &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(m.serial)}})
		})
	}
	m.setWrites = append(m.setWrites, func() { set.Status.ObservedGeneration = generation })
}

func (m *model) stepMachine() {
	m.withOne(isDeleted, func(machine *clusterv1.Machine) {
		if isSeenDeleted(machine) && !isHeld(machine) {
			m.machines = lo.Without(m.machines, machine)
		}
		markSeenDeleted(machine)
	})
}

func markSeenDeleted(machine *clusterv1.Machine) {
	meta.SetStatusCondition(&machine.Status.Conditions, metav1.Condition{Type: clusterv1.MachineDeletingCondition, Status: metav1.ConditionTrue})
}
