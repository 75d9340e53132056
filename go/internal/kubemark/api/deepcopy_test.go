package api

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestACopySharesNothing(t *testing.T) {
	build := func() *KubemarkMachineList {
		return &KubemarkMachineList{Items: []KubemarkMachine{{
			ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"a"}},
			Spec: MachineSpec{
				Options: Options{
					ExtendedResources:  corev1.ResourceList{"cpu": resource.MustParse("2")},
					RegisterWithTaints: []corev1.Taint{{Key: "a"}},
					NodeLabels:         map[string]string{"a": "b"},
				},
				ExtraMounts:         []Mount{{Name: "a"}},
				PodClusterSecretRef: &corev1.ObjectReference{Name: "a"},
			},
			Status: MachineStatus{Conditions: []metav1.Condition{{Type: "a"}}},
		}}}
	}
	original := build()
	copied := original.DeepCopyObject().(*KubemarkMachineList)
	require.Equal(t, original, copied)

	machine := &copied.Items[0]
	clear(machine.Finalizers)
	clear(machine.Spec.Options.ExtendedResources)
	clear(machine.Spec.Options.RegisterWithTaints)
	clear(machine.Spec.Options.NodeLabels)
	clear(machine.Spec.ExtraMounts)
	clear(machine.Status.Conditions)
	machine.Spec.PodClusterSecretRef.Name = "changed"
	require.Equal(t, build(), original)
}
