// Package v4 has the two inputs of a Chart that are objects.
package v4

import (
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type (
	RepositoryOptsInput interface{ pulumi.Input }
	PostRendererInput   interface{ pulumi.Input }
)

type RepositoryOpts struct {
	Repo     *string               `pulumi:"repo"`
	Username *string               `pulumi:"username"`
	Password *string               `pulumi:"password"`
	CaFile   pulumi.AssetOrArchive `pulumi:"caFile"`
	CertFile pulumi.AssetOrArchive `pulumi:"certFile"`
	KeyFile  pulumi.AssetOrArchive `pulumi:"keyFile"`
}

type PostRenderer struct {
	Command string   `pulumi:"command"`
	Args    []string `pulumi:"args"`
}

// Any one field may be a secret, or unknown in a preview.
type repositoryOptsFields struct {
	Repo     pulumi.StringPtrInput      `pulumi:"repo"`
	Username pulumi.StringPtrInput      `pulumi:"username"`
	Password pulumi.StringPtrInput      `pulumi:"password"`
	CaFile   pulumi.AssetOrArchiveInput `pulumi:"caFile"`
	CertFile pulumi.AssetOrArchiveInput `pulumi:"certFile"`
	KeyFile  pulumi.AssetOrArchiveInput `pulumi:"keyFile"`
}

func (repositoryOptsFields) ElementType() reflect.Type { return reflect.TypeFor[RepositoryOpts]() }

type postRendererFields struct {
	Command pulumi.StringInput      `pulumi:"command"`
	Args    pulumi.StringArrayInput `pulumi:"args"`
}

func (postRendererFields) ElementType() reflect.Type { return reflect.TypeFor[PostRenderer]() }

// So may the whole object.
type output[T any] struct{ *pulumi.OutputState }

func (output[T]) ElementType() reflect.Type { return reflect.TypeFor[T]() }

func init() {
	pulumi.RegisterInputType(reflect.TypeFor[RepositoryOptsInput](), repositoryOptsFields{})
	pulumi.RegisterInputType(reflect.TypeFor[PostRendererInput](), postRendererFields{})
	pulumi.RegisterOutputType(output[RepositoryOpts]{})
	pulumi.RegisterOutputType(output[PostRenderer]{})
}
