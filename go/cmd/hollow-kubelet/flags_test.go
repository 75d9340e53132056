package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"karpenter-capi-rig/internal/hollow"
)

func TestTakesTheCommandLineOfUpstreamsController(t *testing.T) {
	opts, err := parseFlags([]string{
		"--v=3", "--morph=kubelet", "--name=n1", "--extended-resources=cpu=1900m,example.com/gpu=2", "",
		"--register-with-taints=karpenter.sh/unregistered:NoExecute", "--node-labels=a=b,c=", "",
		"--use-host-image-service=false", "--v=0",
	})
	require.NoError(t, err)
	require.Equal(t, hollow.Node{
		Name:       "n1",
		Kubeconfig: "/kubeconfig/kubeconfig",
		Labels:     map[string]string{"a": "b", "c": ""},
		Taints:     []corev1.Taint{{Key: "karpenter.sh/unregistered", Effect: corev1.TaintEffectNoExecute}},
		Capacity:   corev1.ResourceList{"cpu": resource.MustParse("1900m"), "example.com/gpu": resource.MustParse("2")},
		Reserved:   corev1.ResourceList{},
		MaxPods:    110,
	}, opts.node)
}

func TestNamesTheBadArgument(t *testing.T) {
	for arg, message := range map[string]string{
		"--name=":                        "--name is required",
		"--morph=proxy":                  "--morph=proxy is not supported",
		"--max-pods=0":                   "--max-pods must be at least 1",
		"--extended-resources=cpu=lots":  "cpu=lots is not a quantity",
		"--extended-resources=cpu=-1":    "cpu=-1 is not a quantity",
		"--kube-reserved=cpu=some":       "--kube-reserved: cpu=some is not a quantity",
		"--register-with-taints=a:Maybe": "invalid taint effect",
		"stray":                          `unexpected argument "stray"`,
	} {
		_, err := parseFlags([]string{"--name=n1", arg})
		require.ErrorContains(t, err, message, arg)
	}
}
