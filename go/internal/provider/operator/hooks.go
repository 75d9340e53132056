package operator

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/fleet"
)

// Hooks wrap the provider and its clients. The mutants use them to plant faults, and the variants to change
// the design. The reference provider has none.
type Hooks interface {
	Management(fleet.Cluster) fleet.Cluster
	Workload(client.Client) client.Client
	Provider(cloudprovider.CloudProvider) cloudprovider.CloudProvider
	// Machines returns what launches and removes Machines, and adds its controllers to the manager.
	Machines(context.Context, Wiring) (provider.Machines, error)
}

// Wiring is what an implementation of provider.Machines is built from.
type Wiring struct {
	Manager              manager.Manager
	ManagementCache      cache.Cache
	Management, Workload fleet.Cluster
	Namespace            string
}

// ReferenceHooks change nothing. Embed them to replace only some.
type ReferenceHooks = noHooks

type noHooks struct{}

func (noHooks) Management(c fleet.Cluster) fleet.Cluster { return c }

func (noHooks) Workload(c client.Client) client.Client { return c }

func (noHooks) Provider(p cloudprovider.CloudProvider) cloudprovider.CloudProvider { return p }

func (noHooks) Machines(ctx context.Context, w Wiring) (provider.Machines, error) {
	machines := fleet.New(w.Management, w.Workload, w.Namespace)
	return machines, machines.Register(ctx, w.Manager, w.ManagementCache)
}
