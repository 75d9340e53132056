package machines

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/kubemark/api"
)

// identityKey holds the kubelet's certificate and then its private key.
const identityKey = "cert.pem"

// kubeletCredentials returns the files with which a node joins the cluster as itself.
func kubeletCredentials(ctx context.Context, reader client.Reader, cluster client.ObjectKey, node string) (map[string][]byte, error) {
	var ca, admin corev1.Secret
	if err := reader.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-ca"}, &ca); err != nil {
		return nil, err
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-kubeconfig"}, &admin); err != nil {
		return nil, err
	}
	identity, err := signIdentity(ca.Data[corev1.TLSCertKey], ca.Data[corev1.TLSPrivateKeyKey], node)
	if err != nil {
		return nil, fmt.Errorf("signing with Secret %s: %w", ca.Name, err)
	}
	kubeconfig, err := kubeletKubeconfig(admin.Data["value"])
	if err != nil {
		return nil, fmt.Errorf("reading the key value of Secret %s: %w", admin.Name, err)
	}
	return map[string][]byte{api.KubeconfigKey: kubeconfig, identityKey: identity}, nil
}

func signIdentity(caCertPEM, caKeyPEM []byte, node string) ([]byte, error) {
	ca, err := tls.X509KeyPair(caCertPEM, caKeyPEM)
	if err != nil {
		return nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "system:node:" + node, Organization: []string{"system:nodes"}},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    ca.Leaf.NotAfter, // A hollow kubelet does not renew.
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, ca.Leaf, key.Public(), ca.PrivateKey)
	if err != nil {
		return nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), keyPEM...), err
}

// kubeletKubeconfig keeps the server of an admin's kubeconfig, and none of its credentials.
func kubeletKubeconfig(adminKubeconfig []byte) ([]byte, error) {
	config, err := clientcmd.Load(adminKubeconfig)
	if err != nil {
		return nil, err
	}
	current := config.Contexts[config.CurrentContext]
	if current == nil || config.Clusters[current.Cluster] == nil {
		return nil, fmt.Errorf("its current context %q names no cluster", config.CurrentContext)
	}
	identity := path.Join(api.CredentialsPath, identityKey)
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"workload": config.Clusters[current.Cluster]},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"kubelet": {ClientCertificate: identity, ClientKey: identity}},
		Contexts:       map[string]*clientcmdapi.Context{"kubelet": {Cluster: "workload", AuthInfo: "kubelet"}},
		CurrentContext: "kubelet",
	})
}
