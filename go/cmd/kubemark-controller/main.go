// Command kubemark-controller gives Cluster API machines that are hollow kubelets.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"karpenter-capi-rig/internal/kubemark/host"
	"karpenter-capi-rig/internal/kubemark/machines"
	"karpenter-capi-rig/internal/kubemark/pools"
)

const usage = `usage: kubemark-controller machines|host [flags]

  machines  makes a hollow Pod for each KubemarkMachine, and fills each KubemarkMachinePool
  host      runs each hollow Pod as a child process

KUBECONFIG selects the management cluster. Add --help to a command for its flags.`

func main() {
	log.SetLogger(klog.Background())
	command, err := parseCommand(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		exit(2, err)
	}
	if err := command(signals.SetupSignalHandler()); err != nil {
		exit(1, err)
	}
}

func parseCommand(args []string) (func(context.Context) error, error) {
	if len(args) == 0 {
		return nil, errors.New(usage)
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	healthAddr := flags.String("health-addr", "", "address on which to serve /readyz (default: none)")

	switch args[0] {
	case "machines":
		image := flags.String("kubemark-image", "hollow-kubelet", "image of the hollow Pods; its tag is the Machine's version")
		return func(ctx context.Context) error { return runMachines(ctx, *healthAddr, *image) }, parseFlags(flags, args[1:])
	case "host":
		var opts host.Options
		flags.StringVar(&opts.HollowKubelet, "hollow-kubelet", "", "path of the hollow-kubelet program (required)")
		flags.StringVar(&opts.WorkDir, "work-dir", "", "folder for the kubelets' own folders (required)")
		flags.StringVar(&opts.LogDir, "log-dir", "", "folder for the kubelets' logs (required)")
		flags.IntVar(&opts.Verbosity, "kubelet-verbosity", 0, "log level of the kubelets, whatever their Pods ask for")
		return func(ctx context.Context) error { return runHost(ctx, *healthAddr, opts) },
			parseFlags(flags, args[1:], "hollow-kubelet", "work-dir", "log-dir")
	}
	return nil, errors.New(usage)
}

func parseFlags(flags *flag.FlagSet, args []string, required ...string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	for _, name := range required {
		if flags.Lookup(name).Value.String() == "" {
			return fmt.Errorf("--%s is required", name)
		}
	}
	return nil
}

func runMachines(ctx context.Context, healthAddr, image string) error {
	mgr, err := newManager(healthAddr, cache.Options{}, append(machines.Watched(), pools.Watched()...)...)
	if err != nil {
		return err
	}
	if err := errors.Join(machines.Setup(mgr, image), pools.Setup(mgr)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func runHost(ctx context.Context, healthAddr string, opts host.Options) error {
	mgr, err := newManager(healthAddr, host.Cache(), &corev1.Pod{})
	if err != nil {
		return err
	}
	h, err := host.Setup(mgr, opts)
	if err != nil {
		return err
	}
	defer h.Close()
	return mgr.Start(ctx)
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "kubemark-controller:", err)
	os.Exit(status)
}
