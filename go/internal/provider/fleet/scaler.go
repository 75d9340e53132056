package fleet

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const parallelWrites = 16

// scale takes one MachineDeployment a step towards what its NodeClaims need. The work queue runs
// it once at a time for each, which makes it the only writer of replicas and of bindings.
func (f *Fleet) scale(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	seen, err := f.look(ctx, req.Name, f.management, f.management)
	if err != nil {
		return reconcile.Result{}, err
	}
	next := seen.plan()
	// Scaling up needs a live read of the MachineDeployment. Scaling down needs live reads of everything.
	if next.replicas > replicas(seen.deployment) {
		if seen, err = f.look(ctx, req.Name, f.management.Live, f.management); err != nil {
			return reconcile.Result{}, err
		}
		next = seen.plan()
	}
	if next.replicas < replicas(seen.deployment) || len(next.shrink) > 0 || len(next.release) > 0 {
		if seen, err = f.look(ctx, req.Name, f.management.Live, f.management.Live); err != nil {
			return reconcile.Result{}, err
		}
		next = seen.plan()
	}
	return reconcile.Result{}, f.apply(ctx, seen.deployment, next)
}

// look reads the MachineDeployment, then MachineSets, then Machines, so that no object is older than its
// owner's status.
func (f *Fleet) look(ctx context.Context, name string, deployments, dependents client.Reader) (view, error) {
	v := view{requests: f.requests.of(name), deployment: &clusterv1.MachineDeployment{}}
	err := deployments.Get(ctx, client.ObjectKey{Namespace: f.namespace, Name: name}, v.deployment)
	if apierrors.IsNotFound(err) {
		v.deployment = nil
	} else if err != nil {
		return v, fmt.Errorf("reading MachineDeployment: %w", err)
	}
	var sets clusterv1.MachineSetList
	if err := dependents.List(ctx, &sets, client.InNamespace(f.namespace), inDeployment(name)); err != nil {
		return v, fmt.Errorf("listing MachineSets: %w", err)
	}
	v.sets = sets.Items
	if v.machines, err = f.machines(ctx, dependents, inDeployment(name)); err != nil {
		return v, err
	}
	v.occupied, err = f.occupied(ctx, v.machines)
	return v, err
}

func (f *Fleet) apply(ctx context.Context, md *clusterv1.MachineDeployment, next plan) error {
	var scaleErr error
	if next.replicas != replicas(md) {
		scaleErr = f.setReplicas(ctx, "MachineDeployment", md.DeepCopy(), replicas(md), next.replicas)
	}
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	if next.probe != probeOf(md) {
		writes.Go(func() error { return f.setProbe(ctx, md, next.probe) })
	}
	for _, s := range next.shrink {
		writes.Go(func() error { return f.setReplicas(ctx, "MachineSet", s.set.DeepCopy(), sizeOf(s.set), s.to) })
	}
	for _, machine := range next.foreign {
		writes.Go(func() error { return f.markForeign(ctx, machine) })
	}
	for _, b := range next.bind {
		writes.Go(func() error { return f.bind(ctx, b.machine, b.request) })
	}
	for _, machine := range next.retire {
		writes.Go(func() error { return f.retire(ctx, machine) })
	}
	for _, machine := range next.release {
		writes.Go(func() error { return f.release(ctx, machine) })
	}
	return errors.Join(scaleErr, writes.Wait())
}
