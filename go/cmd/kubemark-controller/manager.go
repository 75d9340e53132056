package main

import (
	"fmt"
	"net/http"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"karpenter-capi-rig/internal/kubemark/api"
)

// newManager returns a manager that is ready once it has listed the watched kinds.
func newManager(healthAddr string, cacheOptions cache.Options, watched ...client.Object) (manager.Manager, error) {
	// Without KUBECONFIG this takes a Pod's own credentials, and never the user's default cluster.
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return nil, fmt.Errorf("KUBECONFIG must name the management cluster's kubeconfig: %w", err)
	}
	config.QPS = -1

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, clusterv1.AddToScheme, api.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	cacheOptions.DefaultTransform = cache.TransformStripManagedFields()
	mgr, err := manager.New(config, manager.Options{
		Scheme:                 scheme,
		Cache:                  cacheOptions,
		HealthProbeBindAddress: healthAddr,
		Metrics:                metricsserver.Options{BindAddress: "0"},
	})
	if err != nil {
		return nil, err
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return nil, err
	}
	return mgr, mgr.AddReadyzCheck("caches", cachesSynced(mgr.GetCache(), watched))
}

func cachesSynced(informers cache.Informers, watched []client.Object) healthz.Checker {
	return func(request *http.Request) error {
		for _, kind := range watched {
			informer, err := informers.GetInformer(request.Context(), kind, cache.BlockUntilSynced(false))
			if err != nil {
				return err
			}
			if !informer.HasSynced() {
				return fmt.Errorf("%T is not listed yet", kind)
			}
		}
		return nil
	}
}
