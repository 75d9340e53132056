package host

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// reporter writes a Pod's status as a kubelet would. As there, the phase stays
// Running between restarts, and the Ready condition says whether a process is up.
type reporter struct {
	client    client.Client
	pod       *corev1.Pod
	startTime *metav1.Time
	container corev1.ContainerStatus
}

func newReporter(c client.Client, pod *corev1.Pod) *reporter {
	spec := pod.Spec.Containers[0]
	r := &reporter{client: c, pod: pod, startTime: pod.Status.StartTime, container: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image}}
	if len(pod.Status.ContainerStatuses) > 0 {
		// An earlier host process ran this Pod, so continue its restart count.
		r.container = pod.Status.ContainerStatuses[0]
	}
	if r.startTime == nil {
		r.startTime = new(metav1.Now())
	}
	return r
}

func (r *reporter) hasRun() bool { return r.container.ContainerID != "" }

func (r *reporter) running(ctx context.Context, pid int) {
	if r.hasRun() {
		r.container.RestartCount++
	}
	r.container.ContainerID = fmt.Sprintf("process://%d", pid)
	r.report(ctx, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}})
}

func (r *reporter) exited(ctx context.Context, exit exit) {
	r.container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason:      "Error",
		ExitCode:    exit.code,
		Message:     exit.lastLine,
		ContainerID: r.container.ContainerID,
		StartedAt:   r.container.State.Running.StartedAt,
		FinishedAt:  metav1.Now(),
	}
	r.report(ctx, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: exit.lastLine}})
}

func (r *reporter) cannotStart(ctx context.Context, err error) {
	r.report(ctx, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: err.Error()}})
}

// report keeps trying until the status is written, the Pod is gone or the context ends.
func (r *reporter) report(ctx context.Context, state corev1.ContainerState) {
	up := state.Running != nil
	r.container.State, r.container.Ready, r.container.Started = state, up, &up

	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if up {
		ready.Status = corev1.ConditionTrue
	}
	status := corev1.PodStatus{
		Phase:             corev1.PodPending,
		StartTime:         r.startTime,
		Conditions:        []corev1.PodCondition{ready},
		ContainerStatuses: []corev1.ContainerStatus{r.container},
	}
	if r.hasRun() {
		status.Phase = corev1.PodRunning
	}

	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := client.IgnoreNotFound(r.write(ctx, status))
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Writing the Pod's status")
		}
		return err == nil, nil
	})
}

func (r *reporter) write(ctx context.Context, status corev1.PodStatus) error {
	// The UID keeps the patch off a new Pod of the same name.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": r.pod.UID}, "status": status})
	if err != nil {
		return err
	}
	return r.client.Status().Patch(ctx, r.pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}
