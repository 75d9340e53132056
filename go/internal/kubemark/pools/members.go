package pools

import (
	"context"
	"errors"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/kubemark/api"
)

// members are a pool's KubemarkMachines, and the Machines that Cluster API has made for them.
type members struct {
	infra    []api.KubemarkMachine
	machines []clusterv1.Machine
}

func (r *reconciler) membersOf(ctx context.Context, pool client.Object, labels client.MatchingLabels) (members, error) {
	var infra api.KubemarkMachineList
	var machines clusterv1.MachineList
	namespace := client.InNamespace(pool.GetNamespace())
	// List Machines first. If one is deleted between the two lists, its KubemarkMachine is gone too.
	err := errors.Join(r.live.List(ctx, &machines, namespace, labels), r.live.List(ctx, &infra, namespace, labels))
	return members{infra.Items, machines.Items}, err
}

func (m members) machineOf(infra api.KubemarkMachine) *clusterv1.Machine {
	i := slices.IndexFunc(m.machines, func(machine clusterv1.Machine) bool { return machine.Spec.InfrastructureRef.Name == infra.Name })
	if i < 0 {
		return nil
	}
	return &m.machines[i]
}

// staying returns the machines that are not being deleted.
func (m members) staying() []api.KubemarkMachine {
	return slices.DeleteFunc(slices.Clone(m.infra), func(infra api.KubemarkMachine) bool {
		machine := m.machineOf(infra)
		return !infra.DeletionTimestamp.IsZero() || machine != nil && !machine.DeletionTimestamp.IsZero()
	})
}
