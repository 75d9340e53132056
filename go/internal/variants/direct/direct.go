// Package direct creates and deletes Machines itself. A MachineDeployment is only their template.
//
// Its replicas keep a shape's minimum size, and count towards the maximum.
package direct

import (
	"context"
	"sync"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/variants/ledger"
)

type machines struct {
	ledger.Ledger
	creating sync.Mutex // makes "has room, so take it" one step
}

func Start(ctx context.Context, w operator.Wiring) (provider.Machines, error) {
	d := newMachines(w)
	return d, d.Register(ctx)
}

func newMachines(w operator.Wiring) *machines {
	d := &machines{}
	d.Ledger = ledger.Ledger{Wiring: w, Removal: d}
	return d
}

func (d *machines) Launch(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	return d.AwaitLaunch(ctx, claim, candidates, func(ctx context.Context, cached *clusterv1.Machine) error {
		if cached != nil && isComplete(cached) {
			return nil
		}
		return d.provide(ctx, claim, candidates)
	})
}

// provide creates whatever the claim's Machine lacks. A deleted one is made again once its name is free.
func (d *machines) provide(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) error {
	machine := &clusterv1.Machine{}
	err := d.Management.Live.Get(ctx, d.key(machineName(claim)), machine)
	if apierrors.IsNotFound(err) {
		machine, err = d.create(ctx, claim, candidates)
	}
	if err != nil || ledger.IsDeleted(machine) || isComplete(machine) {
		return err
	}
	return d.complete(ctx, machine)
}

func (d *machines) create(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	d.creating.Lock()
	defer d.creating.Unlock()
	for _, shape := range candidates {
		md, err := d.templateWithRoom(ctx, d.Management.Live, shape)
		if err != nil {
			return nil, err
		}
		if md != nil {
			machine := machineFrom(md, claim)
			return machine, d.Management.Create(ctx, machine)
		}
	}
	return nil, fleet.ErrNoRoom
}

func (d *machines) HasRoom(ctx context.Context, shape catalogue.Shape) (bool, error) {
	md, err := d.templateWithRoom(ctx, d.Management, shape)
	return md != nil, err
}

// templateWithRoom returns the shape's MachineDeployment, or nil if that can take no more Machines.
func (d *machines) templateWithRoom(ctx context.Context, from client.Reader, shape catalogue.Shape) (*clusterv1.MachineDeployment, error) {
	if d.Failures.IsRecent(shape.DeploymentUID) {
		return nil, nil
	}
	md := &clusterv1.MachineDeployment{}
	if err := from.Get(ctx, d.key(shape.Deployment), md); err != nil || !catalogue.IsMember(md) {
		return nil, client.IgnoreNotFound(err)
	}
	all, err := d.Machines(ctx, from, ledger.InDeployment(md.Name))
	own := lo.CountBy(all, func(m *clusterv1.Machine) bool { return ledger.IsClaimed(m) && !ledger.IsDeleted(m) })
	if err != nil || own+int(lo.FromPtr(md.Spec.Replicas)) >= shape.MaxSize {
		return nil, err
	}
	return md, nil
}

func (d *machines) Remove(ctx context.Context, machine *clusterv1.Machine) error {
	if err := ledger.Annotate(ctx, d.Management, machine, ledger.SkipDrain); err != nil {
		return err
	}
	return ledger.Delete(ctx, d.Management, machine)
}

func (d *machines) IsLeaving(machine *clusterv1.Machine) bool { return ledger.IsDeleted(machine) }

func (d *machines) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: d.Namespace, Name: name}
}
