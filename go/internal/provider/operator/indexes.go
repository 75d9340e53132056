package operator

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// addCoreIndexes adds the fields that core's controllers list by. Core keeps its own set-up of
// them private, so compare this list with pkg/operator/operator.go on an upgrade.
func addCoreIndexes(ctx context.Context, to client.FieldIndexer) error {
	return errors.Join(
		index(ctx, to, "spec.nodeName", func(p *corev1.Pod) string { return p.Spec.NodeName }),
		index(ctx, to, "spec.nodeName", func(a *storagev1.VolumeAttachment) string { return a.Spec.NodeName }),
		index(ctx, to, "spec.providerID", func(n *corev1.Node) string { return n.Spec.ProviderID }),
		index(ctx, to, "status.providerID", func(c *karpv1.NodeClaim) string { return c.Status.ProviderID }),
		indexNodeClass(ctx, to, "spec", func(c *karpv1.NodeClaim) *karpv1.NodeClassReference { return c.Spec.NodeClassRef }),
		indexNodeClass(ctx, to, "spec.template.spec", func(p *karpv1.NodePool) *karpv1.NodeClassReference {
			return p.Spec.Template.Spec.NodeClassRef
		}),
	)
}

type objectPointer[T any] interface {
	*T
	client.Object
}

func index[T any, P objectPointer[T]](ctx context.Context, to client.FieldIndexer, field string, value func(P) string) error {
	return to.IndexField(ctx, P(new(T)), field, func(o client.Object) []string { return []string{value(o.(P))} })
}

func indexNodeClass[T any, P objectPointer[T]](ctx context.Context, to client.FieldIndexer, spec string, ref func(P) *karpv1.NodeClassReference) error {
	return errors.Join(
		index(ctx, to, spec+".nodeClassRef.group", func(o P) string { return ref(o).Group }),
		index(ctx, to, spec+".nodeClassRef.kind", func(o P) string { return ref(o).Kind }),
		index(ctx, to, spec+".nodeClassRef.name", func(o P) string { return ref(o).Name }),
	)
}
