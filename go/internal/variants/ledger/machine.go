package ledger

import (
	"context"
	"encoding/json"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
)

const claimUIDAnnotation = "rig.karpenter.sh/nodeclaim-uid"

// SkipDrain is for a Machine whose Node Karpenter has drained, by its own rules on when to stop waiting.
var SkipDrain = map[string]string{
	clusterv1.ExcludeNodeDrainingAnnotation:            "",
	clusterv1.ExcludeWaitForNodeVolumeDetachAnnotation: "",
}

func ClaimUID(m client.Object) types.UID { return types.UID(m.GetAnnotations()[claimUIDAnnotation]) }

func IsClaimed(m *clusterv1.Machine) bool { return ClaimUID(m) != "" }

func IsDeleted(m *clusterv1.Machine) bool { return !m.DeletionTimestamp.IsZero() }

func DeploymentOf(m *clusterv1.Machine) string {
	return m.Labels[clusterv1.MachineDeploymentNameLabel]
}

func InDeployment(name string) client.MatchingLabels {
	return client.MatchingLabels{clusterv1.MachineDeploymentNameLabel: name}
}

// Bind records on the Machine that it is the claim's. It sends nothing to the API server.
func Bind(m *clusterv1.Machine, claim *karpv1.NodeClaim) {
	m.Labels = lo.Assign(m.Labels, map[string]string{catalogue.MemberLabel: ""})
	m.Annotations = lo.Assign(m.Annotations, map[string]string{
		fleet.ClaimAnnotation:      claim.Name,
		claimUIDAnnotation:         string(claim.UID),
		fleet.NodeLabelsAnnotation: string(lo.Must(json.Marshal(lo.Assign(claim.Labels)))),
	})
}

// Annotate adds annotations, unless the Machine has them. It fails on a later Machine of the same name.
func Annotate(ctx context.Context, c client.Writer, m *clusterv1.Machine, annotations map[string]string) error {
	if lo.Every(lo.Entries(m.Annotations), lo.Entries(annotations)) {
		return nil
	}
	patch := lo.Must(json.Marshal(map[string]any{"metadata": map[string]any{"uid": m.UID, "annotations": annotations}}))
	return client.IgnoreNotFound(c.Patch(ctx, m.DeepCopy(), client.RawPatch(types.MergePatchType, patch)))
}

// Delete spares a later Machine of the same name.
func Delete(ctx context.Context, c client.Writer, m *clusterv1.Machine) error {
	return client.IgnoreNotFound(c.Delete(ctx, m.DeepCopy(), client.Preconditions{UID: &m.UID}))
}

func Filter(machines []*clusterv1.Machine, keep func(*clusterv1.Machine) bool) []*clusterv1.Machine {
	return lo.Filter(machines, func(m *clusterv1.Machine, _ int) bool { return keep(m) })
}

func hasFailed(m *clusterv1.Machine) bool {
	old := lo.FromPtr(lo.FromPtr(m.Status.Deprecated).V1Beta1)
	return old.FailureReason != nil || old.FailureMessage != nil
}
