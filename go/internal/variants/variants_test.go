package variants

import (
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/providertest"
	"karpenter-capi-rig/internal/variants/ledger"
)

func TestOwnPricesFollowSizeAndIgnoreTheAnnotation(t *testing.T) {
	c := providertest.Client().WithObjects(
		providertest.Deployment("large", map[string]string{catalogue.CPUAnnotation: "8", catalogue.PriceAnnotation: "0.01"}),
		providertest.Deployment("small", map[string]string{catalogue.PriceAnnotation: "malformed"}),
	).Build()
	management := ownPrices{}.Management(fleet.Cluster{Client: c, Live: c})

	shapes, err := catalogue.New(management.Client).Shapes(t.Context(), labels.Everything())
	require.NoError(t, err)
	require.Len(t, shapes, 2)
	require.InDelta(t, 0.304, shapes[0].Price, 1e-9)
	require.InDelta(t, 0.184, shapes[1].Price, 1e-9)
}

func TestOnlyAMachineWithANodeClaimIsRemovedBeforeTheSweep(t *testing.T) {
	living := providertest.Claim("living")
	machines := map[string]*clusterv1.Machine{}
	for _, name := range []string{"claimed", "orphan", "spare"} {
		machines[name] = &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: providertest.Namespace}}
	}
	ledger.Bind(machines["claimed"], living)
	ledger.Bind(machines["orphan"], providertest.Claim("gone"))
	c := providertest.Client().WithObjects(living, machines["claimed"], machines["orphan"], machines["spare"]).Build()
	s := &sweeper{Client: c, workload: c}
	beginRemoval := func(name string) error {
		m := machines[name]
		require.NoError(t, c.Get(t.Context(), client.ObjectKeyFromObject(m), m))
		held := m.DeepCopy()
		held.Finalizers = []string{"example.com/hold"}
		return s.Patch(t.Context(), held, client.MergeFrom(m))
	}

	require.NoError(t, beginRemoval("claimed"))
	for _, name := range []string{"orphan", "spare"} {
		require.True(t, apierrors.IsNotFound(beginRemoval(name)), name)
		require.NoError(t, s.sweep(t.Context()))
		require.NoError(t, beginRemoval(name))
	}
}
