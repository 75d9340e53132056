// Package host runs hollow Pods as child processes, for a cluster that has no node to run them on.
package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

type Options struct {
	HollowKubelet string
	WorkDir       string
	LogDir        string
	// Verbosity replaces the Pod's own: upstream's level 3 logs a line every few seconds for each node.
	Verbosity int
}

// Cache limits a manager's cache to the hollow Pods, of every namespace.
func Cache() cache.Options {
	return cache.Options{DefaultLabelSelector: labels.SelectorFromSet(labels.Set{api.HollowPodLabel: api.HollowPodApp})}
}

// Host keeps one kubelet running for each hollow Pod.
type Host struct {
	Options
	client     client.Client
	secrets    client.Reader
	firstRetry time.Duration

	// Every child has the reading end of this pipe as its input, and exits when it
	// closes. The kernel closes it when the host dies, however that happens.
	lifeline, lifelineHolder *os.File

	// running maps the key of a Pod to its *supervision.
	running sync.Map
}

type supervision struct {
	uid    types.UID
	cancel context.CancelFunc
	done   chan struct{}
}

// Setup adds a Host to a manager. Close it when the manager has stopped.
func Setup(mgr manager.Manager, opts Options) (*Host, error) {
	h, err := newHost(opts, mgr.GetClient(), mgr.GetAPIReader())
	if err != nil {
		return nil, err
	}
	return h, builder.ControllerManagedBy(mgr).
		For(&corev1.Pod{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 10}).
		Complete(h)
}

func newHost(opts Options, c client.Client, secrets client.Reader) (*Host, error) {
	h := &Host{Options: opts, client: c, secrets: secrets, firstRetry: time.Second}
	var err error
	if h.HollowKubelet, err = exec.LookPath(opts.HollowKubelet); err != nil {
		return nil, fmt.Errorf("the hollow kubelet cannot be run: %w", err)
	}
	if h.WorkDir, err = filepath.Abs(opts.WorkDir); err != nil {
		return nil, err
	}
	for _, dir := range []string{h.WorkDir, h.LogDir} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	if err := removeStaleFolders(h.WorkDir); err != nil {
		return nil, err
	}
	h.lifeline, h.lifelineHolder, err = os.Pipe()
	return h, err
}

func (h *Host) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{}
	err := h.client.Get(ctx, request.NamespacedName, pod)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	wanted := err == nil && pod.DeletionTimestamp.IsZero()

	if value, found := h.running.Load(request.NamespacedName); found {
		current := value.(*supervision)
		if wanted && current.uid == pod.UID {
			return reconcile.Result{}, nil
		}
		current.cancel()
		<-current.done
		h.running.Delete(request.NamespacedName)
	}
	if wanted {
		h.start(pod)
	}
	return reconcile.Result{}, nil
}

func (h *Host) start(pod *corev1.Pod) {
	ctx, cancel := context.WithCancel(log.IntoContext(context.Background(), log.Log.WithValues("pod", pod.Name)))
	s := &supervision{uid: pod.UID, cancel: cancel, done: make(chan struct{})}
	h.running.Store(client.ObjectKeyFromObject(pod), s)
	go func() {
		defer close(s.done)
		h.supervise(ctx, pod)
	}()
}

// Close stops every kubelet and removes its folder.
func (h *Host) Close() {
	for _, s := range h.running.Range {
		s.(*supervision).cancel()
	}
	for _, s := range h.running.Range {
		<-s.(*supervision).done
	}
	h.lifelineHolder.Close()
	h.lifeline.Close()
}
