package hollow

import (
	"context"
	"os"

	"k8s.io/kubernetes/pkg/kubelet/config"
	containertest "k8s.io/kubernetes/pkg/kubelet/container/testing"
	plugincache "k8s.io/kubernetes/pkg/kubelet/pluginmanager/cache"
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
