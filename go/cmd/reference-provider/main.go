// Command reference-provider is a Karpenter provider for Cluster API: the control against which
// the rig judges other providers. It finds the workload cluster through KUBECONFIG.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"karpenter-capi-rig/internal/provider/operator"
)

func main() {
	options, err := operator.ParseFlags(os.Args[1:])
	if err != nil {
		fail(2, err)
	}
	if err := operator.Run(signals.SetupSignalHandler(), options); err != nil {
		fail(1, err)
	}
}

func fail(status int, err error) {
	fmt.Fprintln(os.Stderr, "reference-provider:", err)
	os.Exit(status)
}
