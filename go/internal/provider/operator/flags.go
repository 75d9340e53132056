package operator

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"

	"sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/utils/env"
)

// Options are Karpenter core's flags and the provider's own.
type Options struct {
	Core                 options.Options
	ManagementKubeconfig string
	Namespace            string
	BindAddress          string
	Hooks                Hooks
}

// ParseFlags reads the arguments. As in core, each flag falls back on an environment variable.
func ParseFlags(args []string) (*Options, error) {
	o := &Options{Hooks: noHooks{}}
	fs := &options.FlagSet{FlagSet: flag.NewFlagSet("reference-provider", flag.ContinueOnError)}
	o.Core.AddFlags(fs)
	fs.StringVar(&o.ManagementKubeconfig, "cluster-api-kubeconfig", env.WithDefaultString("CLUSTER_API_KUBECONFIG", ""),
		"Kubeconfig of the management cluster. Without it, the workload cluster is taken to manage itself.")
	fs.StringVar(&o.Namespace, "cluster-api-namespace", env.WithDefaultString("CLUSTER_API_NAMESPACE", "default"),
		"Namespace of the MachineDeployments in the management cluster.")
	fs.StringVar(&o.BindAddress, "bind-address", env.WithDefaultString("BIND_ADDRESS", "127.0.0.1"),
		"IP address of the health and metrics listeners, which have no authentication.")
	if err := o.Core.Parse(fs, args...); err != nil {
		return nil, err
	}
	switch {
	case fs.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", fs.Arg(0))
	case net.ParseIP(o.BindAddress) == nil:
		return nil, fmt.Errorf("--bind-address %q is not an IP address", o.BindAddress)
	case o.Namespace == "":
		return nil, errors.New("--cluster-api-namespace is empty")
	}
	return o, nil
}

func (o *Options) into(ctx context.Context) context.Context { return o.Core.ToContext(ctx) }

func (o *Options) listenOn(port int) string {
	return net.JoinHostPort(o.BindAddress, fmt.Sprint(port))
}
