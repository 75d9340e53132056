package operator

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider/fleet"
)

// Hooks wrap the provider and its clients. The mutants use them to plant faults; the reference provider has none.
type Hooks interface {
	Management(fleet.Cluster) fleet.Cluster
	Workload(client.Client) client.Client
	Provider(cloudprovider.CloudProvider) cloudprovider.CloudProvider
}

type noHooks struct{}

func (noHooks) Management(c fleet.Cluster) fleet.Cluster { return c }

func (noHooks) Workload(c client.Client) client.Client { return c }

func (noHooks) Provider(p cloudprovider.CloudProvider) cloudprovider.CloudProvider { return p }
