package machines

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubeletapis "k8s.io/kubelet/pkg/apis"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"karpenter-capi-rig/internal/kubemark/api"
)

// These annotations let a provider register a Node with its NodeClaim's labels, as user data does in a cloud.
const (
	// awaitAnnotation, set to "true" on a Machine, holds back its Pod until it has nodeLabelsAnnotation.
	awaitAnnotation = "rig.karpenter.sh/await-node-labels"
	// nodeLabelsAnnotation is a JSON object of labels.
	nodeLabelsAnnotation = "rig.karpenter.sh/node-labels"
)

func awaitsNodeLabels(machine *clusterv1.Machine) bool {
	return machine.Annotations[awaitAnnotation] == "true" && !metav1.HasAnnotation(machine.ObjectMeta, nodeLabelsAnnotation)
}

// nodeLabels returns the labels to register with. The KubemarkMachine's own labels take precedence.
func nodeLabels(infra *api.KubemarkMachine, machine *clusterv1.Machine) (map[string]string, error) {
	var claimed map[string]string
	if machine.Annotations[awaitAnnotation] == "true" {
		err := json.Unmarshal([]byte(machine.Annotations[nodeLabelsAnnotation]), &claimed)
		if err == nil {
			err = metavalidation.ValidateLabels(claimed, field.NewPath("labels")).ToAggregate()
		}
		if err != nil {
			return nil, fmt.Errorf("annotation %s of Machine %s: %w", nodeLabelsAnnotation, machine.Name, err)
		}
	}
	labels := map[string]string{}
	for key, value := range claimed {
		if mayRegisterWith(key) {
			labels[key] = value
		}
	}
	maps.Copy(labels, infra.Spec.Options.NodeLabels)
	return labels, nil
}

func mayRegisterWith(key string) bool {
	// Karpenter sets these itself, once the Node is registered and initialized.
	if key == "karpenter.sh/registered" || key == "karpenter.sh/initialized" {
		return false
	}
	// NodeRestriction refuses a Node with other labels of the Kubernetes domains.
	domain, _, qualified := strings.Cut(key, "/")
	reserved := qualified && (strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io"))
	return !reserved || kubeletapis.IsKubeletLabel(key)
}
