package nodeclass_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"karpenter-capi-rig/internal/provider/nodeclass"
	"karpenter-capi-rig/internal/provider/providertest"
)

func TestReadyFollowsTheSelectorAndIsWrittenOnce(t *testing.T) {
	for want, selector := range map[metav1.ConditionStatus]*metav1.LabelSelector{
		metav1.ConditionTrue:  nil,
		metav1.ConditionFalse: {MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "size", Operator: metav1.LabelSelectorOpIn}}},
	} {
		class := &nodeclass.ClusterAPINodeClass{
			ObjectMeta: metav1.ObjectMeta{Name: "default"},
			Spec:       nodeclass.Spec{ScalableResourceSelector: selector},
		}
		workload := providertest.Client().WithObjects(class).WithStatusSubresource(class).Build()
		var versions []string
		for range 2 {
			_, err := nodeclass.Readiness{Client: workload}.Reconcile(t.Context(), class)
			require.NoError(t, err)
			require.NoError(t, workload.Get(t.Context(), client.ObjectKeyFromObject(class), class))
			versions = append(versions, class.ResourceVersion)
		}
		require.Equal(t, want, class.StatusConditions().Root().Status)
		require.Equal(t, versions[0], versions[1])
	}
}
