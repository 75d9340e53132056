package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/karpenter/pkg/operator/logging"
)

const (
	// Shutdown can be short: every step is safe to interrupt and to repeat.
	shutdownTimeout = 2 * time.Second
	syncCheckWait   = 500 * time.Millisecond
)

// newManager stands in for core's operator.NewOperator, which always listens on every interface.
func newManager(ctx context.Context, o *Options) (manager.Manager, error) {
	workload, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	serveMetrics := metrics.Options{BindAddress: o.listenOn(o.Core.MetricsPort)}
	if o.Core.EnableProfiling {
		serveMetrics.ExtraHandlers = map[string]http.Handler{
			"/debug/pprof/":        http.HandlerFunc(pprof.Index),
			"/debug/pprof/profile": http.HandlerFunc(pprof.Profile),
			"/debug/pprof/trace":   http.HandlerFunc(pprof.Trace),
		}
	}
	mgr, err := manager.New(tuned(workload, o), manager.Options{
		Logger:                        logging.IgnoreDebugEvents(log.FromContext(ctx)),
		BaseContext:                   func() context.Context { return context.WithoutCancel(ctx) },
		LeaderElection:                !o.Core.DisableLeaderElection,
		LeaderElectionID:              o.Core.LeaderElectionName,
		LeaderElectionNamespace:       o.Core.LeaderElectionNamespace,
		LeaderElectionReleaseOnCancel: true,
		Metrics:                       serveMetrics,
		HealthProbeBindAddress:        o.listenOn(o.Core.HealthProbePort),
		GracefulShutdownTimeout:       new(shutdownTimeout),
	})
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(
		addCoreIndexes(ctx, mgr.GetFieldIndexer()),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("workload", synced(mgr.GetCache())),
	)
}

// addManagementCluster makes the manager sync that cluster's cache before it starts a controller.
func addManagementCluster(mgr manager.Manager, o *Options) (cluster.Cluster, error) {
	access := mgr.GetConfig()
	if o.ManagementAccess.Host != "" {
		access = &o.ManagementAccess
	}
	if o.ManagementKubeconfig != "" {
		var err error
		if access, err = clientcmd.BuildConfigFromFlags("", o.ManagementKubeconfig); err != nil {
			return nil, fmt.Errorf("reading --cluster-api-kubeconfig: %w", err)
		}
	}
	management, err := cluster.New(tuned(access, o), func(c *cluster.Options) {
		c.Cache.DefaultNamespaces = map[string]cache.Config{o.Namespace: {}}
		c.Cache.DefaultTransform = cache.TransformStripManagedFields()
	})
	if err != nil {
		return nil, err
	}
	return management, errors.Join(mgr.Add(management), mgr.AddReadyzCheck("management", synced(management.GetCache())))
}

func tuned(access *rest.Config, o *Options) *rest.Config {
	access = rest.CopyConfig(access)
	access.QPS, access.Burst = float32(o.Core.KubeClientQPS), o.Core.KubeClientBurst
	access.UserAgent = "karpenter/rig-reference"
	return access
}

func synced(c cache.Cache) healthz.Checker {
	return func(req *http.Request) error {
		ctx, cancel := context.WithTimeout(req.Context(), syncCheckWait)
		defer cancel()
		if !c.WaitForCacheSync(ctx) {
			return errors.New("the cache has not synced")
		}
		return nil
	}
}
