//go:build pins

// Package pins keeps in go.mod what Karpenter's suites import, which `go mod tidy` would drop:
// it does not follow the tests of a dependency.
package pins

import (
	_ "sigs.k8s.io/karpenter/test/pkg/debug"
	_ "sigs.k8s.io/karpenter/test/pkg/environment/common"
)
