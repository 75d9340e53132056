package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

func TestNamesTheBadArgument(t *testing.T) {
	for _, c := range []struct {
		args    []string
		message string
	}{
		{nil, "usage:"},
		{[]string{"pools"}, "usage:"},
		{[]string{"machines", "stray"}, `unexpected argument "stray"`},
		{[]string{"host", "--hollow-kubelet=k", "--log-dir=l"}, "--work-dir is required"},
	} {
		_, err := parseCommand(c.args)
		require.ErrorContains(t, err, c.message, "%q", c.args)
	}
}

func TestSaysWhenTheKubeconfigIsMissing(t *testing.T) {
	t.Setenv("KUBECONFIG", t.TempDir()+"/missing")
	_, err := newManager("", cache.Options{})
	require.ErrorContains(t, err, "KUBECONFIG must name")
}
