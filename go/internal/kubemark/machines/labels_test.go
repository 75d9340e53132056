package machines

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func awaiting(w *world) { w.machine.Annotations = map[string]string{awaitAnnotation: "true"} }

func (w *world) claim(labels string) {
	w.machine.Annotations[nodeLabelsAnnotation] = labels
	require.NoError(w, w.Update(w.Context(), w.machine))
}

func TestHoldsThePodUntilTheMachineIsClaimed(t *testing.T) {
	w := newWorld(t, awaiting, func(w *world) { w.infra.Spec.Options.NodeLabels = map[string]string{"size": "real"} })
	w.reconcile()
	w.reconcile()
	require.Equal(t, 2, w.writes)
	require.True(t, w.find("m1", w.infra))
	require.Equal(t, "kubemark://m1", w.infra.Spec.ProviderID)
	require.True(t, w.infra.Status.Initialization.Provisioned)
	var pod corev1.Pod
	require.False(t, w.find("m1", &pod))

	w.claim(`{"registration": "fail", "size": "claimed", "karpenter.sh/registered": "true"}`)
	w.reconcile()
	require.True(t, w.find("m1", &pod))
	require.Contains(t, pod.Spec.Containers[0].Args, "--node-labels=registration=fail,size=real")
}

func TestABadAnnotationIsNamed(t *testing.T) {
	for _, labels := range []string{"a=b", `{"a": "b,c=d"}`} {
		w := newWorld(t, awaiting)
		w.claim(labels)
		require.ErrorContains(t, w.tryReconcile(), "annotation rig.karpenter.sh/node-labels of Machine owner")
		require.False(t, w.find("m1", &corev1.Pod{}))
	}
}

func TestLeavesOutLabelsThatAKubeletMayNotSet(t *testing.T) {
	for key, allowed := range map[string]bool{
		"plain":                 true,
		"karpenter.sh/nodepool": true,
		"karpenter.cluster.x-k8s.io/clusterapinodeclass": true,
		"topology.kubernetes.io/zone":                    true,
		"node.kubernetes.io/anything":                    true,
		"karpenter.sh/registered":                        false,
		"karpenter.sh/initialized":                       false,
		"kubernetes.io/custom":                           false,
		"node-role.kubernetes.io/worker":                 false,
		"team.node-restriction.kubernetes.io/a":          false,
		"kops.k8s.io/instancegroup":                      false,
	} {
		require.Equal(t, allowed, mayRegisterWith(key), key)
	}
}
