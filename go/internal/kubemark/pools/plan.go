package pools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"karpenter-capi-rig/internal/kubemark/api"
)

const (
	sizeCondition     = "SizeGranted"
	capacityTypeLabel = "karpenter.sh/capacity-type"
)

// grantedSize is the MachinePool's replicas within the pool's limits. The condition says which one applied.
func grantedSize(pool *api.KubemarkMachinePool, replicas int32) (int32, metav1.Condition) {
	refused := func(reason, format string, args ...any) metav1.Condition {
		return metav1.Condition{Type: sizeCondition, Status: metav1.ConditionFalse, Reason: reason, Message: fmt.Sprintf(format, args...)}
	}
	spec := pool.Spec
	if text, priced := pool.Annotations[api.PriceAnnotation]; priced && spec.MaxPrice != nil {
		price, err := resource.ParseQuantity(text)
		if err != nil {
			return 0, refused("InvalidPrice", "The annotation %s is %q, which is no number", api.PriceAnnotation, text)
		}
		if price.Cmp(*spec.MaxPrice) > 0 {
			return 0, refused("Outbid", "The price is %s, above maxPrice", text)
		}
	}
	switch {
	case replicas < spec.MinSize:
		return spec.MinSize, refused("BelowMinSize", "replicas is %d and minSize is %d", replicas, spec.MinSize)
	case spec.MaxSize != nil && replicas > *spec.MaxSize:
		return *spec.MaxSize, refused("AboveMaxSize", "replicas is %d and maxSize is %d", replicas, *spec.MaxSize)
	}
	return replicas, metav1.Condition{Type: sizeCondition, Status: metav1.ConditionTrue, Reason: "Granted"}
}

func machineSpec(pool *api.KubemarkMachinePool) api.MachineSpec {
	spec := pool.DeepCopy().Spec.MachineSpec
	if pool.Spec.Priority == api.SpotPriority {
		spec.Options.NodeLabels = map[string]string{}
		maps.Copy(spec.Options.NodeLabels, pool.Spec.Options.NodeLabels)
		spec.Options.NodeLabels[capacityTypeLabel] = "spot"
	}
	return spec
}

// choose keeps the oldest machines that match the pool's current spec, up to its size.
func choose(machines []api.KubemarkMachine, wanted api.MachineSpec, version string, size int32) (keep, remove []api.KubemarkMachine) {
	slices.SortFunc(machines, func(a, b api.KubemarkMachine) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for _, machine := range machines {
		wanted.ProviderID = machine.Spec.ProviderID
		isCurrent := equality.Semantic.DeepEqual(machine.Spec, wanted) && machine.Annotations[api.VersionAnnotation] == version
		if isCurrent && len(keep) < int(size) {
			keep = append(keep, machine)
		} else {
			remove = append(remove, machine)
		}
	}
	return keep, remove
}
