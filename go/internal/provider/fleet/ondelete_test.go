package fleet

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/providertest"
)

// halfway is an OnDelete rollout with one claimed Machine in each of two MachineSets.
func halfway() view {
	v := view{deployment: providertest.Deployment("md", nil)}
	v.deployment.Spec.Replicas = new(int32(2))
	v.deployment.Spec.Rollout.Strategy.Type = clusterv1.OnDeleteMachineDeploymentStrategyType
	for _, name := range []string{"older", "newer"} {
		set := clusterv1.MachineSet{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}}
		resize(&set, 1)
		v.sets = append(v.sets, set)
		v.machines = append(v.machines, &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{
			Name:            name,
			Annotations:     map[string]string{claimUIDAnnotation: name},
			OwnerReferences: []metav1.OwnerReference{{UID: set.UID, Controller: new(true)}},
		}})
	}
	return v
}

func resize(set *clusterv1.MachineSet, to int32) {
	set.Spec.Replicas = &to
	set.Generation++
	set.Status.ObservedGeneration = set.Generation
}

func TestUnderOnDeleteTheMachinesOwnSetShrinksFirst(t *testing.T) {
	for leaving, name := range []string{"older", "newer"} {
		t.Run(name, func(t *testing.T) {
			v := halfway()
			machine, set := v.machines[leaving], &v.sets[leaving]
			machine.Finalizers, machine.DeletionTimestamp = []string{holdFinalizer}, new(metav1.Unix(1, 0))
			markSeenDeleted(machine)
			copyToSets := func(probe string) {
				for i := range v.sets {
					v.sets[i].Annotations = map[string]string{probeAnnotation: probe}
				}
			}
			shrinking := plan{replicas: 2, shrink: []shrink{{set, 0}}, retire: []*clusterv1.Machine{}}

			require.Equal(t, shrinking, v.plan())
			resize(set, 0)
			copyToSets(v.plan().probe)
			resize(set, 1) // a reconcile with a stale copy writes the old count back
			require.Equal(t, shrinking, v.plan())

			resize(set, 0)
			waiting := v.plan()
			require.Equal(t, 2, waiting.replicas, "the earlier probe proves nothing")
			require.Empty(t, waiting.release)

			copyToSets(waiting.probe)
			require.Equal(t, 1, v.plan().replicas)
			require.Empty(t, v.plan().release)
			v.deployment.Spec.Replicas = new(int32(1))
			require.Equal(t, []*clusterv1.Machine{machine}, v.plan().release)
		})
	}
}

func TestOnlyARollingUpdateKeepsItsSpares(t *testing.T) {
	v := halfway()
	v.machines[1].Annotations = nil
	require.Equal(t, v.machines[1:], v.plan().retire)

	v.deployment.Spec.Rollout.Strategy.Type = clusterv1.RollingUpdateMachineDeploymentStrategyType
	require.Empty(t, v.plan().retire)
}

func TestTheProbeIsRemovedOnceNoMachineIsHeld(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		require.Empty(t, w.turn(1))
		require.NotContains(t, w.deployment("md").Annotations, probeAnnotation)
	}, providertest.Deployment("md", map[string]string{probeAnnotation: "md-a=1"}))
}
