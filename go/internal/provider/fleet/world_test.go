package fleet

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/providertest"
)

// world is a Fleet on a fake client, with a Cluster API that the test turns by hand.
// Run it in a synctest bubble, where deadlines cost no time.
type world struct {
	*Fleet
	t      *testing.T
	ctx    context.Context
	server client.WithWatch
	shapes []catalogue.Shape
	names  []string // of every NodeClaim so far
	made   int      // Machines ever made
	// noProviderIDs stalls the infrastructure.
	noProviderIDs bool
}

type launch struct {
	claim   *karpv1.NodeClaim
	machine *clusterv1.Machine
	err     error
	done    chan struct{}
}

func newWorld(t *testing.T, deployments ...*clusterv1.MachineDeployment) *world {
	w := &world{t: t, ctx: log.IntoContext(t.Context(), logr.Discard())}
	builder := providertest.Client().
		WithIndex(&corev1.Node{}, nodeProviderIDIndex, func(o client.Object) []string { return []string{o.(*corev1.Node).Spec.ProviderID} }).
		WithIndex(&corev1.Pod{}, podNodeIndex, func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} })
	for name, index := range machineIndexes {
		builder.WithIndex(&clusterv1.Machine{}, name, index)
	}
	for _, md := range deployments {
		shape, err := catalogue.Parse(md)
		require.NoError(t, err)
		w.shapes = append(w.shapes, shape)
		builder.WithObjects(md)
	}
	w.server = builder.Build()
	w.restart(interceptor.Funcs{})
	return w
}

// restart replaces the Fleet with a new one, whose writes and cached reads pass through the faults.
func (w *world) restart(faults interceptor.Funcs) {
	cluster := Cluster{Client: interceptor.NewClient(w.server, faults), Live: w.server}
	w.Fleet = New(cluster, cluster, providertest.Namespace)
}

func (w *world) newClaim() *karpv1.NodeClaim {
	claim := providertest.Claim(fmt.Sprint("claim-", len(w.names)))
	w.names = append(w.names, claim.Name)
	require.NoError(w.t, w.server.Create(w.ctx, claim))
	return claim
}

func (w *world) start(claim *karpv1.NodeClaim) *launch {
	l, fleet := &launch{claim: claim.DeepCopy(), done: make(chan struct{})}, w.Fleet
	go func() {
		defer close(l.done)
		l.machine, l.err = fleet.Launch(w.ctx, claim, w.shapes)
	}()
	synctest.Wait()
	return l
}

func (w *world) startMany(n int) (launches []*launch) {
	for range n {
		launches = append(launches, w.start(w.newClaim()))
	}
	return launches
}

func (l *launch) finished() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// turn gives every controller the given number of rounds, and returns the provider's errors.
func (w *world) turn(rounds int) (errs []error) {
	for range rounds {
		for _, shape := range w.shapes {
			if _, err := w.scale(w.ctx, named(shape.Deployment)); err != nil {
				errs = append(errs, err)
			}
			w.runClusterAPI(shape.Deployment)
		}
		for _, name := range w.names {
			w.claimChanges.notify(name)
			if _, err := w.collectOrphans(w.ctx, named(name)); err != nil {
				errs = append(errs, err)
			}
		}
		synctest.Wait()
	}
	return errs
}

func (w *world) runClusterAPI(deployment string) {
	machines, want := w.all(inDeployment(deployment)), w.replicas(deployment)
	require.LessOrEqual(w.t, len(machines)-len(filter(machines, isSeenDeleted)), want, "the MachineSet would choose a victim of its own")
	for range want - len(machines) {
		w.made++
		name := fmt.Sprintf("%s-%d", deployment, w.made)
		require.NoError(w.t, w.server.Create(w.ctx, &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: providertest.Namespace, UID: types.UID(name),
			Labels: inDeployment(deployment), Finalizers: []string{clusterv1.MachineFinalizer},
		}}))
	}
	for _, m := range machines {
		switch {
		case isDeleted(m):
			markSeenDeleted(m)
			controllerutil.RemoveFinalizer(m, clusterv1.MachineFinalizer)
		case m.Spec.ProviderID == "" && isClaimed(m) && !w.noProviderIDs:
			m.Spec.ProviderID = "kubemark://" + m.Name
		default:
			continue
		}
		require.NoError(w.t, client.IgnoreNotFound(w.server.Update(w.ctx, m)))
	}
}

func (w *world) all(opts ...client.ListOption) []*clusterv1.Machine {
	machines, err := w.machines(w.ctx, w.server, opts...)
	require.NoError(w.t, err)
	return machines
}

func (w *world) deployment(name string) *clusterv1.MachineDeployment {
	md := &clusterv1.MachineDeployment{}
	require.NoError(w.t, w.server.Get(w.ctx, client.ObjectKey{Namespace: providertest.Namespace, Name: name}, md))
	return md
}

func (w *world) replicas(name string) int { return replicas(w.deployment(name)) }

func (w *world) requireSize(deployment string, size int) {
	w.t.Helper()
	require.Equal(w.t, size, w.replicas(deployment), "replicas")
	require.Len(w.t, w.all(inDeployment(deployment)), size, "Machines")
}

func (w *world) requireLaunched(launches ...*launch) {
	w.t.Helper()
	for _, l := range launches {
		require.True(w.t, l.finished(), "%s is still waiting", l.claim.Name)
		require.NoError(w.t, l.err)
		require.Equal(w.t, l.claim.UID, claimUID(l.machine))
	}
}
