package direct

import (
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/provider/providertest"
	"karpenter-capi-rig/internal/variants/ledger"
)

var (
	infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1"}
	claim          = providertest.Claim("first")
)

// withRoomForOne holds the NodeClaim `claim`, and a shape whose maximum is one.
func withRoomForOne() (*machines, []catalogue.Shape) {
	md := providertest.Deployment("md", map[string]string{clusterv1.AutoscalerMaxSizeAnnotation: "1"})
	md.Spec.Template.Annotations = map[string]string{"from": "template"}
	md.Spec.Template.Spec.InfrastructureRef = reference{APIGroup: infrastructure.Group, Kind: "ToyMachineTemplate", Name: "toy"}
	template := &unstructured.Unstructured{Object: map[string]any{
		"metadata": map[string]any{"name": "toy", "namespace": md.Namespace},
		"spec":     map[string]any{"template": map[string]any{"spec": map[string]any{"size": "large"}}},
	}}
	template.SetGroupVersionKind(infrastructure.WithKind("ToyMachineTemplate"))
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{infrastructure})
	mapper.Add(template.GroupVersionKind(), meta.RESTScopeNamespace)
	c := providertest.Client().WithRESTMapper(mapper).WithObjects(md, template, claim.DeepCopy()).
		WithIndex(&clusterv1.Machine{}, ledger.ClaimIndex, ledger.IndexByClaim).Build()
	both := fleet.Cluster{Client: c, Live: c}
	d := newMachines(operator.Wiring{Management: both, Workload: both, Namespace: md.Namespace})
	return d, []catalogue.Shape{lo.Must(catalogue.Parse(md))}
}

func TestARepeatedLaunchMakesOneMachineFromTheTemplate(t *testing.T) {
	d, shapes := withRoomForOne()
	for range 2 {
		require.NoError(t, d.provide(t.Context(), claim, shapes))
	}
	all := lo.Must(d.Machines(t.Context(), d.Management, ledger.InDeployment("md")))
	require.Len(t, all, 1)
	require.Equal(t, "template", all[0].Annotations["from"])

	infra := &unstructured.Unstructured{}
	infra.SetGroupVersionKind(infrastructure.WithKind(all[0].Spec.InfrastructureRef.Kind))
	require.NoError(t, d.Management.Get(t.Context(), d.key(all[0].Name), infra))
	require.Equal(t, map[string]any{"size": "large"}, infra.Object["spec"])
	require.Equal(t, "template", infra.GetAnnotations()["from"])

	require.ErrorIs(t, d.provide(t.Context(), providertest.Claim("second"), shapes), fleet.ErrNoRoom)
}

func TestAFailedMachineMeansNoRoom(t *testing.T) {
	d, shapes := withRoomForOne()
	machine := machineFrom(providertest.Deployment("md", nil), claim)
	machine.Status.Deprecated = &clusterv1.MachineDeprecatedStatus{V1Beta1: &clusterv1.MachineV1Beta1DeprecatedStatus{FailureMessage: new("sold out")}}
	require.NoError(t, d.Management.Create(t.Context(), machine))

	_, err := d.Launch(t.Context(), claim, shapes)
	require.ErrorIs(t, err, fleet.ErrNoRoom)
}

func TestAMachineIsCollectedOnlyOnceItsNodeClaimIsGone(t *testing.T) {
	d, shapes := withRoomForOne()
	require.NoError(t, d.provide(t.Context(), claim, shapes))
	require.NoError(t, d.CollectOrphans(t.Context()))
	require.Len(t, lo.Must(d.Machines(t.Context(), d.Management)), 1)

	require.NoError(t, d.Workload.Delete(t.Context(), claim.DeepCopy()))
	require.NoError(t, d.CollectOrphans(t.Context()))
	require.Empty(t, lo.Must(d.Machines(t.Context(), d.Management)))
}
