package fleet

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// Events within this window share a round of the scaler, and so one write of replicas.
const coalesceWindow = 50 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Register adds the scaler and the orphan collector to the workload cluster's manager.
func (f *Fleet) Register(ctx context.Context, mgr manager.Manager, management cache.Cache) error {
	for name, index := range machineIndexes {
		if err := management.IndexField(ctx, &clusterv1.Machine{}, name, index); err != nil {
			return err
		}
	}
	// Asking for the informers now makes readiness wait for them.
	machines, machinesErr := management.GetInformer(ctx, &clusterv1.Machine{})
	sets, setsErr := management.GetInformer(ctx, &clusterv1.MachineSet{})
	deployments, deploymentsErr := management.GetInformer(ctx, &clusterv1.MachineDeployment{})
	claims, claimsErr := mgr.GetCache().GetInformer(ctx, &karpv1.NodeClaim{})
	if err := errors.Join(machinesErr, setsErr, deploymentsErr, claimsErr); err != nil {
		return err
	}

	deploymentEvents := func(_ context.Context, q queue) error {
		changed := func(name string) { q.AddAfter(named(name), coalesceWindow) }
		f.requests.onChange(changed)
		return errors.Join(
			watch(deployments, client.Object.GetName, changed),
			watch(sets, deploymentName, changed),
			watch(machines, deploymentName, changed),
		)
	}
	claimEvents := func(_ context.Context, q queue) error {
		changed := func(name string) {
			f.claimChanges.notify(name)
			q.Add(named(name))
		}
		return errors.Join(watch(claims, client.Object.GetName, changed), watch(machines, claimName, changed))
	}
	return errors.Join(
		addController(mgr, "machinedeployment.scaler", deploymentEvents, f.scale),
		addController(mgr, "machine.orphans", claimEvents, f.collectOrphans),
	)
}

func addController(mgr manager.Manager, name string, events source.Func, step reconcile.Func) error {
	return builder.ControllerManagedBy(mgr).
		Named(name).
		WatchesRawSource(events).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 10,
			// The default backs off for up to 16 minutes, far beyond a launch's deadline.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 5*time.Second),
		}).
		Complete(step)
}

// watch reports the key of each object that exists, changes or goes, if it has one.
func watch(informer cache.Informer, key func(client.Object) string, changed func(string)) error {
	report := func(event any) {
		if missed, ok := event.(toolscache.DeletedFinalStateUnknown); ok {
			event = missed.Obj
		}
		if object, ok := event.(client.Object); ok && key(object) != "" {
			changed(key(object))
		}
	}
	_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    report,
		UpdateFunc: func(_, current any) { report(current) },
		DeleteFunc: report,
	})
	return err
}

func named(name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Name: name}}
}
