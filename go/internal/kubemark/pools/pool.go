// Package pools serves KubemarkMachinePools. A pool only makes and removes KubemarkMachines.
// Cluster API gives each a Machine, and with it the draining and deletion of its Node.
package pools

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

const finalizer = "kubemarkmachinepool.infrastructure.cluster.x-k8s.io"

type reconciler struct {
	client client.Client
	// live reads past the cache, so that a machine that was just made is never made twice.
	live client.Reader
}

func (r *reconciler) Reconcile(ctx context.Context, pool *api.KubemarkMachinePool) (reconcile.Result, error) {
	err := r.reconcile(ctx, pool)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The conflicting write triggers another reconcile when it reaches the cache.
		err = nil
	}
	return reconcile.Result{}, err
}

func (r *reconciler) reconcile(ctx context.Context, pool *api.KubemarkMachinePool) error {
	ref := metav1.GetControllerOf(pool)
	if ref == nil || ref.Kind != "MachinePool" || metav1.HasAnnotation(pool.ObjectMeta, clusterv1.PausedAnnotation) {
		return nil
	}
	// The MachinePool outlives the pool's finalizer, unless someone force-deletes it.
	owner := &clusterv1.MachinePool{}
	err := r.client.Get(ctx, client.ObjectKey{Namespace: pool.Namespace, Name: ref.Name}, owner)
	if client.IgnoreNotFound(err) != nil || meta.IsStatusConditionTrue(owner.Status.Conditions, clusterv1.PausedCondition) {
		return err
	}
	labels := map[string]string{
		clusterv1.ClusterNameLabel:     pool.Labels[clusterv1.ClusterNameLabel],
		clusterv1.MachinePoolNameLabel: format.MustFormatValue(ref.Name),
	}
	members, err := r.membersOf(ctx, pool, labels)
	switch {
	case err != nil:
		return err
	case !pool.DeletionTimestamp.IsZero():
		return r.empty(ctx, pool, members)
	case owner.Name == "" || !owner.DeletionTimestamp.IsZero():
		return nil
	}
	if err := r.edit(ctx, pool, func() { controllerutil.AddFinalizer(pool, finalizer) }); err != nil {
		return err
	}

	size, condition := grantedSize(pool, ptr.Deref(owner.Spec.Replicas, 0))
	version := owner.Spec.Template.Spec.Version
	keep, remove := choose(members.staying(), machineSpec(pool), version, size)
	for _, infra := range remove {
		// If it has no Machine yet, wait. Cluster API is about to create one, which would be orphaned.
		if machine := members.machineOf(infra); machine != nil {
			err = errors.Join(err, client.IgnoreNotFound(r.client.Delete(ctx, machine)))
		}
	}
	for range int(size) - len(keep) {
		err = errors.Join(err, r.add(ctx, pool, labels, version))
	}
	return errors.Join(err, r.publish(ctx, pool, members, condition))
}

func (r *reconciler) add(ctx context.Context, pool *api.KubemarkMachinePool, labels map[string]string, version string) error {
	infra := &api.KubemarkMachine{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pool.Namespace,
			// The API server shortens a prefix that would make the name too long for a Node.
			GenerateName: labels[clusterv1.MachinePoolNameLabel] + "-",
			Labels:       labels,
			Annotations:  map[string]string{api.VersionAnnotation: version},
		},
		Spec: machineSpec(pool),
	}
	// Not a controller reference, because the Machine becomes the controller.
	if err := controllerutil.SetOwnerReference(pool, infra, r.client.Scheme()); err != nil {
		return err
	}
	return r.client.Create(ctx, infra)
}

// publish keeps a machine in providerIDList until it is gone. Otherwise Cluster API deletes its Node without
// draining it.
func (r *reconciler) publish(ctx context.Context, pool *api.KubemarkMachinePool, members members, condition metav1.Condition) error {
	var ids []string
	for _, infra := range members.infra {
		if infra.Spec.ProviderID != "" {
			ids = append(ids, infra.Spec.ProviderID)
		}
	}
	slices.Sort(ids)
	if err := r.edit(ctx, pool, func() { pool.Spec.ProviderIDList = ids }); err != nil {
		return err
	}
	before := pool.DeepCopy()
	pool.Status.Ready, pool.Status.Initialization.Provisioned = true, true
	pool.Status.Replicas, pool.Status.MachineKind = int32(len(ids)), "KubemarkMachine"
	meta.SetStatusCondition(&pool.Status.Conditions, condition)
	if equality.Semantic.DeepEqual(before.Status, pool.Status) {
		return nil
	}
	return r.client.Status().Patch(ctx, pool, client.MergeFrom(before))
}

// empty deletes every machine, and then removes the pool's finalizer.
func (r *reconciler) empty(ctx context.Context, pool *api.KubemarkMachinePool, members members) (err error) {
	if len(members.infra)+len(members.machines) == 0 {
		return r.edit(ctx, pool, func() { controllerutil.RemoveFinalizer(pool, finalizer) })
	}
	for _, machine := range members.machines {
		if machine.DeletionTimestamp.IsZero() {
			err = errors.Join(err, client.IgnoreNotFound(r.client.Delete(ctx, &machine)))
		}
	}
	for _, infra := range members.staying() {
		if members.machineOf(infra) == nil {
			err = errors.Join(err, client.IgnoreNotFound(r.client.Delete(ctx, &infra)))
		}
	}
	return err
}

func (r *reconciler) edit(ctx context.Context, pool *api.KubemarkMachinePool, change func()) error {
	before := pool.DeepCopy()
	if change(); equality.Semantic.DeepEqual(before, pool) {
		return nil
	}
	return r.client.Patch(ctx, pool, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
