package hollow

import (
	"cmp"
	"context"
	"maps"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	kubeletapis "k8s.io/kubelet/pkg/apis"
)

// platform is the operating system and architecture that a node claims to have.
type platform struct{ os, arch string }

var hostPlatform = platform{runtime.GOOS, runtime.GOARCH}

func platformOf(labels map[string]string) platform {
	return platform{
		os:   cmp.Or(labels[corev1.LabelOSStable], "linux"),
		arch: cmp.Or(labels[corev1.LabelArchStable], hostPlatform.arch),
	}
}

// addTo returns a copy of the labels that names this platform.
func (p platform) addTo(labels map[string]string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, labels)
	result[corev1.LabelOSStable], result[kubeletapis.LabelOS] = p.os, p.os
	result[corev1.LabelArchStable], result[kubeletapis.LabelArch] = p.arch, p.arch
	return result
}

func (p platform) setOnNode(_ context.Context, node *corev1.Node) error {
	node.Labels = p.addTo(node.Labels)
	node.Status.NodeInfo.OperatingSystem = p.os
	node.Status.NodeInfo.Architecture = p.arch
	return nil
}

// showHostPlatform shows the kubelet the labels that it expects. Otherwise it
// would write the Node at every status check, and wake each controller that
// watches Nodes. Pods that select the real labels are still admitted: the
// kubelet asks the API server before it rejects one for its affinity.
func showHostPlatform(node *corev1.Node) {
	node.Labels = hostPlatform.addTo(node.Labels)
}
