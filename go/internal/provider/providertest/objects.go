// Package providertest builds the objects that the provider's tests share.
package providertest

import (
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/nodeclass"
)

const Namespace = "default"

func init() {
	if err := clusterv1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

// Client starts a fake client that does not track managed fields, which is most of its cost.
func Client() *fake.ClientBuilder {
	decoder := scheme.Codecs.UniversalDecoder()
	return fake.NewClientBuilder().WithObjectTracker(clienttesting.NewObjectTracker(scheme.Scheme, decoder))
}

// Deployment is a well-formed member at zero replicas, with the given annotations laid over it.
func Deployment(name string, annotations map[string]string) *clusterv1.MachineDeployment {
	md := &clusterv1.MachineDeployment{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: Namespace, UID: types.UID("uid-" + name),
			Labels: map[string]string{catalogue.MemberLabel: ""},
			Annotations: map[string]string{
				catalogue.CPUAnnotation:     "4",
				catalogue.MemoryAnnotation:  "16Gi",
				catalogue.MaxPodsAnnotation: "110",
				catalogue.LabelsAnnotation:  Labels(name, karpv1.CapacityTypeOnDemand),
				catalogue.TaintsAnnotation:  "karpenter.sh/unregistered:NoExecute",
			},
		},
		Spec: clusterv1.MachineDeploymentSpec{Replicas: new(int32(0))},
	}
	maps.Copy(md.Annotations, annotations)
	return md
}

// Labels is a complete value for the labels annotation.
func Labels(instanceType, capacityType string) string {
	return fmt.Sprintf("node.kubernetes.io/instance-type=%s,karpenter.sh/capacity-type=%s,"+
		"topology.kubernetes.io/zone=a,kubernetes.io/os=linux,kubernetes.io/arch=amd64", instanceType, capacityType)
}

// Claim is a NodeClaim of the NodeClass "default" that any shape satisfies.
func Claim(name string) *karpv1.NodeClaim {
	return &karpv1.NodeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID("uid-" + name)},
		Spec: karpv1.NodeClaimSpec{NodeClassRef: &karpv1.NodeClassReference{
			Group: nodeclass.GroupVersion.Group, Kind: "ClusterAPINodeClass", Name: "default",
		}},
	}
}
