package host

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/kubemark/api"
)

// credentialsFolder is where a kubelet's folder holds its Secret.
const credentialsFolder = "hollow-credentials"

// prepareFolder makes a kubelet's folder afresh, as a container's would be, and returns the path of its kubeconfig.
func (h *Host) prepareFolder(ctx context.Context, pod *corev1.Pod, dir string) (string, error) {
	name, err := credentialsSecret(pod)
	if err != nil {
		return "", err
	}
	var secret corev1.Secret
	if err := h.secrets.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &secret); err != nil {
		return "", err
	}
	if len(secret.Data[api.KubeconfigKey]) == 0 {
		return "", fmt.Errorf("Secret %s has no key %s", name, api.KubeconfigKey)
	}
	if secret.Data[api.KubeconfigKey], err = relativeKubeconfig(secret.Data[api.KubeconfigKey]); err != nil {
		return "", fmt.Errorf("reading the kubeconfig in Secret %s: %w", name, err)
	}

	credentials := filepath.Join(dir, credentialsFolder)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(credentials, 0o700); err != nil {
		return "", err
	}
	for key, content := range secret.Data {
		if err := os.WriteFile(filepath.Join(credentials, key), content, 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(credentials, api.KubeconfigKey), nil
}

func credentialsSecret(pod *corev1.Pod) (string, error) {
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		for _, volume := range pod.Spec.Volumes {
			if mount.MountPath == api.CredentialsPath && volume.Name == mount.Name && volume.Secret != nil {
				return volume.Secret.SecretName, nil
			}
		}
	}
	return "", fmt.Errorf("the Pod mounts no Secret at %s", api.CredentialsPath)
}

// relativeKubeconfig makes paths into the Pod's mount relative to the kubeconfig itself.
func relativeKubeconfig(kubeconfig []byte) ([]byte, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, err
	}
	for _, path := range clientcmd.GetConfigFileReferences(config) {
		*path = strings.TrimPrefix(*path, api.CredentialsPath+"/")
	}
	return clientcmd.Write(*config)
}

// removeStaleFolders removes the kubelets' folders that a killed host left, and nothing else.
func removeStaleFolders(workDir string) error {
	entries, err := os.ReadDir(workDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		dir := filepath.Join(workDir, entry.Name())
		if _, err := os.Stat(filepath.Join(dir, credentialsFolder)); err != nil {
			continue
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	return nil
}
