package marking

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/variants/ledger"
)

// scaleAll is the only writer of replicas and of bindings.
func (k *machines) scaleAll(ctx context.Context) error {
	var list clusterv1.MachineDeploymentList
	err := k.Management.List(ctx, &list, client.InNamespace(k.Namespace), client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		err = errors.Join(err, client.IgnoreNotFound(k.scale(ctx, list.Items[i].Name)))
	}
	return err
}

// scale uses the cache only to learn that there is nothing to do. Every write follows from live reads.
func (k *machines) scale(ctx context.Context, name string) error {
	v, err := k.look(ctx, k.Management, name)
	if err != nil || v.plan().isEmpty() {
		return err
	}
	if v, err = k.look(ctx, k.Management.Live, name); err != nil {
		return err
	}
	return k.apply(ctx, v, v.plan())
}

func (k *machines) apply(ctx context.Context, v view, next plan) (err error) {
	if next.replicas != nil || next.pause || next.resume {
		err = edit(ctx, k.Management, v.deployment, func(md *clusterv1.MachineDeployment) {
			if next.replicas != nil {
				md.Spec.Replicas = new(int32(*next.replicas))
			}
			if next.pause {
				metav1.SetMetaDataAnnotation(&md.ObjectMeta, clusterv1.PausedAnnotation, signature)
			}
			if next.resume {
				delete(md.Annotations, clusterv1.PausedAnnotation)
			}
		})
	}
	for i := range v.sets {
		if replicas, isLowered := next.setReplicas[v.sets[i].Name]; isLowered {
			err = errors.Join(err, edit(ctx, k.Management, &v.sets[i], func(s *clusterv1.MachineSet) { s.Spec.Replicas = new(int32(replicas)) }))
		}
	}
	for i, machine := range next.bind {
		err = errors.Join(err, edit(ctx, k.Management, machine, func(m *clusterv1.Machine) { ledger.Bind(m, v.waiting[i]) }))
	}
	for _, machine := range next.mark {
		err = errors.Join(err, edit(ctx, k.Management, machine, func(m *clusterv1.Machine) {
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, clusterv1.DeleteMachineAnnotation, signature)
		}))
	}
	for _, machine := range next.delete {
		err = errors.Join(err, ledger.Delete(ctx, k.Management, machine))
	}
	return err
}

// edit fails if the object has changed since the plan was made.
func edit[T client.Object](ctx context.Context, c client.Writer, seen T, change func(T)) error {
	changed := seen.DeepCopyObject().(T)
	change(changed)
	return c.Patch(ctx, changed, client.MergeFromWithOptions(seen, client.MergeFromWithOptimisticLock{}))
}
