// Package catalogue turns annotated MachineDeployments into Karpenter instance types.
package catalogue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Catalogue lists the shapes on offer in the management cluster.
type Catalogue struct {
	management client.Reader
	reported   sync.Map // MachineDeployment name to the fault last logged
}

func New(management client.Reader) *Catalogue {
	return &Catalogue{management: management}
}

// Shapes returns the well-formed members that match the selector, oldest first.
func (c *Catalogue) Shapes(ctx context.Context, selector labels.Selector) ([]Shape, error) {
	var list clusterv1.MachineDeploymentList
	if err := c.management.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing MachineDeployments: %w", err)
	}
	// If two shapes have the same name the oldest wins, so that a new one cannot make running nodes drift.
	slices.SortFunc(list.Items, func(a, b clusterv1.MachineDeployment) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	var shapes []Shape
	owners := map[string]string{}
	for i := range list.Items {
		md := &list.Items[i]
		if !IsMember(md) {
			continue
		}
		shape, err := Parse(md)
		if owner, taken := owners[shape.Name()]; err == nil && taken {
			err = fmt.Errorf("instance type %s already belongs to MachineDeployment %s", shape.Name(), owner)
		}
		if err != nil {
			c.reportOnce(ctx, md.Name, err)
			continue
		}
		c.reported.Delete(md.Name)
		owners[shape.Name()] = md.Name
		if selector.Matches(labels.Set(md.Labels)) {
			shapes = append(shapes, shape)
		}
	}
	return shapes, nil
}

// Karpenter asks for the catalogue many times a second.
func (c *Catalogue) reportOnce(ctx context.Context, deployment string, fault error) {
	if previous, _ := c.reported.Swap(deployment, fault.Error()); previous != fault.Error() {
		log.FromContext(ctx).Error(fault, "skipping malformed MachineDeployment", "MachineDeployment", deployment)
	}
}
