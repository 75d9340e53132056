// Package provider is the reference Karpenter cloud provider for Cluster API.
package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/awslabs/operatorpkg/status"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/nodeclass"
)

const (
	// machineAnnotation leads from a NodeClaim to its Machine, as with upstream's provider.
	machineAnnotation = "cluster.x-k8s.io/machine"
	repairAfter       = 10 * time.Minute
)

// Machines is what the provider needs of a fleet.Fleet.
type Machines interface {
	Launch(context.Context, *karpv1.NodeClaim, []catalogue.Shape) (*clusterv1.Machine, error)
	Terminate(context.Context, *karpv1.NodeClaim) (gone bool, err error)
	HasRoom(context.Context, catalogue.Shape) (bool, error)
	Claimed(context.Context) ([]*clusterv1.Machine, error)
	WithProviderID(context.Context, string) (*clusterv1.Machine, error)
}

// Overlays applies a NodePool's NodeOverlays to instance types.
type Overlays interface {
	ApplyAll(nodePool string, types []*cloudprovider.InstanceType) ([]*cloudprovider.InstanceType, error)
}

// Provider implements cloudprovider.CloudProvider.
type Provider struct {
	Workload  fleet.Cluster
	Catalogue *catalogue.Catalogue
	Machines  Machines
	Overlays  Overlays // nil while the NodeOverlay gate is off
}

func (p *Provider) Name() string { return "rig-reference" }

func (p *Provider) GetSupportedNodeClasses() []status.Object {
	return []status.Object{&nodeclass.ClusterAPINodeClass{}}
}

func (p *Provider) RepairPolicies() []cloudprovider.RepairPolicy {
	return []cloudprovider.RepairPolicy{
		{ConditionType: corev1.NodeReady, ConditionStatus: corev1.ConditionFalse, TolerationDuration: repairAfter},
		{ConditionType: corev1.NodeReady, ConditionStatus: corev1.ConditionUnknown, TolerationDuration: repairAfter},
	}
}

// IsDrifted reports no drift. Core itself detects an instance type that a NodePool no longer offers.
func (p *Provider) IsDrifted(context.Context, *karpv1.NodeClaim) (cloudprovider.DriftReason, error) {
	return "", nil
}

func (p *Provider) GetInstanceTypes(ctx context.Context, pool *karpv1.NodePool) ([]*cloudprovider.InstanceType, error) {
	spec := pool.Spec.Template.Spec
	class, err := readNodeClass(ctx, p.Workload, spec.NodeClassRef)
	if err != nil {
		return nil, err
	}
	shapes, err := p.shapes(ctx, class, spec.Taints, spec.StartupTaints)
	if err != nil {
		return nil, err
	}
	types := make([]*cloudprovider.InstanceType, len(shapes))
	for i, shape := range shapes {
		room, err := p.Machines.HasRoom(ctx, shape)
		if err != nil {
			return nil, err
		}
		types[i] = shape.InstanceType(room)
	}
	return types, nil
}

func (p *Provider) Delete(ctx context.Context, claim *karpv1.NodeClaim) error {
	gone, err := p.Machines.Terminate(ctx, claim)
	if gone {
		return cloudprovider.NewNodeClaimNotFoundError(fmt.Errorf("no Machine belongs to %s", claim.Name))
	}
	return err
}

func (p *Provider) Get(ctx context.Context, providerID string) (*karpv1.NodeClaim, error) {
	machine, err := p.Machines.WithProviderID(ctx, providerID)
	if err != nil {
		return nil, err
	}
	if machine == nil {
		return nil, cloudprovider.NewNodeClaimNotFoundError(fmt.Errorf("no claimed Machine has provider ID %q", providerID))
	}
	return claimOf(machine), nil
}

func (p *Provider) List(ctx context.Context) ([]*karpv1.NodeClaim, error) {
	machines, err := p.Machines.Claimed(ctx)
	return lo.Map(machines, func(m *clusterv1.Machine, _ int) *karpv1.NodeClaim { return claimOf(m) }), err
}

func claimOf(machine *clusterv1.Machine) *karpv1.NodeClaim {
	return &karpv1.NodeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Name:              machine.Annotations[fleet.ClaimAnnotation],
			Annotations:       map[string]string{machineAnnotation: client.ObjectKeyFromObject(machine).String()},
			CreationTimestamp: machine.CreationTimestamp,
			DeletionTimestamp: machine.DeletionTimestamp.DeepCopy(),
		},
		Status: karpv1.NodeClaimStatus{ProviderID: machine.Spec.ProviderID},
	}
}
