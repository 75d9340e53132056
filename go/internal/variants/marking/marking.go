// Package marking removes a Machine as Cluster Autoscaler does: it marks the Machine and lowers replicas.
//
// Replicas are derived from the Machines and the open launches, so a repeat has nothing to count twice.
package marking

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/samber/lo"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/catalogue"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/variants/ledger"
)

// signature is the value of the provider's marks and pauses, which tells them from a user's.
const signature = "karpenter"

// launch lasts as long as the call to Launch. Karpenter calls again after a restart.
type launch struct {
	claim      *karpv1.NodeClaim
	deployment string
}

type machines struct {
	ledger.Ledger
	reserving sync.Mutex // makes "has room, so take it" one step
	mu        sync.Mutex
	launches  []launch // oldest first
}

func Start(ctx context.Context, w operator.Wiring) (provider.Machines, error) {
	k := &machines{}
	k.Ledger = ledger.Ledger{Wiring: w, Removal: k}
	_, err := w.ManagementCache.GetInformer(ctx, &clusterv1.MachineSet{})
	return k, errors.Join(err, k.Register(ctx), w.Manager.Add(ledger.Every(ledger.PollPeriod, k.scaleAll)))
}

func (k *machines) Launch(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	defer k.close(claim)
	isOpen := false
	return k.AwaitLaunch(ctx, claim, candidates, func(ctx context.Context, bound *clusterv1.Machine) error {
		if isOpen || bound != nil {
			return nil
		}
		isOpen = true
		return k.open(ctx, claim, candidates)
	})
}

func (k *machines) open(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) error {
	k.reserving.Lock()
	defer k.reserving.Unlock()
	for _, shape := range candidates {
		room, err := k.HasRoom(ctx, shape)
		if err != nil {
			return err
		}
		if room {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.launches = append(k.launches, launch{claim.DeepCopy(), shape.Deployment})
			return nil
		}
	}
	return fleet.ErrNoRoom
}

func (k *machines) close(claim *karpv1.NodeClaim) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.launches = slices.DeleteFunc(k.launches, func(l launch) bool { return l.claim.UID == claim.UID })
}

func (k *machines) launchingIn(deployment string) []*karpv1.NodeClaim {
	k.mu.Lock()
	defer k.mu.Unlock()
	return lo.FilterMap(k.launches, func(l launch, _ int) (*karpv1.NodeClaim, bool) { return l.claim, l.deployment == deployment })
}

func (k *machines) HasRoom(ctx context.Context, shape catalogue.Shape) (bool, error) {
	v, err := k.look(ctx, k.Management, shape.Deployment)
	if err != nil || k.Failures.IsRecent(shape.DeploymentUID) {
		return false, client.IgnoreNotFound(err)
	}
	pausedBy, isPaused := v.deployment.Annotations[clusterv1.PausedAnnotation]
	isPaused = isPaused && pausedBy != signature || lo.FromPtr(v.deployment.Spec.Paused)
	return !isPaused && len(v.kept)+len(v.waiting) < shape.MaxSize, nil
}

// Remove only marks the Machine. The scaler does the rest.
func (k *machines) Remove(ctx context.Context, machine *clusterv1.Machine) error {
	return ledger.Annotate(ctx, k.Management, machine, lo.Assign(ledger.SkipDrain, map[string]string{clusterv1.DeleteMachineAnnotation: signature}))
}

func (k *machines) IsLeaving(m *clusterv1.Machine) bool { return ledger.IsDeleted(m) || isMarked(m) }

func isMarked(m *clusterv1.Machine) bool {
	return m.Annotations[clusterv1.DeleteMachineAnnotation] == signature
}
