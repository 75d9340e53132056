package machines

import (
	"crypto/tls"
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"karpenter-capi-rig/internal/kubemark/api"
)

func TestProvisionsInFourWrites(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.infra.Spec.Options = api.Options{
			ExtendedResources:  corev1.ResourceList{"cpu": resource.MustParse("1900m")},
			RegisterWithTaints: []corev1.Taint{{Key: "karpenter.sh/unregistered", Effect: corev1.TaintEffectNoExecute}},
			NodeLabels:         map[string]string{"b": "2", "a": "1"},
		}
		w.infra.Spec.ExtraMounts = []api.Mount{{Name: "extra", ContainerPath: "/in", HostPath: "/out"}}
	})
	w.reconcile()
	w.reconcile()
	require.Equal(t, 4, w.writes)

	var pod corev1.Pod
	require.True(t, w.find("m1", &pod))
	require.Equal(t, map[string]string{"app": "hollow-node"}, pod.Labels)
	require.Equal(t, "hollow:v1.35.4", pod.Spec.Containers[0].Image)
	require.Equal(t, []string{
		"--morph=kubelet", "--name=m1", "--extended-resources=cpu=1900m,memory=4G",
		"--register-with-taints=karpenter.sh/unregistered:NoExecute", "--node-labels=a=1,b=2",
	}, pod.Spec.Containers[0].Args)
	require.Equal(t, "m1-kubemark-config", pod.Spec.Volumes[0].Secret.SecretName)
	require.Equal(t, "/out", pod.Spec.Volumes[1].HostPath.Path)

	require.True(t, w.find("m1", w.infra))
	require.Equal(t, "kubemark://m1", w.infra.Spec.ProviderID)
	require.True(t, w.infra.Status.Initialization.Provisioned)
}

func TestAStaleCacheRepeatsNoWrite(t *testing.T) {
	w := newWorld(t)
	w.reconcile()
	require.True(t, w.find("m1", w.infra))
	w.infra.Status = api.MachineStatus{}
	require.NoError(t, w.reconciler.reconcile(t.Context(), w.infra))
	require.Equal(t, 4, w.writes)
}

func TestTheKubeletJoinsAsItself(t *testing.T) {
	w := newWorld(t)
	w.reconcile()
	var secret corev1.Secret
	require.True(t, w.find("m1-kubemark-config", &secret))

	identity, err := tls.X509KeyPair(secret.Data["cert.pem"], secret.Data["cert.pem"])
	require.NoError(t, err)
	require.Equal(t, "CN=system:node:m1,O=system:nodes", identity.Leaf.Subject.String())
	roots := x509.NewCertPool()
	roots.AddCert(w.ca)
	_, err = identity.Leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	require.NoError(t, err)

	config, err := clientcmd.Load(secret.Data["kubeconfig"])
	require.NoError(t, err)
	require.Equal(t, "https://workload.test", config.Clusters["workload"].Server)
	require.Equal(t, "ca", string(config.Clusters["workload"].CertificateAuthorityData))
	require.NotContains(t, string(secret.Data["kubeconfig"]), "admin-token")
}

func TestWaitsForItsTurn(t *testing.T) {
	for name, change := range map[string]func(*world){
		"no owner":              func(w *world) { w.infra.OwnerReferences = nil },
		"no cluster":            func(w *world) { w.machine.Spec.ClusterName = "other" },
		"no bootstrap data":     func(w *world) { w.machine.Spec.Bootstrap.DataSecretName = nil },
		"cluster unprovisioned": func(w *world) { w.cluster.Status = clusterv1.ClusterStatus{} },
		"cluster paused":        func(w *world) { w.cluster.Spec.Paused = new(true) },
		"machine paused":        func(w *world) { w.infra.Annotations = map[string]string{clusterv1.PausedAnnotation: ""} },
	} {
		w := newWorld(t, change)
		w.reconcile()
		require.Zero(t, w.writes, name)
	}
}

func TestAMissingCAIsAnErrorAndNotAMachine(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.Delete(t.Context(), &corev1.Secret{ObjectMeta: named("c-ca")}))
	require.ErrorContains(t, w.tryReconcile(), `"c-ca" not found`)
	require.True(t, w.find("m1", w.infra))
	require.False(t, w.infra.Status.Initialization.Provisioned)
}

func TestADeletedPodStaysDead(t *testing.T) {
	w := newWorld(t)
	w.reconcile()
	require.NoError(t, w.Delete(t.Context(), &corev1.Pod{ObjectMeta: named("m1")}))
	w.reconcile()
	require.False(t, w.find("m1", &corev1.Pod{}))
}

func TestDeletionNeedsNoOwner(t *testing.T) {
	w := newWorld(t)
	w.reconcile()
	for _, object := range []client.Object{w.cluster, w.machine, w.infra} {
		require.NoError(t, w.Delete(t.Context(), object))
	}
	w.reconcile()
	require.False(t, w.find("m1", &corev1.Pod{}))
	require.False(t, w.find("m1-kubemark-config", &corev1.Secret{}))
	require.False(t, w.find("m1", w.infra))
}

func TestPutsThePodInTheClusterThatTheMachineNames(t *testing.T) {
	w := newWorld(t, func(w *world) { w.infra.Spec.PodClusterSecretRef = &corev1.ObjectReference{Name: "elsewhere"} })
	require.NoError(t, w.Create(t.Context(), &corev1.Secret{
		ObjectMeta: named("elsewhere"),
		Data:       map[string][]byte{"kubeconfig": []byte("remote"), "namespace": []byte("hollow\n")},
	}))
	remote := fake.NewFakeClient()
	w.reconciler.remotes.byKubeconfig.Store("remote", remote)
	w.reconcile()
	require.NoError(t, remote.Get(t.Context(), client.ObjectKey{Namespace: "hollow", Name: "m1"}, &corev1.Pod{}))
	require.False(t, w.find("m1", &corev1.Pod{}))
}

func TestATemplatePublishesItsCapacityOnce(t *testing.T) {
	w := newWorld(t)
	template := &api.KubemarkMachineTemplate{ObjectMeta: named("t")}
	template.Spec.Template.Spec.Options.ExtendedResources = corev1.ResourceList{"cpu": resource.MustParse("8")}
	require.NoError(t, w.Create(t.Context(), template))
	for range 2 {
		_, err := templateReconciler{w.reconciler.client}.Reconcile(t.Context(), template)
		require.NoError(t, err)
		require.True(t, w.find("t", template))
	}
	require.Equal(t, "8", template.Status.Capacity.Cpu().String())
	require.Equal(t, "4G", template.Status.Capacity.Memory().String())
	require.Equal(t, 1, w.writes)
}
