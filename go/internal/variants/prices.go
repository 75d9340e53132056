package variants

import (
	"context"
	"strconv"

	"github.com/samber/lo"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
)

const (
	pricePerCPU = 0.03
	pricePerGiB = 0.004
)

// ownPrices replaces the price annotation in every MachineDeployment that the provider reads.
type ownPrices struct{ operator.ReferenceHooks }

func (ownPrices) Management(c fleet.Cluster) fleet.Cluster {
	return fleet.Cluster{Client: repricing{c.Client, c.Client}, Live: repricing{c.Client, c.Live}}
}

type repricing struct {
	client.Client
	reader client.Reader
}

func (r repricing) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	err := r.reader.Get(ctx, key, o, opts...)
	if md, is := o.(*clusterv1.MachineDeployment); is && err == nil {
		priceBySize(md)
	}
	return err
}

func (r repricing) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	err := r.reader.List(ctx, list, opts...)
	if deployments, is := list.(*clusterv1.MachineDeploymentList); is && err == nil {
		for i := range deployments.Items {
			priceBySize(&deployments.Items[i])
		}
	}
	return err
}

func priceBySize(md *clusterv1.MachineDeployment) {
	// The catalogue reports a malformed shape.
	shape, _ := catalogue.Parse(md)
	price := pricePerCPU*shape.Capacity.Cpu().AsApproximateFloat64() + pricePerGiB*shape.Capacity.Memory().AsApproximateFloat64()/(1<<30)
	// A new map, as the old one may be the cache's.
	md.Annotations = lo.Assign(md.Annotations, map[string]string{catalogue.PriceAnnotation: strconv.FormatFloat(price, 'f', -1, 64)})
}
