package machines

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

const adminKubeconfig = `
current-context: admin
contexts: [{name: admin, context: {cluster: workload, user: admin}}]
clusters: [{name: workload, cluster: {server: "https://workload.test", certificate-authority-data: Y2E=}}]
users: [{name: admin, user: {token: admin-token}}]
`

// world is a management cluster with one machine, m1, that is ready to be provisioned.
type world struct {
	*testing.T
	client.Client
	reconciler *machineReconciler
	ca         *x509.Certificate
	cluster    *clusterv1.Cluster
	machine    *clusterv1.Machine
	infra      *api.KubemarkMachine
	// writes counts the reconciler's.
	writes int
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func newWorld(t *testing.T, changes ...func(*world)) *world {
	w := &world{
		T:       t,
		cluster: &clusterv1.Cluster{ObjectMeta: named("c")},
		machine: &clusterv1.Machine{ObjectMeta: named("owner"), Spec: clusterv1.MachineSpec{ClusterName: "c", Version: "v1.35.4"}},
		infra:   &api.KubemarkMachine{ObjectMeta: named("m1")},
	}
	w.cluster.Status.Initialization.InfrastructureProvisioned = new(true)
	w.machine.Spec.Bootstrap.DataSecretName = new("unused")
	w.infra.OwnerReferences = []metav1.OwnerReference{{Kind: "Machine", Name: "owner"}}
	for _, change := range changes {
		change(w)
	}

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, clusterv1.AddToScheme, api.AddToScheme)
	require.NoError(t, kinds.AddToScheme(scheme))
	store := fake.NewClientBuilder().WithScheme(scheme).
		WithStatusSubresource(&api.KubemarkMachine{}, &api.KubemarkMachineTemplate{}).
		WithObjects(w.cluster, w.machine, w.infra, w.newCA(),
			&corev1.Secret{ObjectMeta: named("c-kubeconfig"), Data: map[string][]byte{"value": []byte(adminKubeconfig)}}).
		Build()
	w.Client = store
	w.reconciler = &machineReconciler{client: w.countWrites(store), live: store, image: "hollow"}
	return w
}

func (w *world) newCA() *corev1.Secret {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(w, err)
	w.ca, err = cert.NewSelfSignedCACert(cert.Config{CommonName: "ca"}, key)
	require.NoError(w, err)
	certPEM, err := cert.EncodeCertificates(w.ca)
	require.NoError(w, err)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	require.NoError(w, err)
	return &corev1.Secret{ObjectMeta: named("c-ca"), Data: map[string][]byte{"tls.crt": certPEM, "tls.key": keyPEM}}
}

func (w *world) countWrites(store client.WithWatch) client.Client {
	return interceptor.NewClient(store, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			w.writes++
			return c.Create(ctx, o, opts...)
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			w.writes++
			return c.Patch(ctx, o, p, opts...)
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, name string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
			w.writes++
			return c.SubResource(name).Patch(ctx, o, p, opts...)
		},
	})
}

func (w *world) tryReconcile() error {
	_, err := w.reconciler.Reconcile(w.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w.infra)})
	return err
}

func (w *world) reconcile() { require.NoError(w, w.tryReconcile()) }

// find reads an object, and reports whether it exists.
func (w *world) find(name string, into client.Object) bool {
	err := w.Get(w.Context(), client.ObjectKey{Namespace: "default", Name: name}, into)
	require.NoError(w, client.IgnoreNotFound(err))
	return err == nil
}
