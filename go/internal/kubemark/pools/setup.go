package pools

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

// Watched lists the kinds that only this controller caches.
func Watched() []client.Object {
	return []client.Object{&api.KubemarkMachinePool{}, &clusterv1.MachinePool{}}
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager) error {
	r := &reconciler{client: mgr.GetClient(), live: mgr.GetAPIReader()}
	return builder.ControllerManagedBy(mgr).
		For(&api.KubemarkMachinePool{}).
		Owns(&api.KubemarkMachine{}, builder.MatchEveryOwner).
		Watches(&clusterv1.MachinePool{}, handler.EnqueueRequestsFromMapFunc(infrastructureOf)).
		Watches(&clusterv1.Machine{}, handler.EnqueueRequestsFromMapFunc(r.poolOf)).
		Complete(reconcile.AsReconciler(mgr.GetClient(), r))
}

func infrastructureOf(_ context.Context, object client.Object) []reconcile.Request {
	ref := object.(*clusterv1.MachinePool).Spec.Template.Spec.InfrastructureRef
	if ref.APIGroup != api.GroupVersion.Group || ref.Kind != "KubemarkMachinePool" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: ref.Name}}}
}

func (r *reconciler) poolOf(ctx context.Context, machine client.Object) []reconcile.Request {
	ref := metav1.GetControllerOf(machine)
	if ref == nil || ref.Kind != "MachinePool" {
		return nil
	}
	var owner clusterv1.MachinePool
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: machine.GetNamespace(), Name: ref.Name}, &owner); err != nil {
		return nil
	}
	return infrastructureOf(ctx, &owner)
}
