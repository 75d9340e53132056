package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/klog/v2"
	utilflag "k8s.io/kubernetes/pkg/util/flag"

	"karpenter-capi-rig/internal/hollow"
)

type options struct {
	node          hollow.Node
	exitWithStdin bool
}

// parseFlags accepts the command line that a Kubemark controller writes for the stock kubemark.
func parseFlags(args []string) (options, error) {
	var opts options
	labels, resources, reserved := cliflag.ConfigurationMap{}, cliflag.ConfigurationMap{}, cliflag.ConfigurationMap{}

	flags := pflag.NewFlagSet("hollow-kubelet", pflag.ContinueOnError)
	flags.StringVar(&opts.node.Name, "name", "", "name of the Node (required)")
	flags.StringVar(&opts.node.Kubeconfig, "kubeconfig", "/kubeconfig/kubeconfig", "kubeconfig of the cluster to join")
	flags.StringVar(&opts.node.RootDir, "root-dir", "", "the only folder written to (default: a temporary one)")
	flags.StringVar(&opts.node.ProviderID, "provider-id", "", "provider ID of the Node (default: kubemark://NAME)")
	flags.Var(&labels, "node-labels", "labels of the Node, as key=value,...")
	flags.Var(utilflag.RegisterWithTaintsVar{Value: &opts.node.Taints}, "register-with-taints", "taints of the Node, as key=value:effect,...")
	flags.Var(&resources, "extended-resources", "capacity of the Node, as name=quantity,...")
	flags.Var(&reserved, "kube-reserved", "the part of that capacity that is not allocatable, as name=quantity,...")
	flags.IntVar(&opts.node.MaxPods, "max-pods", 110, "number of pods that fit on the Node")
	flags.BoolVar(&opts.exitWithStdin, "exit-with-stdin", false, "exit when standard input closes, so as not to outlive a parent that holds it open")
	morph := flags.String("morph", "kubelet", "must be kubelet")
	flags.Bool("use-host-image-service", false, "ignored: every image is faked")

	logFlags := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(logFlags)
	flags.AddGoFlag(logFlags.Lookup("v"))

	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	for _, arg := range flags.Args() {
		// Upstream's controller passes an empty string for each option that is unset.
		if arg != "" {
			return opts, fmt.Errorf("unexpected argument %q", arg)
		}
	}
	switch {
	case *morph != "kubelet":
		return opts, fmt.Errorf("--morph=%s is not supported: only kubelet is", *morph)
	case opts.node.Name == "":
		return opts, errors.New("--name is required")
	case opts.node.MaxPods < 1:
		return opts, fmt.Errorf("--max-pods must be at least 1, not %d", opts.node.MaxPods)
	}

	var capacityErr, reservedErr error
	opts.node.Labels = labels
	opts.node.Capacity, capacityErr = parseResources("--extended-resources", resources)
	opts.node.Reserved, reservedErr = parseResources("--kube-reserved", reserved)
	return opts, errors.Join(capacityErr, reservedErr)
}

func parseResources(flagName string, resources map[string]string) (corev1.ResourceList, error) {
	parsed := corev1.ResourceList{}
	for name, text := range resources {
		quantity, err := resource.ParseQuantity(text)
		if err != nil || quantity.Sign() < 0 {
			return nil, fmt.Errorf("%s: %s=%s is not a quantity of zero or more", flagName, name, text)
		}
		parsed[corev1.ResourceName(name)] = quantity
	}
	return parsed, nil
}
