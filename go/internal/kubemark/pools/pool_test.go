package pools

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"karpenter-capi-rig/internal/kubemark/api"
)

func TestGrantedSize(t *testing.T) {
	for _, c := range []struct {
		price          string
		replicas, want int32
		reason         string
	}{
		{"0.05", 2, 2, "Granted"},
		{"0.05", 0, 1, "BelowMinSize"},
		{"0.05", 9, 3, "AboveMaxSize"},
		{"0.051", 2, 0, "Outbid"},
		{"cheap", 2, 0, "InvalidPrice"},
	} {
		pool := &api.KubemarkMachinePool{Spec: api.PoolSpec{MaxPrice: new(resource.MustParse("0.05")), MinSize: 1, MaxSize: new(int32(3))}}
		pool.Annotations = map[string]string{api.PriceAnnotation: c.price}
		size, condition := grantedSize(pool, c.replicas)
		require.Equal(t, c.want, size, c.reason)
		require.Equal(t, c.reason, condition.Reason)
	}
}

// world is a management cluster with one spot pool of two replicas.
type world struct {
	*testing.T
	client.Client
	pool *api.KubemarkMachinePool
}

func newWorld(t *testing.T) *world {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clusterv1.AddToScheme, api.AddToScheme)
	require.NoError(t, kinds.AddToScheme(scheme))
	named := metav1.ObjectMeta{Namespace: "default", Name: "p"}
	owner := &clusterv1.MachinePool{ObjectMeta: named, Spec: clusterv1.MachinePoolSpec{Replicas: new(int32(2))}}
	pool := &api.KubemarkMachinePool{ObjectMeta: named, Spec: api.PoolSpec{Priority: api.SpotPriority}}
	pool.OwnerReferences = []metav1.OwnerReference{{Kind: "MachinePool", Name: "p", Controller: new(true)}}
	return &world{t, fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(pool).WithObjects(owner, pool).Build(), pool}
}

// reconcile returns the KubemarkMachines that there are afterwards.
func (w *world) reconcile() []api.KubemarkMachine {
	require.NoError(w, w.Get(w.Context(), client.ObjectKeyFromObject(w.pool), w.pool))
	require.NoError(w, (&reconciler{w.Client, w.Client}).reconcile(w.Context(), w.pool))
	var list api.KubemarkMachineList
	require.NoError(w, w.List(w.Context(), &list))
	return list.Items
}

func TestAPoolMakesItsMachinesOnceAndListsThem(t *testing.T) {
	w := newWorld(t)
	first := w.reconcile()[0]
	require.Equal(t, "spot", first.Spec.Options.NodeLabels[capacityTypeLabel])
	first.Spec.ProviderID = "kubemark://first"
	require.NoError(t, w.Update(t.Context(), &first))

	require.Len(t, w.reconcile(), 2)
	require.Equal(t, []string{"kubemark://first"}, w.pool.Spec.ProviderIDList)
	require.EqualValues(t, 1, w.pool.Status.Replicas)
}

func TestAnOutdatedMachineIsReplacedThroughItsMachine(t *testing.T) {
	w := newWorld(t)
	old := w.reconcile()[0]
	machine := &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: old.Name, Labels: old.Labels, Finalizers: []string{"capi"}}}
	machine.Spec.InfrastructureRef.Name = old.Name
	require.NoError(t, w.Create(t.Context(), machine))
	w.pool.Spec.Options.NodeLabels = map[string]string{"tier": "gold"}
	require.NoError(t, w.Update(t.Context(), w.pool))

	require.Len(t, w.reconcile(), 4)
	require.NoError(t, w.Get(t.Context(), client.ObjectKeyFromObject(machine), machine))
	require.NotNil(t, machine.DeletionTimestamp)
}

func TestAPoolGoesAfterItsLastMachine(t *testing.T) {
	w := newWorld(t)
	w.reconcile()
	require.NoError(t, w.Delete(t.Context(), w.pool))

	require.Empty(t, w.reconcile())
	require.Contains(t, w.pool.Finalizers, finalizer)
	w.reconcile()
	require.Error(t, w.Get(t.Context(), client.ObjectKeyFromObject(w.pool), w.pool))
}
