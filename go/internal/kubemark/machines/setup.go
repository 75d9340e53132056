// Package machines is a Cluster API infrastructure provider whose machines are hollow Pods.
package machines

import (
	"context"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

// Watched lists the kinds that the controllers cache.
func Watched() []client.Object {
	return []client.Object{&api.KubemarkMachine{}, &api.KubemarkMachineTemplate{}, &clusterv1.Machine{}, &clusterv1.Cluster{}}
}

// Setup adds the controllers to a manager. Hollow Pods get the image, tagged with their Machine's version.
func Setup(mgr manager.Manager, image string) error {
	r := &machineReconciler{client: mgr.GetClient(), live: mgr.GetAPIReader(), image: image}
	err := builder.ControllerManagedBy(mgr).
		For(&api.KubemarkMachine{}).
		Watches(&clusterv1.Machine{}, handler.EnqueueRequestsFromMapFunc(infrastructureOf)).
		Watches(&clusterv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(r.machinesOf),
			builder.WithPredicates(predicate.Funcs{UpdateFunc: clusterGateChanged})).
		WithOptions(controller.Options{MaxConcurrentReconciles: 10}).
		Complete(r)
	if err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		For(&api.KubemarkMachineTemplate{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), templateReconciler{mgr.GetClient()}))
}

func infrastructureOf(_ context.Context, object client.Object) []reconcile.Request {
	ref := object.(*clusterv1.Machine).Spec.InfrastructureRef
	if ref.APIGroup != api.GroupVersion.Group || ref.Kind != "KubemarkMachine" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: ref.Name}}}
}

func (r *machineReconciler) machinesOf(ctx context.Context, cluster client.Object) []reconcile.Request {
	var list api.KubemarkMachineList
	err := r.client.List(ctx, &list, client.InNamespace(cluster.GetNamespace()),
		client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.GetName()})
	if err != nil {
		log.FromContext(ctx).Error(err, "Listing a cluster's KubemarkMachines", "cluster", cluster.GetName())
	}
	var requests []reconcile.Request
	for i := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}

// clusterGateChanged ignores the rest of a Cluster's status, which changes with every Machine.
func clusterGateChanged(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*clusterv1.Cluster), e.ObjectNew.(*clusterv1.Cluster)
	return isPaused(before) != isPaused(after) || isProvisioned(before) != isProvisioned(after)
}

func isPaused(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Spec.Paused, false)
}

func isProvisioned(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Status.Initialization.InfrastructureProvisioned, false)
}
