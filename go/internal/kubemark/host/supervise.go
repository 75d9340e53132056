package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	longestRetry = 30 * time.Second
	// stableAfter is how long a kubelet must run for its back-off to start again from the beginning.
	stableAfter = time.Minute
)

// fileName is the Pod's name, after its namespace if that is not the default one. No name has an underscore.
func fileName(pod *corev1.Pod) string {
	if pod.Namespace == corev1.NamespaceDefault {
		return pod.Name
	}
	return pod.Namespace + "_" + pod.Name
}

// supervise runs the Pod's kubelet, again and again, until the context ends.
func (h *Host) supervise(ctx context.Context, pod *corev1.Pod) {
	logger := log.FromContext(ctx)
	dir := filepath.Join(h.WorkDir, fileName(pod))
	defer func() {
		if err := os.RemoveAll(dir); err != nil {
			logger.Error(err, "Removing the kubelet's folder")
		}
	}()

	status := newReporter(h.client, pod)
	for delay := h.firstRetry; ; delay = min(2*delay, longestRetry) {
		started := time.Now()
		exit, err := h.runOnce(ctx, pod, dir, status)
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > stableAfter {
			delay = h.firstRetry
		}
		if err != nil {
			logger.Error(err, "Cannot start the kubelet", "retryIn", delay)
			status.cannotStart(ctx, err)
		} else {
			logger.Info("The kubelet exited", "exitCode", exit.code, "lastLine", exit.lastLine, "retryIn", delay)
			status.exited(ctx, exit)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
	}
}

// runOnce returns how the kubelet ended, or an error if it did not start.
func (h *Host) runOnce(ctx context.Context, pod *corev1.Pod, dir string, status *reporter) (exit, error) {
	kubeconfig, err := h.prepareFolder(ctx, pod, dir)
	if err != nil {
		return exit{}, err
	}
	logPath := filepath.Join(h.LogDir, fileName(pod)+".log")
	logFile, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return exit{}, err
	}

	// The last of a repeated flag wins. Cancelling kills: a hollow kubelet has nothing to save.
	cmd := exec.CommandContext(ctx, h.HollowKubelet, slices.Concat(pod.Spec.Containers[0].Args, []string{
		"--kubeconfig=" + kubeconfig,
		"--root-dir=" + filepath.Join(dir, "root"),
		fmt.Sprintf("--v=%d", h.Verbosity),
		"--exit-with-stdin",
	})...)
	// Go runtime settings must be in the environment to apply during package initialization. A separate HOME
	// keeps the kubelet from reading the user's registry credentials.
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=400", "HOME="+dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = h.lifeline, logFile, logFile
	// Linux may divide CPU time by session (autogroup), which would starve hundreds of kubelets in one session.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	logFile.Close()
	if err != nil {
		return exit{}, err
	}

	log.FromContext(ctx).Info("Started the kubelet", "pid", cmd.Process.Pid)
	status.running(ctx, cmd.Process.Pid)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return exit{}, err
	}
	return exit{code: exitCode(cmd.ProcessState), lastLine: lastLine(logPath)}, nil
}
