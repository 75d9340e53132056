package hollow

import (
	"context"
	"sync"

	runtimeapi "k8s.io/cri-api/pkg/apis/runtime/v1"
	critest "k8s.io/cri-api/pkg/apis/testing"
)

// containerRuntime is Kubernetes' fake runtime, called directly instead of over gRPC.
type containerRuntime struct {
	*critest.FakeRuntimeService

	// stopped maps the ID of a running container to a channel that closes when it stops.
	stopped sync.Map
}

func newRuntime() *containerRuntime {
	critest.FakePodSandboxIPs = []string{podIP}
	fake := critest.NewFakeRuntimeService()
	fake.FakeStatus = &runtimeapi.RuntimeStatus{Conditions: []*runtimeapi.RuntimeCondition{
		{Type: runtimeapi.RuntimeReady, Status: true},
		{Type: runtimeapi.NetworkReady, Status: true},
	}}
	return &containerRuntime{FakeRuntimeService: fake}
}

// Status also empties the fake's log of calls, since the kubelet asks for it every few seconds.
func (r *containerRuntime) Status(ctx context.Context, verbose bool) (*runtimeapi.StatusResponse, error) {
	r.Lock()
	r.Called = r.Called[:0]
	r.Unlock()
	return r.FakeRuntimeService.Status(ctx, verbose)
}

func (r *containerRuntime) StartContainer(ctx context.Context, id string) error {
	if err := r.FakeRuntimeService.StartContainer(ctx, id); err != nil {
		return err
	}
	r.stopped.Store(id, make(chan struct{}))
	return nil
}

func (r *containerRuntime) StopContainer(ctx context.Context, id string, timeout int64) error {
	r.endCommands(id)
	return r.FakeRuntimeService.StopContainer(ctx, id, timeout)
}

func (r *containerRuntime) RemoveContainer(ctx context.Context, id string) error {
	r.endCommands(id)
	return r.FakeRuntimeService.RemoveContainer(ctx, id)
}

func (r *containerRuntime) endCommands(id string) {
	if stopped, running := r.stopped.LoadAndDelete(id); running {
		close(stopped.(chan struct{}))
	}
}
