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
	if chosen.name != "exits" || !slices.Equal(rest, []string{"--before", "--after"}) {
		t.Errorf("got %q, with the flags %q", chosen.name, rest)
	}
}

func TestAnUnknownOrMissingMutantIsRefused(t *testing.T) {
	for _, args := range [][]string{{"--mutant=nobody"}, {"--metrics-port=1"}, nil} {
		if _, _, err := choose(args); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
