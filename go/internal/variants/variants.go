// Package variants holds correct providers of other designs than the reference provider's. The rig must
// blame none of them.
package variants

import (
	"context"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/variants/direct"
	"karpenter-capi-rig/internal/variants/marking"
)

// Variant is the reference provider with one part designed differently.
type Variant struct {
	Name, Design string
	Hooks        operator.Hooks
}

func All() []Variant {
	return []Variant{
		{"own-prices", "Prices come from CPU and memory, never from the price annotation", ownPrices{}},
		{"timer-sweep", "Machines that nothing claims are removed only by a sweep every two minutes", ownMachines{start: startSweptFleet}},
		{"direct-machines", "Machines are created and deleted directly, and replicas never change", ownMachines{start: direct.Start}},
		{"delete-by-annotation", "A Machine is removed by marking it and lowering replicas", ownMachines{start: marking.Start}},
	}
}

type ownMachines struct {
	operator.ReferenceHooks
	start func(context.Context, operator.Wiring) (provider.Machines, error)
}

func (o ownMachines) Machines(ctx context.Context, w operator.Wiring) (provider.Machines, error) {
	return o.start(ctx, w)
}
