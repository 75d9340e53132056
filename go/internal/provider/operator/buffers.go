package operator

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	autoscalingv1beta1 "sigs.k8s.io/karpenter/pkg/apis/autoscaling/v1beta1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
)

// placeBuffers asks for a round of scheduling when a node is initialised. Core learns which nodes
// hold a CapacityBuffer only in such a round, and starts one for a buffer every 30 seconds. No
// cloud's node is up by then, but a hollow one would already have been removed as empty.
func placeBuffers(mgr manager.Manager, provisioner *provisioning.Provisioner) error {
	initialised := func(e event.UpdateEvent) bool {
		return !isInitialised(e.ObjectOld.(*karpv1.NodeClaim)) && isInitialised(e.ObjectNew.(*karpv1.NodeClaim))
	}
	return builder.ControllerManagedBy(mgr).
		Named("nodeclaim.buffers").
		For(&karpv1.NodeClaim{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: initialised})).
		Complete(reconcile.AsReconciler(mgr.GetClient(), bufferPlacer{mgr, provisioner}))
}

type bufferPlacer struct {
	mgr         manager.Manager
	provisioner *provisioning.Provisioner
}

func (p bufferPlacer) Reconcile(ctx context.Context, claim *karpv1.NodeClaim) (reconcile.Result, error) {
	var buffers autoscalingv1beta1.CapacityBufferList
	err := p.mgr.GetClient().List(ctx, &buffers)
	if len(buffers.Items) > 0 && isInitialised(claim) {
		p.provisioner.Trigger(claim.UID)
	}
	return reconcile.Result{}, err
}

// StatusConditions may write to its object, and this one is the cache's.
func isInitialised(claim *karpv1.NodeClaim) bool {
	return claim.DeepCopy().StatusConditions().IsTrue(karpv1.ConditionTypeInitialized)
}
