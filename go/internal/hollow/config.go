package hollow

import (
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/kubernetes/cmd/kubelet/app/options"
	"k8s.io/kubernetes/pkg/features"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/apis/config"
	"k8s.io/kubernetes/pkg/kubemark"
)

// configure starts from Kubemark's configuration and turns off what touches the host or polls for nothing.
func configure(node Node, rootDir string) (*options.KubeletFlags, *kubeletconfig.KubeletConfiguration, error) {
	// Kubemark puts the kubelet's folders in the temporary directory.
	if err := os.Setenv("TMPDIR", rootDir); err != nil {
		return nil, nil, err
	}
	flags, config := kubemark.GetHollowKubeletConfig(&kubemark.HollowKubeletOptions{
		NodeName:           node.Name,
		MaxPods:            node.MaxPods,
		NodeLabels:         node.Labels,
		RegisterWithTaints: node.Taints,
	})

	config.EnableServer = false
	config.MakeIPTablesUtilChains = false // As root it would edit the host's firewall.
	config.ResolverConfig = ""
	config.StaticPodPath = ""

	// Nothing uses memory or disk, so there is nothing to measure, evict, rotate or collect.
	config.EvictionHard = nil
	config.LocalStorageCapacityIsolation = false
	config.VolumeStatsAggPeriod.Duration = 0
	config.ContainerLogMaxSize = "-1"
	config.ImageGCHighThresholdPercent = 100

	// A pod is synced whenever it changes, and a fake container never changes on its own.
	config.SyncFrequency.Duration = 5 * time.Minute
	config.RegistryPullQPS = 0

	err := utilfeature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{
		string(features.KubeletEnsureSecretPulledImages): false, // It records every pull on disk.
	})
	return flags, config, err
}

// newClients returns the kubelet's two clients, which share one connection. The second has a time limit, for heartbeats.
func newClients(kubeconfig string, heartbeatTimeout time.Duration) (client, heartbeat *kubernetes.Clientset, err error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "hollow-kubelet"
	config.ContentType = runtime.ContentTypeProtobuf
	config.QPS, config.Burst = 50, 100 // A real kubelet's defaults.
	if client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, nil, err
	}
	config.QPS, config.Timeout = -1, heartbeatTimeout
	heartbeat, err = kubernetes.NewForConfig(config)
	return client, heartbeat, err
}
