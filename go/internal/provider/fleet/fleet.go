// Package fleet gives each NodeClaim a Machine of its own, and takes exactly that Machine away.
//
// Callers only state what they want: Launch files a request, and Terminate deletes a Machine.
// One scaler per MachineDeployment derives replicas from the requests and the claimed Machines,
// so a retry or a restart has nothing to count twice.
package fleet

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"
	"k8s.io/client-go/kubernetes/scheme"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func init() {
	if err := clusterv1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

// Cluster is the two ways to reach one API server.
type Cluster struct {
	// Client reads from a cache that may lag, and writes to the server.
	client.Client
	// Live reads from the server.
	Live client.Reader
}

// Fleet manages the Machines of the member MachineDeployments in one namespace.
type Fleet struct {
	management, workload Cluster
	namespace            string
	requests             requests
	failures             Failures
	reserving            sync.Mutex   // makes "has room, so take it" one step
	claimChanges         signals      // keyed by NodeClaim name
	launches             atomic.Int64 // that have succeeded
}

func New(management, workload Cluster, namespace string) *Fleet {
	return &Fleet{management: management, workload: workload, namespace: namespace}
}

// Claimed returns every launched Machine that belongs to a NodeClaim. Treat them as read-only.
func (f *Fleet) Claimed(ctx context.Context) ([]*clusterv1.Machine, error) {
	return f.launched(ctx)
}

// WithProviderID returns the claimed Machine with that ID, or nil. Treat it as read-only.
func (f *Fleet) WithProviderID(ctx context.Context, id string) (*clusterv1.Machine, error) {
	machines, err := f.launched(ctx, client.MatchingFields{providerIDIndex: id})
	if len(machines) == 0 {
		return nil, err
	}
	// A later Machine may have the ID of one that is still being deleted.
	return lo.FindOrElse(machines, machines[0], isInUse), nil
}

func (f *Fleet) launched(ctx context.Context, opts ...client.ListOption) ([]*clusterv1.Machine, error) {
	machines, err := f.machines(ctx, f.management, opts...)
	return filter(machines, func(m *clusterv1.Machine) bool { return isClaimed(m) && m.Spec.ProviderID != "" }), err
}

// machines shares memory with the cache: copy a Machine before changing it.
func (f *Fleet) machines(ctx context.Context, from client.Reader, opts ...client.ListOption) ([]*clusterv1.Machine, error) {
	var list clusterv1.MachineList
	if err := from.List(ctx, &list, append(opts, client.InNamespace(f.namespace), client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("listing Machines: %w", err)
	}
	machines := make([]*clusterv1.Machine, len(list.Items))
	for i := range list.Items {
		machines[i] = &list.Items[i]
	}
	return machines, nil
}

func (f *Fleet) machinesOf(ctx context.Context, claim client.Object) ([]*clusterv1.Machine, error) {
	machines, err := f.machines(ctx, f.management, client.MatchingFields{claimIndex: claim.GetName()})
	return filter(machines, func(m *clusterv1.Machine) bool { return claimUID(m) == claim.GetUID() }), err
}

func inDeployment(name string) client.MatchingLabels {
	return client.MatchingLabels{clusterv1.MachineDeploymentNameLabel: name}
}
