package fleet

import (
	"context"
	"errors"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// Karpenter asks again only after five seconds, and a hollow Machine is often gone within one.
const terminateWait = 2 * time.Second

// Terminate deletes the claim's Machine and tells whether it is gone. Repeating it is harmless.
func (f *Fleet) Terminate(ctx context.Context, claim *karpv1.NodeClaim) (gone bool, err error) {
	machines, err := f.machinesOf(ctx, claim)
	if err != nil {
		return false, err
	}
	for _, machine := range machines {
		if err := f.retire(ctx, machine); err != nil {
			return false, err
		}
	}
	err = f.claimChanges.await(ctx, claim.Name, terminateWait, func() (bool, error) {
		left, err := f.machinesOf(ctx, claim)
		return len(left) == 0, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return err == nil, err
}

// collectOrphans deletes the Machines that a NodeClaim has left behind. Karpenter does not call
// Delete for a claim that it deletes before the launch has returned a provider ID.
func (f *Fleet) collectOrphans(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	machines, err := f.machines(ctx, f.management, client.MatchingFields{claimIndex: req.Name})
	if err != nil {
		return reconcile.Result{}, err
	}
	orphans := filter(machines, isInUse)
	// Check the cache first, and confirm with the API server before deleting a Machine.
	for _, reader := range []client.Reader{f.workload, f.workload.Live} {
		if len(orphans) == 0 {
			break
		}
		claim, err := readClaim(ctx, reader, req.Name)
		if err != nil {
			return reconcile.Result{}, err
		}
		orphans = filter(orphans, func(m *clusterv1.Machine) bool { return !belongsTo(m, claim) })
	}
	for _, orphan := range orphans {
		log.FromContext(ctx).Info("collecting orphaned machine", "Machine", orphan.Name, "NodeClaim", req.Name)
		err = errors.Join(err, f.retire(ctx, orphan))
	}
	return reconcile.Result{}, err
}

func belongsTo(m *clusterv1.Machine, claim *karpv1.NodeClaim) bool {
	if claim == nil || claim.UID != claimUID(m) {
		return false
	}
	// A Machine with no provider ID is checked again when it gets one: this copy may predate the NodeClaim's
	// status.
	return claim.Status.ProviderID == "" || m.Spec.ProviderID == "" || claim.Status.ProviderID == m.Spec.ProviderID
}
