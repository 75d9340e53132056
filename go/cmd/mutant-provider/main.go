// Command mutant-provider is the reference provider with one planted fault. `make mutants` runs the rig
// against each. It takes --mutant=NAME among the provider's own flags, or --list.
// With --variant=NAME it is instead a correct provider of another design. --list-variants prints those.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/samber/lo"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/variants"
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
	if slices.Contains(args, "--list-variants") {
		for _, v := range variants.All() {
			fmt.Printf("%s\t%s\n", v.Name, v.Design)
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

// choose returns the mutant or variant that args name, and the other arguments. A test may add flags after that one.
func choose(args []string) (operator.Hooks, []string, error) {
	for i, arg := range args {
		rest := slices.Concat(args[:i], args[i+1:])
		switch flag, name, _ := strings.Cut(arg, "="); flag {
		case "--mutant":
			if m, found := lo.Find(mutants(), func(m *mutant) bool { return m.name == name }); found {
				return m, rest, nil
			}
			return nil, nil, fmt.Errorf("%q names no mutant; --list prints them", arg)
		case "--variant":
			if v, found := lo.Find(variants.All(), func(v variants.Variant) bool { return v.Name == name }); found {
				return v.Hooks, rest, nil
			}
			return nil, nil, fmt.Errorf("%q names no variant; --list-variants prints them", arg)
		}
	}
	return nil, nil, errors.New("give --mutant=NAME, --variant=NAME, --list or --list-variants")
}
