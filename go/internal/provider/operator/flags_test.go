package operator

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCoreFlagsAndOursParseTogetherAndListenOnLoopback(t *testing.T) {
	o, err := ParseFlags([]string{"--health-probe-port=9", "--cluster-api-kubeconfig=file", "--feature-gates=NodeRepair=true"})
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1:9", o.listenOn(o.Core.HealthProbePort))
	require.Equal(t, "file", o.ManagementKubeconfig)
	require.True(t, o.Core.FeatureGates.NodeRepair)
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for argument, complaint := range map[string]string{
		"--bind-address=":          "not an IP address",
		"--cluster-api-namespace=": "is empty",
		"--log-level=loud":         "LOG_LEVEL",
		"stray":                    "unexpected argument",
	} {
		_, err := ParseFlags([]string{argument})
		require.ErrorContains(t, err, complaint)
	}
}
