package hollow

import (
	"context"

	runtimeapi "k8s.io/cri-api/pkg/apis/runtime/v1"
)

// images is an image service that has every image and remembers none.
type images struct{}

func (images) ImageStatus(_ context.Context, spec *runtimeapi.ImageSpec, _ bool) (*runtimeapi.ImageStatusResponse, error) {
	// Not root, or the kubelet would refuse a container that sets runAsNonRoot.
	user := &runtimeapi.Int64Value{Value: 65532}
	return &runtimeapi.ImageStatusResponse{Image: &runtimeapi.Image{Id: spec.Image, Spec: spec, Uid: user}}, nil
}

func (images) PullImage(_ context.Context, spec *runtimeapi.ImageSpec, _ *runtimeapi.AuthConfig, _ *runtimeapi.PodSandboxConfig) (string, error) {
	return spec.Image, nil
}

func (images) ListImages(context.Context, *runtimeapi.ImageFilter) ([]*runtimeapi.Image, error) {
	return nil, nil
}

func (images) ImageFsInfo(context.Context) (*runtimeapi.ImageFsInfoResponse, error) {
	return &runtimeapi.ImageFsInfoResponse{}, nil
}

func (images) RemoveImage(context.Context, *runtimeapi.ImageSpec) error { return nil }
func (images) Close() error                                             { return nil }
