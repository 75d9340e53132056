package hollow

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestTheReserveIsNotAllocatable(t *testing.T) {
	node := Node{
		Capacity: corev1.ResourceList{"cpu": resource.MustParse("4"), "memory": resource.MustParse("16Gi")},
		Reserved: corev1.ResourceList{"cpu": resource.MustParse("250m")},
	}

	capacity, allocatable, _ := sized{node: node}.GetDevicePluginResourceCapacity()

	require.Equal(t, []string{"4", "3750m", "16Gi"},
		[]string{capacity.Cpu().String(), allocatable.Cpu().String(), allocatable.Memory().String()})
}
