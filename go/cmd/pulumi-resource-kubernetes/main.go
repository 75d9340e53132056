// Pulumi's Kubernetes plugin. Upstream's own main embeds generated schemas that its Go module
// leaves out; only code generators read them, so this one serves empty schemas.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	provider.Serve("kubernetes", version.Version, []byte("{}"), []byte("{}"))
}
