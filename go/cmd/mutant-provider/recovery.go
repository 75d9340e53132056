package main

import (
	"context"
	"errors"
	"sync"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"karpenter-capi-rig/internal/provider/fleet"
)

// recoveryMutants are sound until something around them fails.
func recoveryMutants() []*mutant {
	var launched sync.Map
	forgetful := leaking("forgets-on-restart", "Reports as gone any Machine that an earlier process launched",
		func(_ context.Context, _ *mutant, c *claim) bool {
			_, isKnown := launched.Load(c.Name)
			return !isKnown
		})
	forgetful.create = reading(func(c *claim) { launched.Store(c.Name, true) })

	var begun sync.Map
	return []*mutant{
		forgetful,
		{name: "cannot-resume", fault: "Never finishes a launch that an earlier process began",
			create: func(ctx context.Context, m *mutant, c *claim) (*claim, error) {
				var machines clusterv1.MachineList
				isItsOwn := func(each clusterv1.Machine) bool { return each.Annotations[fleet.ClaimAnnotation] == c.Name }
				if _, isKnown := begun.Load(c.UID); !isKnown && m.machines.List(ctx, &machines) == nil && lo.ContainsBy(machines.Items, isItsOwn) {
					return nil, errors.New("the Machine already exists")
				}
				begun.Store(c.UID, true)
				return m.CloudProvider.Create(ctx, c)
			}},
		{name: "rolls-back-blindly", fault: "Deletes its Machines after a write that got no reply",
			management: interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
					err := c.Patch(ctx, o, p, opts...)
					var answer apierrors.APIStatus
					if err != nil && ctx.Err() == nil && !errors.As(err, &answer) {
						deleteMachines(ctx, c, func(clusterv1.Machine) bool { return true })
					}
					return err
				}}},
		{name: "trusts-its-cache", fault: "Deletes other Machines while its cache does not show a deletion",
			delete: func(ctx context.Context, m *mutant, c *claim) error {
				err := m.CloudProvider.Delete(ctx, c)
				var machines clusterv1.MachineList
				isUntouched := func(each clusterv1.Machine) bool {
					return each.Spec.ProviderID == c.Status.ProviderID && each.DeletionTimestamp.IsZero()
				}
				if err == nil && m.machines.List(ctx, &machines) == nil && lo.ContainsBy(machines.Items, isUntouched) {
					deleteMachines(ctx, m.machines, func(each clusterv1.Machine) bool { return !isUntouched(each) })
				}
				return err
			}},
	}
}

func deleteMachines(ctx context.Context, c client.Client, isChosen func(clusterv1.Machine) bool) {
	var machines clusterv1.MachineList
	_ = c.List(ctx, &machines)
	for _, machine := range machines.Items {
		if isChosen(machine) {
			_ = c.Delete(ctx, &machine)
		}
	}
}
