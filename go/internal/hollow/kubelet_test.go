package hollow

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/cache"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	apiv1 "k8s.io/kubernetes/pkg/apis/core/v1"
	kubetypes "k8s.io/kubernetes/pkg/kubelet/types"
)

const deadline, poll = 30 * time.Second, 20 * time.Millisecond

// One test, as a process can hold only one kubelet.
func TestKubeletRegistersAndRunsPods(t *testing.T) {
	// The kubelet outlives the test, so t.TempDir's strict clean-up could race with it.
	dir, err := os.MkdirTemp("", "hollow-test-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)

	client := fake.NewClientset()
	node := Node{
		Name:     "n1",
		RootDir:  filepath.Join(dir, strings.Repeat("long", 50)),
		Labels:   map[string]string{corev1.LabelArchStable: "s390x", corev1.LabelOSStable: "windows"},
		Taints:   []corev1.Taint{{Key: "example.com/new", Effect: corev1.TaintEffectNoExecute}},
		Capacity: corev1.ResourceList{"cpu": resource.MustParse("1900m"), "ephemeral-storage": resource.MustParse("20Gi")},
		MaxPods:  7,
	}
	deps := dependencies(node, client, client)
	k, err := newKubelet(node, deps)
	require.NoError(t, err)
	source := deps.PodConfig.Channel(t.Context(), kubetypes.ApiserverSource)
	require.True(t, cache.WaitForCacheSync(wait.NeverStop, cachesOf(k)...))
	go k.Run(deps.PodConfig.Updates())

	var registered *corev1.Node
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		registered, err = client.CoreV1().Nodes().Get(t.Context(), "n1", metav1.GetOptions{})
		require.NoError(c, err)
	}, deadline, poll)
	assert.Equal(t, "kubemark://n1", registered.Spec.ProviderID)
	assert.Equal(t, node.Taints, registered.Spec.Taints)
	assert.Equal(t, "s390x", registered.Labels[corev1.LabelArchStable])
	assert.Equal(t, "s390x", registered.Status.NodeInfo.Architecture)
	assert.Contains(t, registered.Status.Addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: nodeIP})
	assert.Equal(t, "1900m", registered.Status.Allocatable.Cpu().String())
	assert.Equal(t, "20Gi", registered.Status.Allocatable.StorageEphemeral().String())
	assert.Equal(t, "7", registered.Status.Allocatable.Pods().String())
	assert.Equal(t, registered.Status.Capacity, registered.Status.Allocatable)

	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the kubelet dialled a pod") }))
	defer server.Close()
	dial := &corev1.HTTPGetAction{Host: "127.0.0.1", Port: intstr.FromInt(server.Listener.Addr().(*net.TCPAddr).Port)}
	mounting := testPod("mounting", corev1.Container{VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data", SubPath: "part"}}})
	mounting.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	mounting.Spec.NodeSelector = node.Labels
	// Its selector makes the kubelet read the Node afresh. The other pods meet only the cached taint.
	mounting.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	mounting.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true)}
	hooked := testPod("hooked", corev1.Container{Lifecycle: &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{HTTPGet: dial}}})
	probed := testPod("probed", corev1.Container{ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: dial}}})
	// No host of this test runs Windows, as no Mac runs Linux.
	ofItsOS := testPod("of-its-os", corev1.Container{})
	ofItsOS.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	ofItsOS.Labels = map[string]string{corev1.LabelOSStable: "windows"}
	pods := []*corev1.Pod{mounting, hooked, probed, ofItsOS}
	for _, pod := range pods {
		apiv1.SetObjectDefaults_Pod(pod)
		require.NoError(t, client.Tracker().Add(pod))
	}
	source <- kubetypes.PodUpdate{Op: kubetypes.SET, Source: kubetypes.ApiserverSource, Pods: pods}

	for name, ready := range map[string]bool{"mounting": true, "hooked": true, "probed": false, "of-its-os": true} {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			pod, err := client.CoreV1().Pods("default").Get(t.Context(), name, metav1.GetOptions{})
			require.NoError(c, err)
			require.Equal(c, corev1.PodRunning, pod.Status.Phase, "%s: %+v", name, pod.Status)
			require.Equal(c, ready, podutil.IsPodReady(pod), "%s: %+v", name, pod.Status)
		}, deadline, poll)
	}

	registered, err = client.CoreV1().Nodes().Get(t.Context(), "n1", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Equal(t, "s390x", registered.Labels[corev1.LabelArchStable], "after the first status update")
	assert.DirExists(t, filepath.Join(node.RootDir, "pods", "mounting"))
}

func testPod(name string, container corev1.Container) *corev1.Pod {
	container.Name, container.Image = "main", "pause"
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name)},
		Spec:       corev1.PodSpec{NodeName: "n1", EnableServiceLinks: new(false), Containers: []corev1.Container{container}},
	}
}

func TestConfigurationLeavesTheHostAlone(t *testing.T) {
	config, err := configuration(Node{MaxPods: 1})
	require.NoError(t, err)
	assert.False(t, config.MakeIPTablesUtilChains)
	assert.False(t, config.CgroupsPerQOS)
	assert.Empty(t, config.StaticPodPath)
	assert.Zero(t, config.ShutdownGracePeriod.Duration, "it would reconfigure the host's logind")
}
