package marking

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/providertest"
	"karpenter-capi-rig/internal/variants/ledger"
)

func TestASpareThatSomebodyElseMarkedIsRemovedAndNotBound(t *testing.T) {
	md := providertest.Deployment("md", nil)
	md.Spec.Replicas = new(int32(1))
	spare := &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{
		Name: "spare", Namespace: md.Namespace, Labels: ledger.InDeployment(md.Name),
		Annotations: map[string]string{clusterv1.DeleteMachineAnnotation: ""},
	}}
	c := providertest.Client().WithObjects(md, spare).Build()
	k := &machines{launches: []launch{{providertest.Claim("new"), md.Name}}}
	k.Management, k.Namespace = fleet.Cluster{Client: c, Live: c}, md.Namespace

	v, err := k.look(t.Context(), c, md.Name)

	require.NoError(t, err)
	require.Equal(t, plan{replicas: new(0)}, changes(v))
}
