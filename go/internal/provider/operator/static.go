package operator

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	deprovisioning "sigs.k8s.io/karpenter/pkg/controllers/static/deprovisioning"
)

// Far longer than it takes core to create a replacement.
const disruptionSettles = 10 * time.Second

// patientScaleDown keeps core from counting a static NodePool just as one of its nodes is disrupted.
// For a moment core counts both that node and its replacement as active, and would delete the
// replacement. The pool can then stay drifted for good.
type patientScaleDown struct {
	core   *deprovisioning.Controller
	client client.Client
}

func (p patientScaleDown) Register(_ context.Context, mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).
		Named(p.core.Name()).
		For(&karpv1.NodePool{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&karpv1.NodeClaim{}, handler.EnqueueRequestsFromMapFunc(poolOf),
			builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(reconcile.AsReconciler(p.client, p))
}

func (p patientScaleDown) Reconcile(ctx context.Context, pool *karpv1.NodePool) (reconcile.Result, error) {
	if pool.Spec.Replicas == nil {
		return reconcile.Result{}, nil
	}
	var claims karpv1.NodeClaimList
	if err := p.client.List(ctx, &claims, client.MatchingLabels{karpv1.NodePoolLabelKey: pool.Name}); err != nil {
		return reconcile.Result{}, err
	}
	if slices.ContainsFunc(claims.Items, isJustDisrupted) {
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	return p.core.Reconcile(ctx, pool)
}

func isJustDisrupted(claim karpv1.NodeClaim) bool {
	condition := claim.StatusConditions().Get(karpv1.ConditionTypeDisruptionReason)
	return condition.IsTrue() && time.Since(condition.LastTransitionTime.Time) < disruptionSettles
}

func poolOf(_ context.Context, claim client.Object) []reconcile.Request {
	name := claim.GetLabels()[karpv1.NodePoolLabelKey]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}
