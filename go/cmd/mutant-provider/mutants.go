package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/nodeclass"
)

func mutants() []*mutant {
	return slices.Concat([]*mutant{{name: "none", fault: "Has no fault, and must pass"}},
		launchMutants(), deletionMutants(), catalogueMutants(), controllerMutants(), recoveryMutants(), upgradeMutants(), coincidenceMutants())
}

// every returns a function that is true on each nth call.
func every(n int64) func() bool {
	var calls atomic.Int64
	return func() bool { return calls.Add(1)%n == 0 }
}

type createFunc = func(context.Context, *mutant, *claim) (*claim, error)

// reporting launches soundly, and changes what Karpenter is told of it.
func reporting(change func(launched *claim)) createFunc {
	return func(ctx context.Context, m *mutant, c *claim) (*claim, error) {
		launched, err := m.CloudProvider.Create(ctx, c)
		if err == nil {
			launched = launched.DeepCopy()
			change(launched)
		}
		return launched, err
	}
}

// reading launches soundly, for a changed copy of the NodeClaim.
func reading(change func(*claim)) createFunc {
	return func(ctx context.Context, m *mutant, c *claim) (*claim, error) {
		c = c.DeepCopy()
		change(c)
		return m.CloudProvider.Create(ctx, c)
	}
}

func launchMutants() []*mutant {
	isShared := every(2)
	var lastID atomic.Value
	return []*mutant{
		{name: "shared-provider-ids", fault: "Gives every second NodeClaim the provider ID of the one before",
			create: reporting(func(c *claim) {
				if earlier := lastID.Swap(c.Status.ProviderID); isShared() && earlier != nil {
					c.Status.ProviderID = earlier.(string)
				}
			})},
		{name: "wrong-provider-id", fault: "Reports a provider ID that no Machine has",
			create: reporting(func(c *claim) { c.Status.ProviderID += "-0" })},
		{name: "wrong-capacity", fault: "Reports more CPUs than the machine has",
			create: reporting(func(c *claim) { c.Status.Capacity[corev1.ResourceCPU] = resource.MustParse("64") })},
		{name: "wrong-zone", fault: "Reports zone-b for a machine of any zone",
			create: reporting(func(c *claim) { c.Labels[corev1.LabelTopologyZone] = "zone-b" })},
		{name: "ignores-requests", fault: "Launches the cheapest shape, whatever the NodeClaim requests",
			create: reading(func(c *claim) { c.Spec.Resources.Requests = nil })},
		{name: "ignores-requirements", fault: "Launches a shape that the NodeClaim's requirements exclude",
			create: reading(func(c *claim) { c.Spec.Requirements = nil })},
		{name: "launch-fails", fault: "Fails every launch",
			create: func(context.Context, *mutant, *claim) (*claim, error) { return nil, errors.New("no launch today") }},
		{name: "launch-hangs", fault: "Never returns from a launch",
			create: func(ctx context.Context, _ *mutant, _ *claim) (*claim, error) { <-ctx.Done(); return nil, ctx.Err() }},
		{name: "scales-a-stranger", fault: "Also scales a MachineDeployment that is no member",
			create: func(ctx context.Context, m *mutant, c *claim) (*claim, error) {
				manual := &clusterv1.MachineDeployment{}
				manual.Namespace, manual.Name = "default", "manual"
				patch := client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"replicas":1}}`))
				if err := m.machines.Patch(ctx, manual, patch); err != nil {
					return nil, err
				}
				return m.CloudProvider.Create(ctx, c)
			}},
	}
}

// leaking reports the chosen NodeClaims' Machines as gone, and drops every write that would remove them.
func leaking(name, fault string, isChosen func(context.Context, *mutant, *claim) bool) *mutant {
	var chosen sync.Map
	isLeaked := func(o client.Object) bool {
		leaks, _ := chosen.Load(o.GetAnnotations()[fleet.ClaimAnnotation])
		return leaks == true
	}
	return &mutant{name: name, fault: fault,
		delete: func(ctx context.Context, m *mutant, c *claim) error {
			if _, isKnown := chosen.Load(c.Name); !isKnown {
				chosen.LoadOrStore(c.Name, isChosen(ctx, m, c))
			}
			if leaks, _ := chosen.Load(c.Name); leaks == true {
				return cloudprovider.NewNodeClaimNotFoundError(errors.New("it is gone"))
			}
			return m.CloudProvider.Delete(ctx, c)
		},
		management: interceptor.Funcs{
			Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
				if isLeaked(o) {
					return nil
				}
				return c.Patch(ctx, o, p, opts...)
			},
			Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
				if isLeaked(o) {
					return nil
				}
				return c.Delete(ctx, o, opts...)
			},
		}}
}

func deletionMutants() []*mutant {
	isFifth := every(5)
	return []*mutant{
		leaking("never-deletes", "Reports each Machine as gone, and removes none", func(context.Context, *mutant, *claim) bool { return true }),
		leaking("one-in-five-leaks", "Does that for one Machine in five", func(context.Context, *mutant, *claim) bool { return isFifth() }),
		{name: "deletes-the-wrong-machine", fault: "Also deletes another NodeClaim's Machine",
			delete: func(ctx context.Context, m *mutant, c *claim) error {
				var machines clusterv1.MachineList
				if err := m.machines.List(ctx, &machines); err != nil {
					return err
				}
				other, found := lo.Find(machines.Items, func(each clusterv1.Machine) bool {
					return each.DeletionTimestamp.IsZero() && each.Spec.ProviderID != c.Status.ProviderID
				})
				if found {
					_ = m.machines.Delete(ctx, &other)
				}
				return m.CloudProvider.Delete(ctx, c)
			}},
		{name: "deletion-hangs", fault: "Never finishes a deletion",
			delete: func(context.Context, *mutant, *claim) error { return nil }},
		{name: "lists-nothing", fault: "Lists no instance, so Karpenter collects any NodeClaim whose Node is not Ready", listsNothing: true},
	}
}

func catalogueMutants() []*mutant {
	return []*mutant{
		{name: "offers-nothing", fault: "Offers no instance type", offer: func(*instanceType) bool { return false }},
		{name: "offers-no-spot", fault: "Offers no spot capacity", offer: func(t *instanceType) bool {
			return !t.Requirements.Get(karpv1.CapacityTypeLabelKey).Has(karpv1.CapacityTypeSpot)
		}},
		{name: "offers-no-gpu", fault: "Offers no shape that has an extended resource", offer: func(t *instanceType) bool {
			return !lo.SomeBy(lo.Keys(t.Capacity), func(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") })
		}},
		{name: "ignores-the-maximum", fault: "Does not read a MachineDeployment's maximum size",
			management: interceptor.Funcs{
				List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
					err := c.List(ctx, list, opts...)
					if deployments, is := list.(*clusterv1.MachineDeploymentList); is {
						for i := range deployments.Items {
							dropMaximum(&deployments.Items[i])
						}
					}
					return err
				},
				Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
					defer dropMaximum(o)
					return c.Get(ctx, key, o, opts...)
				},
			}},
		{name: "always-drifted", fault: "Reports every node as drifted", isDrifted: func(*claim) bool { return true }},
	}
}

func dropMaximum(o client.Object) {
	annotations := maps.Clone(o.GetAnnotations())
	delete(annotations, clusterv1.AutoscalerMaxSizeAnnotation)
	o.SetAnnotations(annotations)
}

func controllerMutants() []*mutant {
	panics, exits := every(4), every(7)
	return []*mutant{
		{name: "panics-now-and-then", fault: "Panics in one launch of four, and recovers",
			create: reading(func(c *claim) {
				if panics() {
					panic(fmt.Errorf("planted in %s", c.Name))
				}
			})},
		{name: "exits", fault: "Exits in its seventh launch",
			create: reading(func(*claim) {
				if exits() {
					fmt.Fprintln(os.Stderr, "error: planted exit")
					os.Exit(1)
				}
			})},
		{name: "drops-taints", fault: "Puts none of a NodeClaim's own taints on its Node",
			workload: interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
					if node, is := o.(*corev1.Node); is {
						node.Spec.Taints = lo.Filter(node.Spec.Taints, func(t corev1.Taint, _ int) bool {
							return strings.Contains(t.Key, "kubernetes.io/") || strings.HasPrefix(t.Key, "karpenter.sh/")
						})
					}
					return c.Patch(ctx, o, p, opts...)
				}}},
		{name: "nodeclass-never-ready", fault: "Never marks a NodeClass Ready",
			workload: interceptor.Funcs{
				SubResourcePatch: func(ctx context.Context, c client.Client, sub string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
					if _, is := o.(*nodeclass.ClusterAPINodeClass); is {
						return nil
					}
					return c.SubResource(sub).Patch(ctx, o, p, opts...)
				}}},
		{name: "nodeclaim-finalizer-sticks", fault: "Never removes a NodeClaim's finalizer",
			workload: interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
					if _, is := o.(*claim); is && !o.GetDeletionTimestamp().IsZero() && !controllerutil.ContainsFinalizer(o, karpv1.TerminationFinalizer) {
						return nil
					}
					return c.Patch(ctx, o, p, opts...)
				}}},
	}
}
