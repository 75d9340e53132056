// Command mutant-provider is the reference provider with one planted fault. `make mutants` runs the rig
// against each. It takes --mutant=NAME among the provider's own flags, or --list.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"karpenter-capi-rig/internal/provider/operator"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if slices.Contains(args, "--list") {
		for _, m := range mutants() {
			fmt.Printf("%s\t%s\n", m.name, m.fault)
		}
		return nil
	}
	chosen, rest, err := choose(args)
	if err != nil {
		return err
	}
	options, err := operator.ParseFlags(rest)
	if err != nil {
		return err
	}
	options.Hooks = chosen
	return operator.Run(signals.SetupSignalHandler(), options)
}

// choose returns the mutant that args name, and the other arguments. A test may add flags after that one.
func choose(args []string) (*mutant, []string, error) {
	for i, arg := range args {
		name, found := strings.CutPrefix(arg, "--mutant=")
		if !found {
			continue
		}
		for _, m := range mutants() {
			if m.name == name {
				return m, slices.Concat(args[:i], args[i+1:]), nil
			}
		}
		return nil, nil, fmt.Errorf("%q names no mutant; --list prints them", arg)
	}
	return nil, nil, fmt.Errorf("give --mutant=NAME or --list")
}
