package nodeclass

import (
	"context"

	"github.com/awslabs/operatorpkg/status"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Readiness marks a NodeClass Ready unless its selector is invalid.
//
// +kubebuilder:object:generate=false
type Readiness struct {
	Client client.Client
}

func (r Readiness) Register(_ context.Context, mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).
		Named("nodeclass.readiness").
		For(&ClusterAPINodeClass{}).
		Complete(reconcile.AsReconciler(r.Client, r))
}

func (r Readiness) Reconcile(ctx context.Context, class *ClusterAPINodeClass) (reconcile.Result, error) {
	if !class.DeletionTimestamp.IsZero() {
		return reconcile.Result{}, nil
	}
	stored := class.DeepCopy()
	if _, err := class.Selector(); err != nil {
		class.StatusConditions().SetFalse(status.ConditionReady, "InvalidSelector", err.Error())
	} else {
		class.StatusConditions().SetTrue(status.ConditionReady)
	}
	if equality.Semantic.DeepEqual(stored.Status, class.Status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(r.Client.Status().Patch(ctx, class, client.MergeFrom(stored)))
}
