package machines

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

// templateReconciler publishes the capacity of a template's machines.
type templateReconciler struct{ client client.Client }

func (r templateReconciler) Reconcile(ctx context.Context, template *api.KubemarkMachineTemplate) (reconcile.Result, error) {
	before := template.DeepCopy()
	template.Status.Capacity = template.Spec.Template.Spec.Options.Capacity()
	if equality.Semantic.DeepEqual(before.Status, template.Status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(r.client.Status().Patch(ctx, template, client.MergeFrom(before)))
}
