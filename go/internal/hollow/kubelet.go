// Package hollow runs the real kubelet with everything that would touch the host faked.
//
// It uses Kubemark's fakes but not k8s.io/kubernetes/pkg/kubemark itself, which
// always writes to /tmp, serves a socket, and links the end-to-end test utilities,
// whose set-up is a large part of a node's cost to start.
package hollow

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"go.opentelemetry.io/otel/trace/noop"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"
	"k8s.io/kubernetes/pkg/kubelet"
	cadvisortest "k8s.io/kubernetes/pkg/kubelet/cadvisor/testing"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	podconfig "k8s.io/kubernetes/pkg/kubelet/config"
	"k8s.io/kubernetes/pkg/kubelet/kubeletconfig"
	kubetypes "k8s.io/kubernetes/pkg/kubelet/types"
	kubeletutil "k8s.io/kubernetes/pkg/kubelet/util"
	"k8s.io/kubernetes/pkg/volume/util/hostutil"
	"k8s.io/kubernetes/pkg/volume/util/subpath"
	"k8s.io/mount-utils"
)

// Addresses from a range reserved for documentation, so that they are nobody's.
const (
	nodeIP = "192.0.2.1"
	podIP  = "192.0.2.2"
)

// Node describes the node to fake.
type Node struct {
	// ProviderID replaces the one that a Kubemark controller expects.
	ProviderID string
	Name       string
	Kubeconfig string
	RootDir    string
	Labels     map[string]string
	Taints     []corev1.Taint
	Capacity   corev1.ResourceList
	// Reserved is the part of the capacity that is not allocatable.
	Reserved corev1.ResourceList
	MaxPods  int
}

// Start runs a kubelet until the process ends. A kubelet cannot be stopped
// and keeps global state, so call it once.
func Start(node Node) error {
	client, heartbeatClient, err := newClients(node.Kubeconfig)
	if err != nil {
		return err
	}
	deps := dependencies(node, client, heartbeatClient)
	k, err := newKubelet(node, deps)
	if err != nil {
		return err
	}
	// Left to itself, the kubelet would look a second later for its caches to fill.
	podconfig.NewSourceApiserver(klog.Background(), client, types.NodeName(node.Name),
		func() bool { return cache.WaitForCacheSync(wait.NeverStop, cachesOf(k)...) },
		deps.PodConfig.Channel(context.Background(), kubetypes.ApiserverSource))
	k.StartGarbageCollection()
	go k.Run(deps.PodConfig.Updates())
	return nil
}

func dependencies(node Node, client, heartbeatClient kubernetes.Interface) *kubelet.Dependencies {
	// The kubelet knows this recorder, and then leaves the kernel's log alone.
	recorder := &record.FakeRecorder{}
	podLatency := kubeletutil.NewPodStartupLatencyTracker()
	return &kubelet.Dependencies{
		KubeClient:                client,
		HeartbeatClient:           heartbeatClient,
		PodConfig:                 podconfig.NewPodConfig(podconfig.PodConfigNotificationIncremental, recorder, podLatency),
		Recorder:                  recorder,
		PodStartupLatencyTracker:  podLatency,
		NodeStartupLatencyTracker: kubeletutil.NewNodeStartupLatencyTracker(),
		TracerProvider:            noop.NewTracerProvider(),

		RemoteRuntimeService: newRuntime(),
		RemoteImageService:   images{},
		ProbeManager:         prober{},
		OSInterface:          &forgetfulOS{},
		Options:              []kubelet.Option{detachFromHost},

		// Kubemark's fakes. The stub touches no cgroup or kernel setting.
		ContainerManager:  sized{cm.NewStubContainerManager(), node},
		CAdvisorInterface: &cadvisortest.Fake{NodeName: node.Name},
		Mounter:           &mount.FakeMounter{},
		Subpather:         &subpath.FakeSubpath{},
		HostUtil:          hostPaths{hostutil.NewFakeHostUtil(nil)},
	}
}

func newKubelet(node Node, deps *kubelet.Dependencies) (*kubelet.Kubelet, error) {
	rootDir, err := filepath.Abs(node.RootDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(rootDir, 0o700); err != nil {
		return nil, err
	}
	config, err := configuration(node)
	if err != nil {
		return nil, err
	}
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	platform := platformOf(node.Labels)

	k, err := kubelet.NewMainKubelet(context.Background(), config, deps, &kubeletconfig.ContainerRuntimeOptions{},
		node.Name, types.NodeName(node.Name), []net.IP{net.ParseIP(nodeIP)}, cmp.Or(node.ProviderID, "kubemark://"+node.Name),
		"", "", // No cloud provider and no serving certificate.
		rootDir, filepath.Join(rootDir, "pod-logs"),
		"", "", // No credential provider.
		true, node.Taints, // Register the Node.
		nil, "", false, false, // No unsafe sysctls, mounter, memory notifications or eviction.
		metav1.Duration{}, 1, -1, // Keep one dead container of each name.
		platform.addTo(node.Labels), config.NodeStatusMaxImages, config.SeccompDefault)
	if err != nil {
		return nil, fmt.Errorf("creating the kubelet: %w", err)
	}
	keepPlatform(k, platform)
	disguiseNode(k, hideNoExecuteTaints)
	return k, nil
}
