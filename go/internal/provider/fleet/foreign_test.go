package fleet

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"karpenter-capi-rig/internal/provider/providertest"
)

// addMachineRunning gives "md" its first Machine behind the provider's back, with a Node that runs the pod.
func (w *world) addMachineRunning(pod *corev1.Pod) {
	w.scaleByHand(1)
	w.runClusterAPI("md")
	machine := w.all()[0]
	machine.Spec.ProviderID = "other://first"
	require.NoError(w.t, w.server.Update(w.ctx, machine))
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "first"}, Spec: corev1.NodeSpec{ProviderID: machine.Spec.ProviderID}}
	require.NoError(w.t, w.server.Create(w.ctx, node))
	pod.Name, pod.Namespace, pod.Spec.NodeName = "pod", "default", node.Name
	require.NoError(w.t, w.server.Create(w.ctx, pod))
}

func (w *world) scaleByHand(to int32) {
	md := w.deployment("md")
	md.Spec.Replicas = &to
	require.NoError(w.t, w.server.Update(w.ctx, md))
}

func TestAnUnclaimedMachineThatRunsAPodIsCountedAndLeftAlone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		pod := &corev1.Pod{}
		w.addMachineRunning(pod)
		launches := w.startMany(2)
		require.Empty(t, w.turn(2))
		w.requireLaunched(launches[0])
		require.Equal(t, "md-2", launches[0].machine.Name)
		require.ErrorIs(t, launches[1].err, ErrNoRoom)
		w.requireSize("md", 2)

		require.NoError(t, w.server.Delete(w.ctx, pod))
		require.NoError(t, w.server.Delete(w.ctx, launches[0].claim))
		w.restart(interceptor.Funcs{})
		require.Empty(t, w.turn(6))
		w.requireSize("md", 1)
		require.Equal(t, "md-1", w.all()[0].Name)
	}, providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMaxSizeAnnotation: "2"}))
}

func TestALaunchTakesTheDeletionMarkOffASpare(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.scaleByHand(1)
		w.runClusterAPI("md")
		spare := w.all()[0]
		metav1.SetMetaDataAnnotation(&spare.ObjectMeta, clusterv1.DeleteMachineAnnotation, "")
		require.NoError(t, w.server.Update(w.ctx, spare))

		l := w.start(w.newClaim())
		require.Empty(t, w.turn(2))

		w.requireLaunched(l)
		require.Equal(t, spare.Name, l.machine.Name)
		require.NotContains(t, l.machine.Annotations, clusterv1.DeleteMachineAnnotation)
	})
}

func TestTheOwnerOfAForeignMachineMayScaleItDown(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.addMachineRunning(&corev1.Pod{})
		w.scaleByHand(0)
		_, err := w.scale(w.ctx, named("md"))
		require.NoError(t, err)
		require.Zero(t, w.replicas("md"))
	})
}

func TestAnUnclaimedMachineWithNoWorkloadIsRemoved(t *testing.T) {
	for name, pod := range map[string]*corev1.Pod{
		"DaemonSet": {ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet"}}}},
		"mirror":    {ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.MirrorPodAnnotationKey: "hash"}}},
		"finished":  {Status: corev1.PodStatus{Phase: corev1.PodSucceeded}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.addMachineRunning(pod)
				require.Empty(t, w.turn(4))
				w.requireSize("md", 0)
			})
		})
	}
}
