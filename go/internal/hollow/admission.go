package hollow

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
)

// osAdmission admits pods for the operating system that the node claims. The
// kubelet compares them with the host's, which on macOS no pod asks for.
type osAdmission struct {
	lifecycle.PodAdmitHandler
	os string
}

func (a osAdmission) Admit(attrs *lifecycle.PodAdmitAttributes) lifecycle.PodAdmitResult {
	shown := *attrs
	shown.Pod = attrs.Pod.DeepCopy()
	if asked := shown.Pod.Spec.OS; asked != nil && string(asked.Name) == a.os {
		shown.Pod.Spec.OS = nil
	}
	if shown.Pod.Labels[corev1.LabelOSStable] == a.os {
		delete(shown.Pod.Labels, corev1.LabelOSStable)
	}
	return a.PodAdmitHandler.Admit(&shown)
}
