package machines

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/kubemark/api"
)

// podPlace is where a machine's Pod and Secret live.
type podPlace struct {
	client    client.Writer
	namespace string
}

// podPlace is beside the machine, unless it names another cluster.
func (r *machineReconciler) podPlace(ctx context.Context, infra *api.KubemarkMachine) (podPlace, error) {
	ref := infra.Spec.PodClusterSecretRef
	if ref == nil {
		return podPlace{r.client, infra.Namespace}, nil
	}
	var secret corev1.Secret
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: cmp.Or(ref.Namespace, infra.Namespace), Name: ref.Name}, &secret); err != nil {
		return podPlace{}, err
	}
	remote, err := r.remotes.clientFor(secret.Data["kubeconfig"])
	if err != nil {
		return podPlace{}, fmt.Errorf("reading the key kubeconfig of Secret %s: %w", secret.Name, err)
	}
	return podPlace{remote, cmp.Or(strings.TrimSpace(string(secret.Data["namespace"])), "default")}, nil
}

// remoteClients keeps one client for each kubeconfig, as a new client repeats API discovery.
type remoteClients struct{ byKubeconfig sync.Map }

func (c *remoteClients) clientFor(kubeconfig []byte) (client.Writer, error) {
	if known, found := c.byKubeconfig.Load(string(kubeconfig)); found {
		return known.(client.Writer), nil
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	remote, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	c.byKubeconfig.Store(string(kubeconfig), remote)
	return remote, nil
}
