package main

import (
	"context"

	"github.com/samber/lo"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"karpenter-capi-rig/internal/provider/fleet"
)

// releaseAnnotation is new in these mutants, so what an earlier provider launched lacks it.
const releaseAnnotation = "rig.karpenter.sh/launched-by"

// upgradeMutants are sound with what they launch themselves.
func upgradeMutants() []*mutant {
	stamp := map[string]string{releaseAnnotation: "next"}
	lacksStamp := func(o client.Object) bool { return o.GetAnnotations()[releaseAnnotation] == "" }
	isClaimed := func(o client.Object) bool { return o.GetAnnotations()[fleet.ClaimAnnotation] != "" }
	return []*mutant{
		{name: "drifts-older-nodes", fault: "Reports as drifted any node that an earlier release launched",
			create:    reporting(func(c *claim) { c.Annotations = lo.Assign(c.Annotations, stamp) }),
			isDrifted: func(c *claim) bool { return lacksStamp(c) }},
		{name: "collects-older-machines", fault: "Deletes any Machine that an earlier release launched",
			management: interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
					if _, is := o.(*clusterv1.Machine); is && isClaimed(o) {
						o.SetAnnotations(lo.Assign(o.GetAnnotations(), stamp))
					}
					return c.Patch(ctx, o, p, opts...)
				}},
			beforeList: func(ctx context.Context, m *mutant) {
				deleteMachines(ctx, m.machines, func(each clusterv1.Machine) bool { return isClaimed(&each) && lacksStamp(&each) })
			}},
	}
}
