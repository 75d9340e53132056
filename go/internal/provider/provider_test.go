package provider

import (
	"context"
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/nodeclass"
	"karpenter-capi-rig/internal/provider/providertest"
)

// instantMachines launches at once from the first candidate that is not full, and keeps nothing.
type instantMachines struct {
	Machines
	full []string
}

func (m instantMachines) HasRoom(_ context.Context, s catalogue.Shape) (bool, error) {
	return !slices.Contains(m.full, s.Deployment), nil
}

func (m instantMachines) Launch(_ context.Context, _ *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	shape, found := lo.Find(candidates, func(s catalogue.Shape) bool { return !slices.Contains(m.full, s.Deployment) })
	if !found {
		return nil, fleet.ErrNoRoom
	}
	return &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{clusterv1.MachineDeploymentNameLabel: shape.Deployment}},
		Spec:       clusterv1.MachineSpec{ProviderID: "kubemark://" + shape.Deployment},
	}, nil
}

func (instantMachines) Terminate(context.Context, *karpv1.NodeClaim) (bool, error) { return true, nil }

func (instantMachines) WithProviderID(context.Context, string) (*clusterv1.Machine, error) {
	return nil, nil
}

// freeOverlay makes one instance type cost nothing.
type freeOverlay string

func (name freeOverlay) ApplyAll(_ string, types []*cloudprovider.InstanceType) ([]*cloudprovider.InstanceType, error) {
	for _, t := range types {
		if t.Name == string(name) {
			t.Offerings[0].ApplyPriceOverlay("0")
		}
	}
	return types, nil
}

func newProvider(spec nodeclass.Spec, conditions ...func(*nodeclass.ClusterAPINodeClass)) *Provider {
	class := &nodeclass.ClusterAPINodeClass{ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: spec}
	for _, set := range conditions {
		set(class)
	}
	large := providertest.Deployment("large", map[string]string{catalogue.PriceAnnotation: "4", catalogue.CPUAnnotation: "16"})
	large.Labels["size"] = "large"
	server := providertest.Client().WithObjects(class, large,
		providertest.Deployment("small", map[string]string{catalogue.PriceAnnotation: "3"}),
		providertest.Deployment("spot", map[string]string{catalogue.PriceAnnotation: "2", catalogue.LabelsAnnotation: providertest.Labels("spot", "spot")}),
		providertest.Deployment("tainted", map[string]string{catalogue.PriceAnnotation: "1", catalogue.TaintsAnnotation: "gpu:NoSchedule"}),
	).Build()
	return &Provider{Workload: fleet.Cluster{Client: server, Live: server}, Catalogue: catalogue.New(server), Machines: instantMachines{}}
}

func TestCreateTakesTheCheapestShapeThatFits(t *testing.T) {
	for _, c := range []struct {
		name, want string
		arrange    func(*Provider, *karpv1.NodeClaim)
	}{
		{"no constraint", "spot", func(*Provider, *karpv1.NodeClaim) {}},
		{"a requirement", "small", func(_ *Provider, c *karpv1.NodeClaim) {
			c.Spec.Requirements = []karpv1.NodeSelectorRequirementWithMinValues{{Key: karpv1.CapacityTypeLabelKey, Operator: "In", Values: []string{"on-demand"}}}
		}},
		{"a label", "large", func(_ *Provider, c *karpv1.NodeClaim) {
			c.Labels = map[string]string{corev1.LabelInstanceTypeStable: "large", "team": "a"}
		}},
		{"a request", "large", func(_ *Provider, c *karpv1.NodeClaim) {
			c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5")}
		}},
		{"a declared taint", "tainted", func(_ *Provider, c *karpv1.NodeClaim) {
			c.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
		}},
		{"a full shape", "small", func(p *Provider, _ *karpv1.NodeClaim) { p.Machines = instantMachines{full: []string{"spot"}} }},
		{"an overlay", "large", func(p *Provider, c *karpv1.NodeClaim) {
			p.Overlays, c.Labels = freeOverlay("large"), map[string]string{karpv1.NodePoolLabelKey: "pool"}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, claim := newProvider(nodeclass.Spec{}), providertest.Claim("claim")
			c.arrange(p, claim)
			launched, err := p.Create(t.Context(), claim)
			require.NoError(t, err)
			require.Equal(t, c.want, launched.Labels[corev1.LabelInstanceTypeStable])
			require.Equal(t, "kubemark://"+c.want, launched.Status.ProviderID)
			require.EqualValues(t, 110, launched.Status.Allocatable.Pods().Value())
		})
	}
}

func TestFailuresAreOfTheKindsThatCoreActsOn(t *testing.T) {
	p, claim := newProvider(nodeclass.Spec{}), providertest.Claim("claim")
	claim.Labels = map[string]string{corev1.LabelTopologyRegion: "nowhere"}
	_, err := p.Create(t.Context(), claim)
	require.True(t, cloudprovider.IsInsufficientCapacityError(err), "nothing fits: %v", err)

	claim.Spec.NodeClassRef.Name = "missing"
	_, err = p.Create(t.Context(), claim)
	require.True(t, cloudprovider.IsNodeClassNotReadyError(err), "missing class: %v", err)

	unready := newProvider(nodeclass.Spec{}, func(c *nodeclass.ClusterAPINodeClass) { c.StatusConditions().SetFalse("Ready", "Test", "") })
	_, err = unready.Create(t.Context(), providertest.Claim("claim"))
	require.True(t, cloudprovider.IsNodeClassNotReadyError(err), "unready class: %v", err)

	_, err = p.Get(t.Context(), "other:///1")
	require.True(t, cloudprovider.IsNodeClaimNotFoundError(err), "foreign ID: %v", err)
	require.True(t, cloudprovider.IsNodeClaimNotFoundError(p.Delete(t.Context(), claim)))
}

func TestInstanceTypesFollowTheSelectorAndShowFullShapesAsUnavailable(t *testing.T) {
	pool := &karpv1.NodePool{}
	pool.Spec.Template.Spec.NodeClassRef = providertest.Claim("").Spec.NodeClassRef
	availability := func(p *Provider) map[string]bool {
		types, err := p.GetInstanceTypes(t.Context(), pool)
		require.NoError(t, err)
		return lo.SliceToMap(types, func(t *cloudprovider.InstanceType) (string, bool) { return t.Name, t.Offerings[0].Available })
	}

	all := newProvider(nodeclass.Spec{})
	all.Machines = instantMachines{full: []string{"spot"}}
	require.Equal(t, map[string]bool{"large": true, "small": true, "spot": false}, availability(all))

	narrowed := newProvider(nodeclass.Spec{ScalableResourceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"size": "large"}}})
	require.Equal(t, map[string]bool{"large": true}, availability(narrowed))
}

type failingMachines struct{ Machines }

func (failingMachines) Launch(context.Context, *karpv1.NodeClaim, []catalogue.Shape) (*clusterv1.Machine, error) {
	return nil, fleet.ErrMachineFailed
}

func TestAFailedMachineIsInsufficientCapacity(t *testing.T) {
	p := newProvider(nodeclass.Spec{})
	p.Machines = failingMachines{}
	_, err := p.Create(t.Context(), providertest.Claim("claim"))
	require.True(t, cloudprovider.IsInsufficientCapacityError(err), "%v", err)
}
