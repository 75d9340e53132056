package main

import (
	"context"
	"errors"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/fleet"
)

// coincidenceMutants are sound until two things happen at once. They are for the soak to find.
func coincidenceMutants() []*mutant {
	return []*mutant{
		leaking("leaks-while-paused", "Reports a Machine as gone if its MachineDeployment is paused", isPaused),
		{name: "failed-launch-empties-shape", fault: "Also deletes the shape's running Machines, if a launch fails",
			create: func(ctx context.Context, m *mutant, c *claim) (*claim, error) {
				launched, err := m.CloudProvider.Create(ctx, c)
				if errors.Is(err, fleet.ErrMachineFailed) {
					_, others := claimed(ctx, m, c)
					for _, each := range others {
						// The failed Machine may have gone, but the error has its name, which starts with its shape's.
						if each.Spec.ProviderID != "" && strings.Contains(err.Error(), deploymentOf(each).Name+"-") {
							_ = m.machines.Delete(ctx, &each)
						}
					}
				}
				return launched, err
			}},
		{name: "unregistered-takes-another", fault: "Also deletes another Machine of the shape, if the deleted one has no Node yet",
			delete: func(ctx context.Context, m *mutant, c *claim) error {
				if others := siblings(ctx, m, c); len(others) > 0 && !c.StatusConditions().IsTrue(karpv1.ConditionTypeRegistered) {
					_ = m.machines.Delete(ctx, &others[0])
				}
				return m.CloudProvider.Delete(ctx, c)
			}},
	}
}

// claimed returns the claim's Machine, and the other NodeClaims' Machines. It leaves out those that are deleted.
func claimed(ctx context.Context, m *mutant, c *claim) (own, others []clusterv1.Machine) {
	var machines clusterv1.MachineList
	_ = m.machines.List(ctx, &machines)
	inUse := lo.Filter(machines.Items, func(each clusterv1.Machine, _ int) bool {
		return each.DeletionTimestamp.IsZero() && each.Annotations[fleet.ClaimAnnotation] != ""
	})
	return lo.FilterReject(inUse, func(each clusterv1.Machine, _ int) bool { return each.Annotations[fleet.ClaimAnnotation] == c.Name })
}

func deploymentOf(machine clusterv1.Machine) client.ObjectKey {
	return client.ObjectKey{Namespace: machine.Namespace, Name: machine.Labels[clusterv1.MachineDeploymentNameLabel]}
}

func siblings(ctx context.Context, m *mutant, c *claim) []clusterv1.Machine {
	own, others := claimed(ctx, m, c)
	return lo.Filter(others, func(each clusterv1.Machine, _ int) bool {
		return len(own) > 0 && deploymentOf(each) == deploymentOf(own[0])
	})
}

func isPaused(ctx context.Context, m *mutant, c *claim) bool {
	own, _ := claimed(ctx, m, c)
	var md clusterv1.MachineDeployment
	return len(own) > 0 && m.machines.Get(ctx, deploymentOf(own[0]), &md) == nil && metav1.HasAnnotation(md.ObjectMeta, clusterv1.PausedAnnotation)
}
