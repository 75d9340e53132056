package marking

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/providertest"
	"karpenter-capi-rig/internal/variants/ledger"
)

var oneLaunch = []*karpv1.NodeClaim{providertest.Claim("new")}

// withSets is a MachineDeployment whose MachineSets, "a" and then "b", have these replicas.
func withSets(v view, replicas ...int32) view {
	v.deployment = providertest.Deployment("md", nil)
	for i, count := range replicas {
		name := string(rune('a' + i))
		*v.deployment.Spec.Replicas += count
		v.sets = append(v.sets, clusterv1.MachineSet{
			ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)},
			Spec:       clusterv1.MachineSetSpec{Replicas: &count},
		})
	}
	return v
}

func oneOf(set types.UID) []*clusterv1.Machine {
	m := &clusterv1.Machine{Spec: clusterv1.MachineSpec{ProviderID: "id"}}
	m.OwnerReferences = []metav1.OwnerReference{{UID: set, Controller: new(true)}}
	ledger.Bind(m, providertest.Claim("old"))
	return []*clusterv1.Machine{m}
}

func TestAMarkLowersReplicasOnce(t *testing.T) {
	v := view{kept: oneOf("a"), marked: oneOf("a")}
	require.Equal(t, plan{replicas: new(1)}, changes(withSets(v, 2)))
	require.Zero(t, changes(withSets(v, 1)))
}

func TestALaunchWaitsUntilTheMarkedMachineIsDeleted(t *testing.T) {
	require.Equal(t, plan{replicas: new(0)}, changes(withSets(view{marked: oneOf("a"), waiting: oneLaunch}, 1)))
	require.Zero(t, changes(withSets(view{marked: oneOf("a"), waiting: oneLaunch}, 0)))
	require.Equal(t, plan{replicas: new(1)}, changes(withSets(view{waiting: oneLaunch}, 0)))
}

func TestASpareIsBoundOrElseMarkedBeforeReplicasFall(t *testing.T) {
	spare := oneOf("a")
	require.Equal(t, plan{bind: spare}, changes(withSets(view{spare: spare, waiting: oneLaunch}, 1)))
	require.Equal(t, plan{mark: spare}, changes(withSets(view{spare: spare}, 1)))
}

func TestReplicasStayWhileClusterAPICouldPickAnUnhealthyMachine(t *testing.T) {
	v := withSets(view{kept: oneOf("a")}, 2)
	require.Zero(t, changes(v))
	v.kept[0].Status.NodeRef.Name = "node"
	require.Equal(t, plan{replicas: new(1)}, changes(v))
}

func TestTheSizeLimitsHold(t *testing.T) {
	v := withSets(view{marked: oneOf("a")}, 1)
	v.deployment.Annotations[clusterv1.AutoscalerMinSizeAnnotation] = "1"
	require.Equal(t, plan{delete: v.marked}, changes(v))

	v = withSets(view{kept: oneOf("a"), waiting: oneLaunch}, 1)
	v.deployment.Annotations[clusterv1.AutoscalerMaxSizeAnnotation] = "1"
	require.Zero(t, changes(v))
}

func TestWithTwoMachineSetsOnlyTheMarkedMachinesOwnShrinks(t *testing.T) {
	v := withSets(view{kept: oneOf("a"), marked: oneOf("b")}, 1, 1)
	require.Equal(t, plan{pause: true}, changes(v))

	v.deployment.Annotations[clusterv1.PausedAnnotation] = signature
	require.Zero(t, changes(v), "until Cluster API has seen the pause")
	v.deployment.Status.Conditions = []metav1.Condition{{Type: clusterv1.PausedCondition, Status: metav1.ConditionTrue}}
	require.Equal(t, plan{setReplicas: map[string]int{"b": 0}}, changes(v))

	*v.sets[1].Spec.Replicas, v.marked = 0, nil
	require.Equal(t, plan{resume: true, replicas: new(1)}, changes(v))
}

func TestABusyUnclaimedMachineIsLeftToItsOwner(t *testing.T) {
	v := view{kept: []*clusterv1.Machine{{}}}
	require.Zero(t, changes(withSets(v, 1)))
	require.Zero(t, changes(withSets(v, 0)))
}

func TestANonMemberIsLeftAlone(t *testing.T) {
	v := withSets(view{spare: oneOf("a")}, 1)
	v.deployment.Labels = nil
	require.Zero(t, changes(v))
}

// changes is the plan with nil for whatever is empty.
func changes(v view) plan {
	p := v.plan()
	for _, list := range []*[]*clusterv1.Machine{&p.bind, &p.mark, &p.delete} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	if len(p.setReplicas) == 0 {
		p.setReplicas = nil
	}
	return p
}
