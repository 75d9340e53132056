// Package ledger records which Machine belongs to which NodeClaim, for the variants that do without the fleet.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
)

const (
	// ClaimIndex finds Machines by their NodeClaim's UID.
	ClaimIndex = "nodeclaim-uid"

	// Karpenter gives a launch up after five minutes, and repeats a deletion after five seconds.
	launchTimeout = 3 * time.Minute
	terminateWait = 2 * time.Second
)

// Removal is how a design removes Machines.
type Removal interface {
	// Remove starts to remove a Machine. Repeating it is harmless.
	Remove(context.Context, *clusterv1.Machine) error
	IsLeaving(*clusterv1.Machine) bool
}

// Ledger is the part of provider.Machines that the designs share. The Machines that it returns are read-only.
type Ledger struct {
	operator.Wiring
	Removal  Removal
	Failures fleet.Failures
}

func IndexByClaim(m client.Object) []string { return lo.Compact([]string{string(ClaimUID(m))}) }

// Register adds the index and the collector of orphans.
func (l *Ledger) Register(ctx context.Context) error {
	// Asking for the informer now makes readiness wait for it.
	_, err := l.ManagementCache.GetInformer(ctx, &clusterv1.MachineDeployment{})
	return errors.Join(err,
		l.ManagementCache.IndexField(ctx, &clusterv1.Machine{}, ClaimIndex, IndexByClaim),
		l.Manager.Add(Every(time.Second, l.CollectOrphans)),
	)
}

func (l *Ledger) Machines(ctx context.Context, from client.Reader, opts ...client.ListOption) ([]*clusterv1.Machine, error) {
	var list clusterv1.MachineList
	err := from.List(ctx, &list, append(opts, client.InNamespace(l.Namespace), client.UnsafeDisableDeepCopy)...)
	return lo.ToSlicePtr(list.Items), err
}

func (l *Ledger) Claimed(ctx context.Context) ([]*clusterv1.Machine, error) {
	machines, err := l.Machines(ctx, l.Management)
	return Filter(machines, func(m *clusterv1.Machine) bool { return IsClaimed(m) && m.Spec.ProviderID != "" }), err
}

func (l *Ledger) WithProviderID(ctx context.Context, id string) (*clusterv1.Machine, error) {
	machines, err := l.Claimed(ctx)
	machine, _ := lo.Find(machines, func(m *clusterv1.Machine) bool { return m.Spec.ProviderID == id })
	return machine, err
}

func (l *Ledger) machinesOf(ctx context.Context, claim *karpv1.NodeClaim) ([]*clusterv1.Machine, error) {
	return l.Machines(ctx, l.Management, client.MatchingFields{ClaimIndex: string(claim.UID)})
}

// AwaitLaunch repeats a step until the claim's Machine has a provider ID. The step gets that Machine, or nil if
// the cache shows none.
func (l *Ledger) AwaitLaunch(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape, step func(context.Context, *clusterv1.Machine) error) (*clusterv1.Machine, error) {
	var machine *clusterv1.Machine
	err := wait.PollUntilContextTimeout(ctx, PollPeriod, launchTimeout, true, func(ctx context.Context) (bool, error) {
		current, err := readClaim(ctx, l.Workload, claim.Name)
		if err != nil {
			return false, err
		}
		if current.UID != claim.UID || !current.DeletionTimestamp.IsZero() {
			return false, fleet.ErrClaimDeleted
		}
		machines, err := l.machinesOf(ctx, claim)
		if err != nil {
			return false, err
		}
		machine, _ = lo.Find(machines, func(m *clusterv1.Machine) bool { return !l.Removal.IsLeaving(m) })
		shape, fits := lo.Find(candidates, func(s catalogue.Shape) bool { return machine != nil && s.Deployment == DeploymentOf(machine) })
		switch id := current.Status.ProviderID; {
		case id != "":
			// If the ID is not this Machine's, returning would make Karpenter overwrite it.
			return machine != nil && machine.Spec.ProviderID == id, nil
		case machine == nil:
			return false, step(ctx, nil)
		case hasFailed(machine):
			l.Failures.Record(shape.DeploymentUID)
			return false, fmt.Errorf("its Machine %s has failed: %w", machine.Name, fleet.ErrNoRoom)
		case !fits:
			return false, fmt.Errorf("its Machine %s no longer fits: %w", machine.Name, fleet.ErrNoRoom)
		case machine.Spec.ProviderID == "":
			return false, step(ctx, machine)
		}
		return true, nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for a Machine with a provider ID: %w", err)
	}
	return machine, nil
}

func (l *Ledger) Terminate(ctx context.Context, claim *karpv1.NodeClaim) (gone bool, err error) {
	machines, err := l.machinesOf(ctx, claim)
	if err != nil {
		return false, err
	}
	for _, machine := range machines {
		if l.Removal.IsLeaving(machine) {
			continue
		}
		if err := l.Removal.Remove(ctx, machine); err != nil {
			return false, err
		}
	}
	err = wait.PollUntilContextTimeout(ctx, PollPeriod, terminateWait, true, func(ctx context.Context) (bool, error) {
		left, err := l.machinesOf(ctx, claim)
		return len(left) == 0, err
	})
	if wait.Interrupted(err) {
		return false, nil
	}
	return err == nil, err
}

// CollectOrphans removes the Machines whose NodeClaim is gone. Karpenter does not call Delete for a NodeClaim
// that has no provider ID.
func (l *Ledger) CollectOrphans(ctx context.Context) error {
	machines, err := l.Machines(ctx, l.Management)
	for _, machine := range machines {
		if IsClaimed(machine) && !l.Removal.IsLeaving(machine) {
			err = errors.Join(err, l.removeIfOrphan(ctx, machine))
		}
	}
	return err
}

func (l *Ledger) removeIfOrphan(ctx context.Context, machine *clusterv1.Machine) error {
	// The API server must confirm what the cache says.
	for _, reader := range []client.Reader{l.Workload, l.Workload.Live} {
		claim, err := readClaim(ctx, reader, machine.Annotations[fleet.ClaimAnnotation])
		ids := lo.Uniq(lo.Compact([]string{claim.Status.ProviderID, machine.Spec.ProviderID}))
		if err != nil || claim.UID == ClaimUID(machine) && len(ids) < 2 {
			return err
		}
	}
	return l.Removal.Remove(ctx, machine)
}

// readClaim returns an empty NodeClaim for one that does not exist.
func readClaim(ctx context.Context, from client.Reader, name string) (*karpv1.NodeClaim, error) {
	claim := &karpv1.NodeClaim{}
	return claim, client.IgnoreNotFound(from.Get(ctx, client.ObjectKey{Name: name}, claim))
}
