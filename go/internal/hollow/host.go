package hollow

import (
	"context"
	"os"

	"k8s.io/kubernetes/pkg/kubelet/config"
	containertest "k8s.io/kubernetes/pkg/kubelet/container/testing"
	plugincache "k8s.io/kubernetes/pkg/kubelet/pluginmanager/cache"
	"k8s.io/kubernetes/pkg/volume/util/hostutil"
)

// forgetfulOS is Kubemark's fake file system without its ever-growing record of calls.
type forgetfulOS struct{ containertest.FakeOS }

func (*forgetfulOS) Create(string) (*os.File, error) { return nil, nil }
func (*forgetfulOS) Remove(string) error             { return nil }
func (*forgetfulOS) RemoveAll(string) error          { return nil }

// noPlugins is a plugin manager for a node on which no plugin can run.
type noPlugins struct{}

func (noPlugins) Run(context.Context, config.SourcesReady, <-chan struct{}) {}
func (noPlugins) AddHandler(string, plugincache.PluginHandler)              {}

// hostPaths is Kubemark's fake, completed so that a container can mount a subPath.
type hostPaths struct{ *hostutil.FakeHostUtil }

func (hostPaths) GetMode(string) (os.FileMode, error) { return 0o755, nil }
