package machines

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"karpenter-capi-rig/internal/kubemark/api"
)

// The same as upstream's, so that either controller can delete the other's machines.
const finalizer = "kubemarkmachine.infrastructure.cluster.x-k8s.io"

// machineReconciler makes a machine in four writes and removes it in three.
// Like upstream's, it never replaces a Pod: a machine whose Pod is deleted is dead.
type machineReconciler struct {
	client client.Client
	// live reads past the cache. Secrets are read only this way, so none is listed or watched.
	live    client.Reader
	image   string
	remotes remoteClients
}

func (r *machineReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var infra api.KubemarkMachine
	if err := r.client.Get(ctx, request.NamespacedName, &infra); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	err := r.reconcile(ctx, &infra)
	if apierrors.IsConflict(err) {
		// The conflicting write triggers another reconcile when it reaches the cache.
		err = nil
	}
	return reconcile.Result{}, err
}

func (r *machineReconciler) reconcile(ctx context.Context, infra *api.KubemarkMachine) error {
	deleting := !infra.DeletionTimestamp.IsZero()
	if !deleting && (hasPod(infra) || infra.Status.FailureReason != "") {
		return nil
	}
	machine, cluster, err := r.owners(ctx, infra)
	if err != nil {
		return err
	}
	switch {
	case metav1.HasAnnotation(infra.ObjectMeta, clusterv1.PausedAnnotation), cluster != nil && isPaused(cluster):
		return nil
	case deleting:
		return r.remove(ctx, infra)
	case cluster == nil || !isProvisioned(cluster) || machine.Spec.Bootstrap.DataSecretName == nil:
		return nil
	case !machine.DeletionTimestamp.IsZero():
		// A kubelet started now could register after Cluster API has looked for a Node to delete.
		return nil
	case mustFail(machine) && !infra.Status.Initialization.Provisioned:
		before := infra.DeepCopy()
		markFailed(infra)
		return client.IgnoreNotFound(r.client.Status().Patch(ctx, infra, lockedPatch(before)))
	}
	return r.provision(ctx, infra, machine)
}

// owners returns the Machine and its Cluster, or two nils if either is missing.
func (r *machineReconciler) owners(ctx context.Context, infra *api.KubemarkMachine) (*clusterv1.Machine, *clusterv1.Cluster, error) {
	for _, owner := range infra.OwnerReferences {
		if owner.Kind != "Machine" {
			continue
		}
		machine, cluster := &clusterv1.Machine{}, &clusterv1.Cluster{}
		err := r.client.Get(ctx, client.ObjectKey{Namespace: infra.Namespace, Name: owner.Name}, machine)
		if err == nil {
			err = r.client.Get(ctx, client.ObjectKey{Namespace: infra.Namespace, Name: machine.Spec.ClusterName}, cluster)
		}
		if err != nil {
			return nil, nil, client.IgnoreNotFound(err)
		}
		return machine, cluster, nil
	}
	return nil, nil, nil
}

func (r *machineReconciler) provision(ctx context.Context, infra *api.KubemarkMachine, machine *clusterv1.Machine) error {
	held := awaitsNodeLabels(machine)
	if held && infra.Status.Initialization.Provisioned {
		return nil
	}

	if controllerutil.ContainsFinalizer(infra, finalizer) {
		// The cache may predate the last reconcile. One live read is cheaper than repeating its writes.
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(infra), infra); err != nil {
			return client.IgnoreNotFound(err)
		}
		if hasPod(infra) || !infra.DeletionTimestamp.IsZero() {
			return nil
		}
	}
	before := infra.DeepCopy()
	if !infra.Status.Initialization.Provisioned {
		infra.Spec.ProviderID = providerID(infra.Name, machine)
	}
	if controllerutil.AddFinalizer(infra, finalizer) || infra.Spec.ProviderID != before.Spec.ProviderID {
		if err := r.client.Patch(ctx, infra, lockedPatch(before)); err != nil {
			return client.IgnoreNotFound(err)
		}
	}

	if !held {
		if err := r.createPod(ctx, infra, machine); err != nil {
			return err
		}
	}
	before = infra.DeepCopy()
	if !markProvisioned(infra, held) {
		return nil
	}
	return client.IgnoreNotFound(r.client.Status().Patch(ctx, infra, client.MergeFrom(before)))
}

func (r *machineReconciler) createPod(ctx context.Context, infra *api.KubemarkMachine, machine *clusterv1.Machine) error {
	version := cmp.Or(machine.Spec.Version, infra.Annotations[api.VersionAnnotation])
	if version == "" {
		return fmt.Errorf("Machine %s has no spec.version, which is the tag of its hollow Pod's image", machine.Name)
	}
	labels, err := nodeLabels(infra, machine)
	if err != nil {
		return err
	}
	credentials, err := kubeletCredentials(ctx, r.live, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.ClusterName}, infra.Name)
	if err != nil {
		return err
	}
	place, err := r.podPlace(ctx, infra)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: secretMeta(infra, place.namespace), Data: credentials}
	pod := hollowPod(infra, place.namespace, r.image+":"+version, labels)
	for _, object := range []client.Object{secret, pod} {
		if err := place.client.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	log.FromContext(ctx).Info("Created the hollow Pod")
	return nil
}

func (r *machineReconciler) remove(ctx context.Context, infra *api.KubemarkMachine) error {
	before := infra.DeepCopy()
	if !controllerutil.RemoveFinalizer(infra, finalizer) {
		return nil
	}
	place, err := r.podPlace(ctx, infra)
	if err != nil {
		return err
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: place.namespace, Name: infra.Name}}
	for _, object := range []client.Object{pod, &corev1.Secret{ObjectMeta: secretMeta(infra, place.namespace)}} {
		if err := place.client.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if err := r.client.Patch(ctx, infra, lockedPatch(before)); err != nil {
		return client.IgnoreNotFound(err)
	}
	log.FromContext(ctx).Info("Deleted the hollow Pod")
	return nil
}

// lockedPatch fails if the object has changed, since a merge patch replaces the whole list of finalizers.
func lockedPatch(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
