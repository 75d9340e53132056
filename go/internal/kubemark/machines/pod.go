package machines

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"karpenter-capi-rig/internal/kubemark/api"
)

func secretMeta(infra *api.KubemarkMachine, namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: infra.Name + "-kubemark-config"}
}

// hollowPod has the shape of upstream's, so that a stock kubemark image can run it.
func hollowPod(infra *api.KubemarkMachine, namespace, image string, nodeLabels map[string]string) *corev1.Pod {
	mounts := []corev1.VolumeMount{{Name: "kubeconfig", MountPath: api.CredentialsPath}}
	volumes := []corev1.Volume{{Name: "kubeconfig", VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: secretMeta(infra, namespace).Name},
	}}}
	for _, extra := range infra.Spec.ExtraMounts {
		mounts = append(mounts, corev1.VolumeMount{Name: extra.Name, MountPath: extra.ContainerPath})
		volumes = append(volumes, corev1.Volume{Name: extra.Name, VolumeSource: corev1.VolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: extra.HostPath, Type: &extra.Type},
		}})
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      infra.Name,
			Labels:    map[string]string{api.HollowPodLabel: api.HollowPodApp},
		},
		Spec: corev1.PodSpec{
			// The kubelet needs no access to the cluster that its Pod runs in.
			AutomountServiceAccountToken: new(false),
			Containers: []corev1.Container{{
				Name:            api.HollowPodApp,
				Image:           image,
				Command:         []string{"/kubemark"},
				Args:            kubeletArgs(infra, nodeLabels),
				VolumeMounts:    mounts,
				SecurityContext: &corev1.SecurityContext{Privileged: new(true)},
				// So that a report can say why a kubelet exited.
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
				Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
					corev1.ResourceCPU:    resource.MustParse("5m"),
					corev1.ResourceMemory: resource.MustParse("20Mi"),
				}},
			}},
			Tolerations: []corev1.Toleration{{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}},
			Volumes:     volumes,
		},
	}
}

func kubeletArgs(infra *api.KubemarkMachine, nodeLabels map[string]string) []string {
	var taints, labels, otherID []string
	if id := infra.Spec.ProviderID; id != kubeletsOwnID(infra.Name) {
		otherID = []string{id}
	}
	for _, taint := range infra.Spec.Options.RegisterWithTaints {
		taints = append(taints, taint.ToString())
	}
	for key, value := range nodeLabels {
		labels = append(labels, key+"="+value)
	}
	return slices.Concat(
		[]string{"--morph=kubelet", "--name=" + infra.Name},
		resourceFlag("--extended-resources", infra.Spec.Options.Capacity()),
		resourceFlag("--kube-reserved", infra.Spec.Options.KubeReserved),
		listFlag("--register-with-taints", taints),
		listFlag("--node-labels", labels),
		listFlag("--provider-id", otherID),
	)
}

func resourceFlag(flagName string, resources corev1.ResourceList) []string {
	var pairs []string
	for name, quantity := range resources {
		pairs = append(pairs, string(name)+"="+quantity.String())
	}
	return listFlag(flagName, pairs)
}

func listFlag(name string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return []string{name + "=" + strings.Join(values, ",")}
}
