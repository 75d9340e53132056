package main

import (
	"slices"
	"testing"
)

func TestAMutantIsChosenAmongOtherFlags(t *testing.T) {
	chosen, rest, err := choose([]string{"--before", "--mutant=exits", "--after"})
	if err != nil {
		t.Fatal(err)
	}
	if name := chosen.(*mutant).name; name != "exits" || !slices.Equal(rest, []string{"--before", "--after"}) {
		t.Errorf("got %q, with the flags %q", name, rest)
	}
}

func TestAVariantIsChosenAmongOtherFlags(t *testing.T) {
	chosen, rest, err := choose([]string{"--before", "--variant=own-prices", "--after"})
	if chosen == nil || !slices.Equal(rest, []string{"--before", "--after"}) {
		t.Errorf("got %v, with the flags %q and the error %v", chosen, rest, err)
	}
}

func TestAnUnknownOrMissingMutantIsRefused(t *testing.T) {
	for _, args := range [][]string{{"--mutant=nobody"}, {"--variant=exits"}, {"--mutant=own-prices"}, {"--metrics-port=1"}, nil} {
		if _, _, err := choose(args); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
