package machines

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/kubemark/api"
)

const podCreatedCondition = "HollowPodCreated"

// hasPod is also true of a machine that upstream's controller provisioned, which lacks our condition.
func hasPod(infra *api.KubemarkMachine) bool {
	return infra.Status.Initialization.Provisioned && !meta.IsStatusConditionFalse(infra.Status.Conditions, podCreatedCondition)
}

// markProvisioned reports whether it changed the status.
func markProvisioned(infra *api.KubemarkMachine, podHeld bool) bool {
	infra.Status.Ready = true
	infra.Status.Initialization.Provisioned = true
	meta.SetStatusCondition(&infra.Status.Conditions,
		metav1.Condition{Type: clusterv1.ReadyCondition, Status: metav1.ConditionTrue, Reason: clusterv1.ReadyReason})

	pod := metav1.Condition{Type: podCreatedCondition, Status: metav1.ConditionTrue, Reason: "Created"}
	if podHeld {
		pod.Status, pod.Reason = metav1.ConditionFalse, "AwaitingNodeLabels"
		pod.Message = "The Machine has no annotation " + nodeLabelsAnnotation
	}
	return meta.SetStatusCondition(&infra.Status.Conditions, pod)
}

func markFailed(infra *api.KubemarkMachine) {
	infra.Status.FailureReason = "InsufficientResources"
	infra.Status.FailureMessage = "There is no capacity for this machine."
	meta.SetStatusCondition(&infra.Status.Conditions, metav1.Condition{
		Type: clusterv1.ReadyCondition, Status: metav1.ConditionFalse, Reason: "InsufficientCapacity", Message: infra.Status.FailureMessage,
	})
}
