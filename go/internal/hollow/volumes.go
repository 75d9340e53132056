package hollow

import (
	"context"
	"os"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/config"
	kubecontainer "k8s.io/kubernetes/pkg/kubelet/container"
	"k8s.io/kubernetes/pkg/volume"
	volumetypes "k8s.io/kubernetes/pkg/volume/util/types"
)

// volumes is a volume manager that mounts everything at once and fetches
// nothing, not even a service account token: no container will read it.
type volumes struct {
	// names maps the UID of a pod to the names of its volumes.
	names sync.Map
}

func (v *volumes) WaitForAttachAndMount(_ context.Context, pod *corev1.Pod) error {
	var names []string
	for _, spec := range pod.Spec.Volumes {
		names = append(names, spec.Name)
	}
	v.names.Store(string(pod.UID), names)
	return nil
}

func (v *volumes) WaitForUnmount(_ context.Context, pod *corev1.Pod) error {
	v.names.Delete(string(pod.UID))
	return nil
}

func (v *volumes) GetMountedVolumesForPod(uid volumetypes.UniquePodName) kubecontainer.VolumeMap {
	mounted := kubecontainer.VolumeMap{}
	if names, found := v.names.Load(string(uid)); found {
		for _, name := range names.([]string) {
			mounted[name] = kubecontainer.VolumeInfo{Mounter: &emptyMount{}, InnerVolumeSpecName: name}
		}
	}
	return mounted
}

func (*volumes) Run(context.Context, config.SourcesReady)                       {}
func (*volumes) WaitForAllPodsUnmount(context.Context, []*corev1.Pod) error     { return nil }
func (*volumes) HasPossiblyMountedVolumesForPod(volumetypes.UniquePodName) bool { return false }
func (*volumes) GetExtraSupplementalGroupsForPod(*corev1.Pod) []int64           { return nil }
func (*volumes) GetVolumesInUse() []corev1.UniqueVolumeName                     { return nil }
func (*volumes) ReconcilerStatesHasBeenSynced() bool                            { return true }
func (*volumes) VolumeIsAttached(corev1.UniqueVolumeName) bool                  { return false }
func (*volumes) MarkVolumesAsReportedInUse([]corev1.UniqueVolumeName)           {}

type emptyMount struct{ volume.MetricsNil }

func (*emptyMount) GetPath() string                          { return os.DevNull }
func (*emptyMount) GetAttributes() volume.Attributes         { return volume.Attributes{} }
func (*emptyMount) SetUp(volume.MounterArgs) error           { return nil }
func (*emptyMount) SetUpAt(string, volume.MounterArgs) error { return nil }
