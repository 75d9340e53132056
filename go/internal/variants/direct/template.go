package direct

import (
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/variants/ledger"
)

// completeAnnotation says that the objects to which a Machine refers exist. Writing it also wakes Cluster API,
// which would otherwise look for them again only after 30 seconds.
const completeAnnotation = "rig.karpenter.sh/complete"

type reference = clusterv1.ContractVersionedObjectReference

// machineName depends on nothing but the claim, so that the API server refuses a second Machine.
func machineName(claim *karpv1.NodeClaim) string { return "karpenter-" + string(claim.UID) }

func isComplete(m *clusterv1.Machine) bool {
	return metav1.HasAnnotation(m.ObjectMeta, completeAnnotation)
}

// machineFrom leaves out the template's hash, without which no MachineSet adopts the Machine.
func machineFrom(md *clusterv1.MachineDeployment, claim *karpv1.NodeClaim) *clusterv1.Machine {
	template := md.Spec.Template.DeepCopy()
	machine := &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Name: machineName(claim), Namespace: md.Namespace,
			Labels:      lo.Assign(template.Labels, ledger.InDeployment(md.Name)),
			Annotations: template.Annotations,
		},
		Spec: template.Spec,
	}
	for _, ref := range references(&machine.Spec) {
		ref.Kind, ref.Name = strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix), machine.Name
	}
	ledger.Bind(machine, claim)
	return machine
}

func references(spec *clusterv1.MachineSpec) []*reference {
	if spec.Bootstrap.ConfigRef.IsDefined() {
		return []*reference{&spec.InfrastructureRef, &spec.Bootstrap.ConfigRef}
	}
	return []*reference{&spec.InfrastructureRef}
}

// complete creates the objects to which a Machine refers. They come after it and belong to it, so that a crash
// leaves nothing that its deletion would miss.
func (d *machines) complete(ctx context.Context, machine *clusterv1.Machine) error {
	md := &clusterv1.MachineDeployment{}
	if err := d.Management.Live.Get(ctx, d.key(ledger.DeploymentOf(machine)), md); err != nil {
		return err
	}
	for _, ref := range references(&md.Spec.Template.Spec) {
		if err := d.instantiate(ctx, ref, md.Spec.Template.ObjectMeta, machine); err != nil {
			return fmt.Errorf("copying %s %s: %w", ref.Kind, ref.Name, err)
		}
	}
	return ledger.Annotate(ctx, d.Management, machine, map[string]string{completeAnnotation: ""})
}

func (d *machines) instantiate(ctx context.Context, ref *reference, shared clusterv1.ObjectMeta, owner *clusterv1.Machine) error {
	mapping, err := d.Management.RESTMapper().RESTMapping(ref.GroupKind())
	if err != nil {
		return err
	}
	template := &unstructured.Unstructured{}
	template.SetGroupVersionKind(mapping.GroupVersionKind)
	if err := d.Management.Live.Get(ctx, d.key(ref.Name), template); err != nil {
		return err
	}
	content, _, err := unstructured.NestedMap(template.Object, "spec", "template")
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: content}
	object.SetAPIVersion(template.GetAPIVersion())
	object.SetKind(strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix))
	object.SetName(owner.Name)
	object.SetNamespace(owner.Namespace)
	object.SetLabels(lo.Assign(object.GetLabels(), shared.Labels, ledger.InDeployment(ledger.DeploymentOf(owner))))
	object.SetAnnotations(lo.Assign(object.GetAnnotations(), shared.Annotations))
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, clusterv1.GroupVersion.WithKind("Machine"))})
	if err := d.Management.Create(ctx, object); !apierrors.IsAlreadyExists(err) {
		return err
	}
	if err := d.Management.Live.Get(ctx, d.key(owner.Name), object); err != nil || metav1.IsControlledBy(object, owner) {
		return err
	}
	return fmt.Errorf("the %s of an earlier Machine %s is still there", object.GetKind(), owner.Name)
}
