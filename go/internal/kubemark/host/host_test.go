package host

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Shell scripts that stand in for the kubelet.
const (
	staysUp = `echo "$@"; exec cat`
	crashes = `echo starting; echo "no such cluster" >&2; exit 3`
)

const kubeconfig = `
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://workload.test"}}]
users: [{name: u, user: {client-certificate: /kubeconfig/cert.pem, client-key: /kubeconfig/cert.pem}}]
`

type world struct {
	*testing.T
	client.Client
	opts   Options
	pod    *corev1.Pod
	secret *corev1.Secret
}

func newWorld(t *testing.T, script string) *world {
	dir := t.TempDir()
	w := &world{
		T:    t,
		opts: Options{HollowKubelet: dir + "/kubelet", WorkDir: dir + "/work", LogDir: dir + "/logs"},
		secret: &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "credentials"},
			Data:       map[string][]byte{"kubeconfig": []byte(kubeconfig), "cert.pem": []byte("identity")},
		},
		pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "n1", UID: "first"},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{
					Args:         []string{"--v=3", "--name=n1"},
					VolumeMounts: []corev1.VolumeMount{{Name: "v", MountPath: "/kubeconfig"}},
				}},
				Volumes: []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "credentials"}}}},
			},
		},
	}
	require.NoError(t, os.WriteFile(w.opts.HollowKubelet, []byte("#!/bin/sh\n"+script), 0o700))
	w.Client = fake.NewFakeClient(w.pod, w.secret)
	return w
}

func (w *world) startHost() *Host {
	h, err := newHost(w.opts, w.Client, w.Client)
	require.NoError(w, err)
	h.firstRetry = 10 * time.Millisecond
	w.Cleanup(h.Close)
	w.reconcile(h)
	return h
}

func (w *world) reconcile(h *Host) {
	_, err := h.Reconcile(w.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w.pod)})
	require.NoError(w, err)
}

func (w *world) eventually(check func(c *assert.CollectT)) {
	w.Helper()
	require.EventuallyWithT(w, check, 20*time.Second, 5*time.Millisecond)
}

func (w *world) awaitContainer(wanted func(corev1.ContainerStatus) bool) corev1.ContainerStatus {
	w.Helper()
	w.eventually(func(c *assert.CollectT) {
		require.NoError(c, w.Get(w.Context(), client.ObjectKeyFromObject(w.pod), w.pod))
		require.Len(c, w.pod.Status.ContainerStatuses, 1)
		require.True(c, wanted(w.pod.Status.ContainerStatuses[0]), "last seen: %+v", w.pod.Status)
	})
	return w.pod.Status.ContainerStatuses[0]
}

func (w *world) awaitProcess(restarts int32) (pid int) {
	w.Helper()
	status := w.awaitContainer(func(s corev1.ContainerStatus) bool { return s.Ready && s.RestartCount == restarts })
	pid, err := strconv.Atoi(strings.TrimPrefix(status.ContainerID, "process://"))
	require.NoError(w, err)
	return pid
}

func isAlive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestRunsAPodUntilItIsDeleted(t *testing.T) {
	w := newWorld(t, staysUp)
	h := w.startHost()
	pid := w.awaitProcess(0)
	require.Equal(t, corev1.PodRunning, w.pod.Status.Phase)
	require.NotNil(t, w.pod.Status.StartTime)

	dir := filepath.Join(w.opts.WorkDir, "n1")
	kubeconfigPath := filepath.Join(dir, credentialsFolder, "kubeconfig")
	w.eventually(func(c *assert.CollectT) {
		require.Equal(c, "--v=3 --name=n1 --kubeconfig="+kubeconfigPath+" --root-dir="+dir+"/root --v=0 --exit-with-stdin",
			lastLine(filepath.Join(w.opts.LogDir, "n1.log")))
	})
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfigPath)
	require.NoError(t, err)
	for path, mode := range map[string]os.FileMode{dir: 0o700, config.KeyFile: 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm(), path)
	}

	w.reconcile(h)
	require.True(t, isAlive(pid))

	require.NoError(t, w.Delete(t.Context(), w.pod))
	w.reconcile(h)
	require.False(t, isAlive(pid))
	require.NoDirExists(t, dir)
}

func TestRestartsAKubeletAndSaysWhyItDied(t *testing.T) {
	w := newWorld(t, crashes)
	w.startHost()
	last := w.awaitContainer(func(s corev1.ContainerStatus) bool { return s.RestartCount >= 2 }).LastTerminationState.Terminated
	require.EqualValues(t, 3, last.ExitCode)
	require.Equal(t, "no such cluster", last.Message)
}

func TestReportsTheSignalThatKilledAKubelet(t *testing.T) {
	w := newWorld(t, staysUp)
	w.startHost()
	require.NoError(t, syscall.Kill(w.awaitProcess(0), syscall.SIGKILL))
	w.awaitProcess(1)
	require.EqualValues(t, 137, w.pod.Status.ContainerStatuses[0].LastTerminationState.Terminated.ExitCode)
}

func TestWaitsForTheSecret(t *testing.T) {
	w := newWorld(t, staysUp)
	require.NoError(t, w.Delete(t.Context(), w.secret))
	w.startHost()
	status := w.awaitContainer(func(s corev1.ContainerStatus) bool { return s.State.Waiting != nil })
	require.Contains(t, status.State.Waiting.Message, `"credentials" not found`)
	require.Equal(t, corev1.PodPending, w.pod.Status.Phase)

	w.secret.ResourceVersion = ""
	require.NoError(t, w.Create(t.Context(), w.secret))
	require.True(t, isAlive(w.awaitProcess(0)))
}

func TestANewPodOfTheSameNameGetsANewKubelet(t *testing.T) {
	w := newWorld(t, staysUp)
	h := w.startHost()
	first := w.awaitProcess(0)
	require.NoError(t, w.Delete(t.Context(), w.pod))
	w.pod.UID, w.pod.ResourceVersion, w.pod.Status = "second", "", corev1.PodStatus{}
	require.NoError(t, w.Create(t.Context(), w.pod))
	w.reconcile(h)
	require.False(t, isAlive(first))
	require.True(t, isAlive(w.awaitProcess(0)))
}

func TestKubeletsEndWhenTheHostsPipeCloses(t *testing.T) {
	w := newWorld(t, staysUp)
	h := w.startHost()
	pid := w.awaitProcess(0)
	// As the kernel does when the host is killed.
	require.NoError(t, h.lifelineHolder.Close())
	w.eventually(func(c *assert.CollectT) { require.False(c, isAlive(pid)) })
}

func TestARestartedHostCarriesOn(t *testing.T) {
	w := newWorld(t, staysUp)
	h := w.startHost()
	first := w.awaitProcess(0)
	h.Close()
	require.False(t, isAlive(first))

	stale, unrelated := filepath.Join(w.opts.WorkDir, "gone"), filepath.Join(w.opts.WorkDir, "notes")
	require.NoError(t, os.MkdirAll(filepath.Join(stale, credentialsFolder), 0o700))
	require.NoError(t, os.Mkdir(unrelated, 0o700))
	w.startHost()
	require.True(t, isAlive(w.awaitProcess(1)))
	require.NoDirExists(t, stale)
	require.DirExists(t, unrelated)
}
