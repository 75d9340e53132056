package operator

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/utils/env"
)

// Options are Karpenter core's flags and the provider's own.
type Options struct {
	Core                 options.Options
	ManagementKubeconfig string
	ManagementAccess     rest.Config // Takes the place of a kubeconfig, if it has a host.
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
	fs.StringVar(&o.ManagementAccess.Host, "cluster-api-url", env.WithDefaultString("CLUSTER_API_URL", ""),
		"URL of the management cluster, in place of a kubeconfig.")
	// Read after parsing, as the usage text would show a default.
	token := fs.String("cluster-api-token", "", "Bearer token for that URL. The default is $CLUSTER_API_TOKEN.")
	authority := fs.String("cluster-api-certificate-authority-data",
		env.WithDefaultString("CLUSTER_API_CERTIFICATE_AUTHORITY_DATA", ""), "CA certificate for that URL, as PEM.")
	fs.StringVar(&o.Namespace, "cluster-api-namespace", env.WithDefaultString("CLUSTER_API_NAMESPACE", "default"),
		"Namespace of the MachineDeployments in the management cluster.")
	fs.StringVar(&o.BindAddress, "bind-address", env.WithDefaultString("BIND_ADDRESS", "127.0.0.1"),
		"IP address of the health and metrics listeners, which have no authentication.")
	if err := o.Core.Parse(fs, args...); err != nil {
		return nil, err
	}
	o.ManagementAccess.BearerToken = cmp.Or(*token, os.Getenv("CLUSTER_API_TOKEN"))
	o.ManagementAccess.CAData = []byte(*authority)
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
