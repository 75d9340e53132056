package catalogue_test

import (
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/providertest"
)

func TestParseReadsEveryAnnotation(t *testing.T) {
	shape, err := catalogue.Parse(providertest.Deployment("md", map[string]string{
		catalogue.CPUAnnotation:               "1900m",
		catalogue.DiskAnnotation:              "20Gi",
		catalogue.GPUTypeAnnotation:           "example.com/gpu",
		catalogue.GPUCountAnnotation:          "2",
		catalogue.LabelsAnnotation:            providertest.Labels("small", "spot"),
		catalogue.TaintsAnnotation:            "gpu=yes:NoSchedule, bare:NoExecute",
		catalogue.PriceAnnotation:             "0.25",
		clusterv1.AutoscalerMinSizeAnnotation: "1",
		clusterv1.AutoscalerMaxSizeAnnotation: "7",
	}))
	require.NoError(t, err)
	require.Equal(t, []int{1, 7}, []int{shape.MinSize, shape.MaxSize})
	require.Equal(t, []corev1.Taint{{Key: "gpu", Value: "yes", Effect: "NoSchedule"}, {Key: "bare", Effect: "NoExecute"}}, shape.Taints)

	instanceType := shape.InstanceType(true)
	allocatable, offering := instanceType.Allocatable(), instanceType.Offerings[0]
	require.Equal(t, "small", instanceType.Name)
	require.Equal(t, []string{"1900m", "16Gi", "110", "20Gi"}, []string{
		allocatable.Cpu().String(), allocatable.Memory().String(), allocatable.Pods().String(), allocatable.StorageEphemeral().String(),
	})
	require.Equal(t, "2", allocatable.Name("example.com/gpu", "").String())
	require.Equal(t, []any{"spot", "a", 0.25}, []any{offering.CapacityType(), offering.Zone(), offering.Price})
}

func TestParseNamesTheBadAnnotation(t *testing.T) {
	for _, bad := range [][2]string{
		{catalogue.CPUAnnotation, "four"},
		{catalogue.CPUAnnotation, ""},
		{catalogue.MemoryAnnotation, "-1Gi"},
		{catalogue.LabelsAnnotation, "no-equals-sign"},
		{catalogue.LabelsAnnotation, "kubernetes.io/arch="},
		{catalogue.LabelsAnnotation, providertest.Labels("md", "reserved")},
		{catalogue.TaintsAnnotation, "key=value"},
		{catalogue.PriceAnnotation, "NaN"},
		{clusterv1.AutoscalerMaxSizeAnnotation, "-1"},
		{clusterv1.AutoscalerMaxSizeAnnotation, "99999999999"},
	} {
		_, err := catalogue.Parse(providertest.Deployment("md", map[string]string{bad[0]: bad[1]}))
		require.ErrorContains(t, err, bad[0], "value %q", bad[1])
	}
}

func TestShapesSkipsOutsidersAndReportsEachFaultOnce(t *testing.T) {
	good, outsider := providertest.Deployment("good", nil), providertest.Deployment("outsider", nil)
	outsider.Labels = nil
	broken := providertest.Deployment("broken", map[string]string{catalogue.CPUAnnotation: "four"})
	newcomer := providertest.Deployment("a-newcomer", good.Annotations)
	good.CreationTimestamp, newcomer.CreationTimestamp = metav1.Unix(1, 0), metav1.Unix(2, 0)
	offered := catalogue.New(providertest.Client().WithObjects(good, outsider, broken, newcomer).Build())

	var lines []string
	ctx := log.IntoContext(t.Context(), funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{}))
	for range 2 {
		shapes, err := offered.Shapes(ctx, labels.Everything())
		require.NoError(t, err)
		require.Len(t, shapes, 1)
		require.Equal(t, "good", shapes[0].Deployment)
	}
	require.Len(t, lines, 2)
	require.Contains(t, lines[0], "broken")
	require.Contains(t, lines[1], "already belongs to MachineDeployment good")
}

func TestCPUAndMemoryAreEnoughForAShape(t *testing.T) {
	md := providertest.Deployment("md", nil)
	md.Annotations = map[string]string{catalogue.CPUAnnotation: "4", catalogue.MemoryAnnotation: "8G"}
	shape, err := catalogue.Parse(md)
	require.NoError(t, err)
	require.EqualValues(t, 110, shape.Capacity.Pods().Value())
	require.Equal(t, []int{0, catalogue.Unlimited}, []int{shape.MinSize, shape.MaxSize})
	require.Equal(t, map[string]string{
		"node.kubernetes.io/instance-type": "md",
		"kubernetes.io/os":                 "linux",
		"kubernetes.io/arch":               "amd64",
		"karpenter.sh/capacity-type":       "on-demand",
	}, shape.Labels)
}

func TestAShapeWithNoZoneCannotDrift(t *testing.T) {
	shape, err := catalogue.Parse(providertest.Deployment("md", map[string]string{catalogue.LabelsAnnotation: "kubernetes.io/arch=arm64"}))
	require.NoError(t, err)
	require.Equal(t, "arm64", shape.Labels[corev1.LabelArchStable])

	instanceType := shape.InstanceType(true)
	require.True(t, instanceType.Offerings.HasCompatible(scheduling.NewLabelRequirements(shape.Labels)))
	zonal := scheduling.NewLabelRequirements(map[string]string{corev1.LabelTopologyZone: "a"})
	require.Error(t, instanceType.Requirements.Intersects(zonal), "a NodePool that requires a zone must not launch it")
}

func TestTheTemplateAddsWhatReachesTheNodeAndTheAnnotationsWin(t *testing.T) {
	md := providertest.Deployment("md", map[string]string{
		catalogue.LabelsAnnotation: "node.cluster.x-k8s.io/tier=annotation",
		catalogue.TaintsAnnotation: "both=annotation:NoSchedule",
	})
	copied := map[string]string{
		"node-role.kubernetes.io/worker":          "",
		"node-restriction.kubernetes.io/team":     "a",
		"sub.node-restriction.kubernetes.io/team": "b",
		"sub.node.cluster.x-k8s.io/team":          "c",
	}
	notCopied := []string{"team", "sub.node-role.kubernetes.io/worker", "mynode.cluster.x-k8s.io/team", clusterv1.ClusterNameLabel}
	md.Spec.Template.Labels = labels.Merge(copied, labels.Set{"node.cluster.x-k8s.io/tier": "template"})
	for _, key := range notCopied {
		md.Spec.Template.Labels[key] = "x"
	}
	md.Spec.Template.Spec.Taints = []clusterv1.MachineTaint{
		{Key: "both", Value: "template", Effect: "NoSchedule"}, {Key: "own", Effect: "NoExecute"},
	}

	shape, err := catalogue.Parse(md)
	require.NoError(t, err)
	require.Subset(t, shape.Labels, copied)
	for _, key := range notCopied {
		require.NotContains(t, shape.Labels, key)
	}
	require.Equal(t, "annotation", shape.Labels["node.cluster.x-k8s.io/tier"])
	require.Equal(t, []corev1.Taint{{Key: "both", Value: "annotation", Effect: "NoSchedule"}, {Key: "own", Effect: "NoExecute"}}, shape.Taints)
}
