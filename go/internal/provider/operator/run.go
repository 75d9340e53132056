// Package operator runs the reference provider inside Karpenter core's controllers.
package operator

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/awslabs/operatorpkg/serrors"
	"github.com/go-logr/zapr"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/overlay"
	"sigs.k8s.io/karpenter/pkg/controllers"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	deprovisioning "sigs.k8s.io/karpenter/pkg/controllers/static/deprovisioning"
	"sigs.k8s.io/karpenter/pkg/events"
	"sigs.k8s.io/karpenter/pkg/operator/logging"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/nodeclass"
)

// Run serves until the context ends.
func Run(ctx context.Context, o *Options) error {
	ctx = o.into(ctx)
	logger := serrors.NewLogger(zapr.NewLogger(logging.NewLogger(ctx, "controller")))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	ctx = log.IntoContext(ctx, logger)
	if o.Core.MemoryLimit > 0 {
		debug.SetMemoryLimit(o.Core.MemoryLimit / 10 * 9)
	}

	mgr, err := newManager(ctx, o)
	if err != nil {
		return fmt.Errorf("setting up the workload cluster: %w", err)
	}
	management, err := addManagementCluster(mgr, o)
	if err != nil {
		return fmt.Errorf("setting up the management cluster: %w", err)
	}
	if err := addControllers(ctx, mgr, management, o); err != nil {
		return fmt.Errorf("setting up controllers: %w", err)
	}
	// A controller that is slow to stop does not make a requested stop a failure.
	if err := mgr.Start(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func addControllers(ctx context.Context, mgr manager.Manager, management cluster.Cluster, o *Options) error {
	machineAccess, workload := o.Hooks.Management(access(management)), o.Hooks.Workload(mgr.GetClient())
	machines, err := o.Hooks.Machines(ctx, Wiring{mgr, management.GetCache(), machineAccess, access(mgr), o.Namespace})
	if err != nil {
		return err
	}
	plain := &provider.Provider{Workload: access(mgr), Catalogue: catalogue.New(machineAccess.Client), Machines: machines}
	overlays := nodeoverlay.NewInstanceTypeStore()
	if o.Core.FeatureGates.NodeOverlay {
		plain.Overlays = overlays
	}
	hooked := o.Hooks.Provider(plain)
	overlaid := overlay.Decorate(hooked, workload, overlays)

	wallClock := clock.RealClock{}
	recorder := events.NewRecorder(mgr.GetEventRecorderFor("karpenter"))
	core := controllers.NewControllers(ctx, mgr, wallClock, workload, recorder, overlaid, hooked,
		state.NewCluster(wallClock, workload, overlaid), overlays)
	for _, controller := range append(core, nodeclass.Readiness{Client: workload}) {
		if scaleDown, is := controller.(*deprovisioning.Controller); is {
			controller = patientScaleDown{scaleDown, workload}
		}
		if err := controller.Register(ctx, mgr); err != nil {
			return err
		}
		if provisioner, is := controller.(*provisioning.Provisioner); is && o.Core.FeatureGates.CapacityBuffer {
			if err := placeBuffers(mgr, provisioner); err != nil {
				return err
			}
		}
	}
	return nil
}

func access(c cluster.Cluster) fleet.Cluster {
	return fleet.Cluster{Client: c.GetClient(), Live: c.GetAPIReader()}
}
