// Command mutant-provider is the reference provider with one planted fault. `make mutants` runs the rig
// against each. The last argument is --mutant=NAME, or --list.
package main

import (
	"fmt"
	"os"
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
	if len(args) == 0 {
		return fmt.Errorf("give --mutant=NAME or --list")
	}
	last := args[len(args)-1]
	for _, m := range mutants() {
		switch {
		case last == "--list":
			fmt.Printf("%s\t%s\n", m.name, m.fault)
		case m.name == strings.TrimPrefix(last, "--mutant="):
			options, err := operator.ParseFlags(args[:len(args)-1])
			if err != nil {
				return err
			}
			options.Hooks = m
			return operator.Run(signals.SetupSignalHandler(), options)
		}
	}
	if last != "--list" {
		return fmt.Errorf("%q names no mutant; --list prints them", last)
	}
	return nil
}
