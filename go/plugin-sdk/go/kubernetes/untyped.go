// Package kubernetes and those below it take the place of Pulumi's Go SDK for Kubernetes, of which
// the plugin uses six names. The real one has a package for each API version, and compiling them
// would be nearly a third of a cold set-up.
package kubernetes

import "reflect"

// UntypedArgs is a Kubernetes object as the inputs of a resource.
type UntypedArgs map[string]any

func (UntypedArgs) ElementType() reflect.Type { return reflect.TypeFor[map[string]any]() }
