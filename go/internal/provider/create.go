package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/awslabs/operatorpkg/status"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/nodeclass"
)

// offer is a shape with its price and capacity after NodeOverlays.
type offer struct {
	shape        catalogue.Shape
	instanceType *cloudprovider.InstanceType
}

// Create launches the cheapest shape that fits the claim and has room.
func (p *Provider) Create(ctx context.Context, claim *karpv1.NodeClaim) (*karpv1.NodeClaim, error) {
	class, err := p.readyNodeClass(ctx, claim.Spec.NodeClassRef)
	if err != nil {
		return nil, err
	}
	offers, err := p.fittingOffers(ctx, class, claim)
	if err != nil {
		return nil, err
	}
	machine, err := p.Machines.Launch(ctx, claim, lo.Map(offers, func(o offer, _ int) catalogue.Shape { return o.shape }))
	if errors.Is(err, fleet.ErrNoRoom) || errors.Is(err, fleet.ErrMachineFailed) {
		return nil, cloudprovider.NewInsufficientCapacityError(err)
	}
	if err != nil {
		return nil, err
	}
	taken, found := lo.Find(offers, func(o offer) bool {
		return o.shape.Deployment == machine.Labels[clusterv1.MachineDeploymentNameLabel]
	})
	if !found {
		return nil, fmt.Errorf("launched Machine %s is of no fitting MachineDeployment", machine.Name)
	}
	launched := claimOf(machine)
	launched.Labels = taken.shape.Labels
	launched.Status.Capacity = taken.instanceType.Capacity
	launched.Status.Allocatable = taken.instanceType.Allocatable()
	return launched, nil
}

// fittingOffers returns the offers that satisfy the claim, cheapest first.
func (p *Provider) fittingOffers(ctx context.Context, class *nodeclass.ClusterAPINodeClass, claim *karpv1.NodeClaim) ([]offer, error) {
	shapes, err := p.shapes(ctx, class, claim.Spec.Taints, claim.Spec.StartupTaints)
	if err != nil {
		return nil, err
	}
	types := lo.Map(shapes, func(s catalogue.Shape, _ int) *cloudprovider.InstanceType { return s.InstanceType(true) })
	// Core's decorator changes only what the scheduler sees; the launch must agree with it.
	if pool := claim.Labels[karpv1.NodePoolLabelKey]; pool != "" && p.Overlays != nil {
		if types, err = p.Overlays.ApplyAll(pool, types); err != nil {
			return nil, fmt.Errorf("applying NodeOverlays: %w", err)
		}
	}
	required := scheduling.NewNodeSelectorRequirementsWithMinValues(claim.Spec.Requirements...)
	required.Add(scheduling.NewLabelRequirements(claim.Labels).Values()...)

	var offers []offer
	for i, t := range types {
		if t.Requirements.Intersects(required) == nil && resources.Fits(claim.Spec.Resources.Requests, t.Allocatable()) {
			offers = append(offers, offer{shapes[i], t})
		}
	}
	slices.SortFunc(offers, func(a, b offer) int {
		return cmp.Or(
			cmp.Compare(a.instanceType.Offerings[0].Price, b.instanceType.Offerings[0].Price),
			cmp.Compare(a.shape.Name(), b.shape.Name()),
		)
	})
	return offers, nil
}

func (p *Provider) shapes(ctx context.Context, class *nodeclass.ClusterAPINodeClass, taints, startupTaints []corev1.Taint) ([]catalogue.Shape, error) {
	selector, err := class.Selector()
	if err != nil {
		return nil, cloudprovider.NewNodeClassNotReadyError(fmt.Errorf("selector of %s: %w", class.Name, err))
	}
	shapes, err := p.Catalogue.Shapes(ctx, selector)
	declared := slices.Concat(taints, startupTaints)
	return slices.DeleteFunc(shapes, func(s catalogue.Shape) bool { return !s.TaintsAreAmong(declared) }), err
}

// readyNodeClass reads from the API server, since Karpenter deletes the NodeClaim if the class is not ready. A
// class with no Ready condition yet passes, and its selector is checked on use.
func (p *Provider) readyNodeClass(ctx context.Context, ref *karpv1.NodeClassReference) (*nodeclass.ClusterAPINodeClass, error) {
	class, err := readNodeClass(ctx, p.Workload.Live, ref)
	if apierrors.IsNotFound(err) {
		return nil, cloudprovider.NewNodeClassNotReadyError(err)
	}
	if err != nil {
		return nil, err
	}
	if !class.DeletionTimestamp.IsZero() {
		return nil, cloudprovider.NewNodeClassNotReadyError(fmt.Errorf("%s is being deleted", class.Name))
	}
	if ready := class.StatusConditions().Get(status.ConditionReady); ready.IsFalse() {
		return nil, cloudprovider.NewNodeClassNotReadyError(fmt.Errorf("%s: %s", class.Name, ready.Message))
	}
	return class, nil
}

func readNodeClass(ctx context.Context, from client.Reader, ref *karpv1.NodeClassReference) (*nodeclass.ClusterAPINodeClass, error) {
	class := &nodeclass.ClusterAPINodeClass{}
	if err := from.Get(ctx, client.ObjectKey{Name: lo.FromPtr(ref).Name}, class); err != nil {
		return nil, fmt.Errorf("reading NodeClass: %w", err)
	}
	return class, nil
}
