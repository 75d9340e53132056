// Package hollow runs the real kubelet with everything that would touch the host faked.
package hollow

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/capabilities"
	"k8s.io/kubernetes/pkg/credentialprovider"
	"k8s.io/kubernetes/pkg/kubelet"
	cadvisortest "k8s.io/kubernetes/pkg/kubelet/cadvisor/testing"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubemark"
)

// Addresses from a range reserved for documentation, so that they are nobody's.
const (
	nodeIP = "192.0.2.1"
	podIP  = "192.0.2.2"
)

// Node describes the node to fake.
type Node struct {
	Name       string
	Kubeconfig string
	RootDir    string
	Labels     map[string]string
	Taints     []corev1.Taint
	Capacity   corev1.ResourceList
	MaxPods    int
}

// Start runs a kubelet until the process ends. A kubelet cannot be stopped
// and keeps global state, so call it once.
func Start(node Node) error {
	k, deps, err := newKubelet(node)
	if err != nil {
		return err
	}
	// Kubemark's own Run would also serve pod resources on a Unix socket.
	k.StartGarbageCollection()
	go k.Run(deps.PodConfig.Updates())
	return nil
}

func newKubelet(node Node) (*kubelet.Kubelet, *kubelet.Dependencies, error) {
	rootDir, err := filepath.Abs(node.RootDir)
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(rootDir, 0o700); err != nil {
		return nil, nil, err
	}
	platform := platformOf(node.Labels)
	node.Labels = platform.addTo(node.Labels)
	flags, config, err := configure(node, rootDir)
	if err != nil {
		return nil, nil, err
	}
	client, heartbeatClient, err := newClients(node.Kubeconfig, config.NodeStatusUpdateFrequency.Duration)
	if err != nil {
		return nil, nil, err
	}

	// The stub container manager reports its resources as both capacity and allocatable.
	deps := kubemark.NewHollowKubelet(flags, config, client, heartbeatClient,
		&cadvisortest.Fake{NodeName: node.Name}, images{}, newRuntime(),
		cm.NewStubContainerManagerWithDevicePluginResource(node.Capacity)).KubeletDeps
	deps.ProbeManager = prober{}
	deps.OSInterface = &forgetfulOS{}
	deps.VolumePlugins = nil
	deps.Options = []kubelet.Option{detachFromHost}

	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	credentialprovider.SetPreferredDockercfgPath(rootDir)

	k, err := kubelet.NewMainKubelet(context.Background(), config, deps, &flags.ContainerRuntimeOptions,
		node.Name, types.NodeName(node.Name), []net.IP{net.ParseIP(nodeIP)}, config.ProviderID,
		flags.CloudProvider, flags.CertDirectory, flags.RootDirectory, config.PodLogsDir,
		flags.ImageCredentialProviderConfigPath, flags.ImageCredentialProviderBinDir,
		config.RegisterNode, config.RegisterWithTaints, config.AllowedUnsafeSysctls,
		flags.ExperimentalMounterPath, config.KernelMemcgNotification,
		flags.ExperimentalNodeAllocatableIgnoreEvictionThreshold,
		flags.MinimumGCAge, flags.MaxPerPodContainerCount, flags.MaxContainerCount,
		flags.NodeLabels, config.NodeStatusMaxImages, config.SeccompDefault)
	if err != nil {
		return nil, nil, fmt.Errorf("creating the kubelet: %w", err)
	}
	keepPlatform(k, platform)
	return k, deps, nil
}
