package catalogue

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

const (
	// MemberLabel opts a MachineDeployment in. On a Machine it means "claimed".
	MemberLabel = "node.cluster.x-k8s.io/karpenter-member"

	capacityPrefix     = "capacity.cluster-autoscaler.kubernetes.io/"
	CPUAnnotation      = capacityPrefix + "cpu"
	MemoryAnnotation   = capacityPrefix + "memory"
	MaxPodsAnnotation  = capacityPrefix + "maxPods"
	DiskAnnotation     = capacityPrefix + "ephemeral-disk"
	GPUTypeAnnotation  = capacityPrefix + "gpu-type"
	GPUCountAnnotation = capacityPrefix + "gpu-count"
	LabelsAnnotation   = capacityPrefix + "labels"
	TaintsAnnotation   = capacityPrefix + "taints"
	PriceAnnotation    = "cluster.x-k8s.io/machine-current-price"

	// Unlimited is the MaxSize of a MachineDeployment that states none.
	Unlimited = math.MaxInt32

	// The kubelet's default, which Cluster Autoscaler also assumes.
	defaultMaxPods = "110"
)

// Shape is the kind of machine that one MachineDeployment makes.
type Shape struct {
	Deployment       string
	DeploymentUID    types.UID
	Capacity         corev1.ResourceList
	Labels           map[string]string
	Taints           []corev1.Taint
	Price            float64
	MinSize, MaxSize int
	// Paused is about the MachineDeployment alone. A paused Cluster stops every shape, so launches wait for it.
	Paused bool
}

// IsMember tells whether the provider may offer and scale the MachineDeployment.
func IsMember(md *clusterv1.MachineDeployment) bool {
	_, member := md.Labels[MemberLabel]
	return member && md.DeletionTimestamp.IsZero()
}

// Parse reads a shape from a MachineDeployment's annotations and template. The annotations take precedence,
// and the error names each bad one.
func Parse(md *clusterv1.MachineDeployment) (Shape, error) {
	shape := Shape{
		Deployment:    md.Name,
		DeploymentUID: md.UID,
		Capacity:      corev1.ResourceList{corev1.ResourcePods: resource.MustParse(defaultMaxPods)},
		Labels:        lo.Assign(defaultLabels(md), templateLabels(md)),
		MaxSize:       Unlimited,
		Paused:        metav1.HasAnnotation(md.ObjectMeta, clusterv1.PausedAnnotation) || lo.FromPtr(md.Spec.Paused),
	}
	const required, optional = true, false
	var errs []error
	read := func(key string, isRequired bool, parse func(string) error) {
		if text := strings.TrimSpace(md.Annotations[key]); text != "" {
			if err := parse(text); err != nil {
				errs = append(errs, fmt.Errorf("annotation %s=%q: %w", key, text, err))
			}
		} else if isRequired {
			errs = append(errs, fmt.Errorf("annotation %s is missing", key))
		}
	}
	read(CPUAnnotation, required, shape.quantityParser(corev1.ResourceCPU))
	read(MemoryAnnotation, required, shape.quantityParser(corev1.ResourceMemory))
	read(MaxPodsAnnotation, optional, shape.quantityParser(corev1.ResourcePods))
	read(DiskAnnotation, optional, shape.quantityParser(corev1.ResourceEphemeralStorage))
	if gpu := strings.TrimSpace(md.Annotations[GPUTypeAnnotation]); gpu != "" {
		read(GPUCountAnnotation, required, shape.quantityParser(corev1.ResourceName(gpu)))
	}
	read(LabelsAnnotation, optional, shape.parseLabels)
	read(TaintsAnnotation, optional, shape.parseTaints)
	shape.Taints = lo.UniqBy(append(shape.Taints, templateTaints(md)...), func(t corev1.Taint) string { return t.Key + ":" + string(t.Effect) })
	read(PriceAnnotation, optional, shape.parsePrice)
	read(clusterv1.AutoscalerMinSizeAnnotation, optional, sizeParser(&shape.MinSize))
	read(clusterv1.AutoscalerMaxSizeAnnotation, optional, sizeParser(&shape.MaxSize))
	if shape.MinSize > shape.MaxSize {
		errs = append(errs, fmt.Errorf("min-size %d is above max-size %d", shape.MinSize, shape.MaxSize))
	}
	return shape, errors.Join(errs...)
}

func (s *Shape) quantityParser(name corev1.ResourceName) func(string) error {
	return func(text string) error {
		quantity, err := resource.ParseQuantity(text)
		if err != nil || quantity.Sign() < 0 {
			return errors.New("want a quantity that is not negative")
		}
		s.Capacity[name] = quantity
		return nil
	}
}

func sizeParser(into *int) func(string) error {
	return func(text string) error {
		size, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return errors.New("want a whole number that is not negative")
		}
		*into = int(size)
		return nil
	}
}

func (s *Shape) parsePrice(text string) (err error) {
	s.Price, err = strconv.ParseFloat(text, 64)
	if err != nil || s.Price < 0 || math.IsNaN(s.Price) || math.IsInf(s.Price, 0) {
		return errors.New("want a number that is not negative")
	}
	return nil
}

func (s *Shape) parseTaints(text string) error {
	effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	for item := range strings.SplitSeq(text, ",") {
		pair, effect, _ := strings.Cut(strings.TrimSpace(item), ":")
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || !slices.Contains(effects, corev1.TaintEffect(effect)) {
			return fmt.Errorf("taint %q is not key[=value]:effect", item)
		}
		s.Taints = append(s.Taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	return nil
}
