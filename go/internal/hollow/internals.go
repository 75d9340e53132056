package hollow

import (
	"context"
	"fmt"
	"net"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/kubelet"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
	"k8s.io/kubernetes/pkg/kubelet/pluginmanager"
	kubetypes "k8s.io/kubernetes/pkg/kubelet/types"
	"k8s.io/kubernetes/pkg/kubelet/volumemanager"
)

// This file replaces the parts of the kubelet that kubelet.Dependencies does
// not reach. Kubernetes is pinned, and if an upgrade moves one of these fields
// the unit tests panic with its name.

// detachFromHost is a kubelet.Option: it must run before the node status setters capture these parts.
func detachFromHost(k *kubelet.Kubelet) {
	// The real one polls twenty times a second, which is most of an idle node's CPU.
	*field[volumemanager.VolumeManager](k, "volumeManager") = &volumes{}
	// The real one takes an inotify instance, of which a user often has only 128.
	*field[pluginmanager.PluginManager](k, "pluginManager") = noPlugins{}
	// The real one wants an address of the host, which may have none but loopback.
	*field[func(net.IP) error](k, "nodeIPValidator") = func(net.IP) error { return nil }
	// The real one would dial the address in a pod's HTTP hook.
	*field[kubetypes.HTTPDoer](k, "containerRuntime", "runner", "httpDoer") = httpHooks{}
}

// keepPlatform stops the kubelet from resetting the os and arch labels to the host's.
func keepPlatform(k *kubelet.Kubelet, p platform) {
	setters := field[[]func(context.Context, *corev1.Node) error](k, "setNodeStatusFuncs")
	*setters = append(*setters, p.setOnNode)
	if p != hostPlatform {
		disguiseNode(k, showHostPlatform)
	}
	if p.os != hostPlatform.os {
		handlers := *field[lifecycle.PodAdmitHandlers](k, "allocationManager", "admitHandlers")
		for i, handler := range handlers {
			handlers[i] = osAdmission{handler, p.os}
		}
	}
}

func disguiseNode(k *kubelet.Kubelet, disguise func(*corev1.Node)) {
	lister := field[corelisters.NodeLister](k, "nodeLister")
	*lister = disguisingLister{*lister, disguise}
}

// cachesOf returns the caches without which the kubelet cannot start a pod.
func cachesOf(k *kubelet.Kubelet) []cache.InformerSynced {
	return []cache.InformerSynced{
		*field[cache.InformerSynced](k, "nodeHasSynced"),
		*field[cache.InformerSynced](k, "serviceHasSynced"),
	}
}

// field returns a pointer to a private field, following pointers and interfaces along the path.
func field[T any](root any, path ...string) *T {
	value := reflect.ValueOf(root)
	for _, name := range path {
		for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		if value = value.FieldByName(name); !value.IsValid() {
			panic(fmt.Sprintf("%T has no field %v", root, path))
		}
	}
	if want := reflect.TypeFor[T](); value.Type() != want {
		panic(fmt.Sprintf("field %v of %T is a %v, not a %v", path, root, value.Type(), want))
	}
	return (*T)(value.Addr().UnsafePointer())
}
