// Package v2 registers the objects of a ConfigFile, a ConfigGroup, a Chart or a Directory.
package v2

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

type object struct{ pulumi.CustomResourceState }

// RegisterResource adds one object to the stack, under the type that every SDK gives it.
func RegisterResource(
	ctx *pulumi.Context, apiVersion, kind, name string, inputs pulumi.Input, options ...pulumi.ResourceOption,
) (pulumi.CustomResource, error) {
	if apiVersion == "v1" {
		apiVersion = "core/v1"
	}
	registered := &object{}
	return registered, ctx.RegisterResource("kubernetes:"+apiVersion+":"+kind, name, inputs, registered, options...)
}
