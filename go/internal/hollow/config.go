package hollow

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/pkg/features"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/apis/config"
	configv1beta1 "k8s.io/kubernetes/pkg/kubelet/apis/config/v1beta1"
)

const heartbeatTimeout = 10 * time.Second

// configuration is a kubelet's default one, less what touches the host or polls for nothing.
func configuration(node Node) (*kubeletconfig.KubeletConfiguration, error) {
	var defaults kubeletv1beta1.KubeletConfiguration
	configv1beta1.SetDefaults_KubeletConfiguration(&defaults)
	config := &kubeletconfig.KubeletConfiguration{}
	if err := configv1beta1.Convert_v1beta1_KubeletConfiguration_To_config_KubeletConfiguration(&defaults, config, nil); err != nil {
		return nil, err
	}
	config.MaxPods = int32(node.MaxPods)

	config.Port = 0 // The Node advertises it.
	config.CgroupsPerQOS = false
	config.MakeIPTablesUtilChains = false // As root it would edit the host's firewall.
	config.ResolverConfig = ""
	config.EnableControllerAttachDetach = false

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
	return config, err
}

// newClients returns the kubelet's two clients, which share one connection. The second has a time limit, for heartbeats.
func newClients(kubeconfig string) (client, heartbeat *kubernetes.Clientset, err error) {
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
