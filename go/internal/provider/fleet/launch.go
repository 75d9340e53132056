package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider/catalogue"
)

// Longer than the two minutes between Karpenter's garbage collections (see Launch), and shorter
// than the five after which it gives a launch up.
const launchTimeout = 3 * time.Minute

var (
	// ErrNoRoom means that no candidate can take another Machine.
	ErrNoRoom = errors.New("no MachineDeployment that fits the NodeClaim can take another Machine")
	// ErrClaimDeleted means that the NodeClaim was deleted while it waited.
	ErrClaimDeleted = errors.New("the NodeClaim was deleted during its launch")
)

// Launch returns the claim's Machine once it has a provider ID. The Machine comes from the first
// candidate with room, unless an earlier call has already bound one. Treat it as read-only.
func (f *Fleet) Launch(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	deployment, err := f.reserve(ctx, claim, candidates)
	if err != nil {
		return nil, err
	}
	defer f.requests.withdraw(claim.UID)

	var machine *clusterv1.Machine
	var lastSeen string
	isWanted := true
	isLaunched := func() (bool, error) {
		current, err := readClaim(ctx, f.workload, claim.Name)
		if err != nil {
			return false, err
		}
		if current == nil || current.UID != claim.UID || !current.DeletionTimestamp.IsZero() {
			return false, ErrClaimDeleted
		}
		if machine, err = f.machineInUse(ctx, claim); err != nil {
			return false, err
		}
		switch id := current.Status.ProviderID; {
		case id != "" && (machine == nil || machine.Spec.ProviderID != id):
			// Something else has marked the NodeClaim as launched. Returning would make Karpenter overwrite
			// that status, so wait for it to garbage-collect the NodeClaim.
			f.requests.withdraw(claim.UID)
			isWanted = false
			lastSeen = "the NodeClaim has the foreign provider ID " + id
		case machine == nil:
			lastSeen = "MachineDeployment " + deployment + " has made no Machine for it"
		case machine.Spec.ProviderID == "":
			lastSeen = fmt.Sprintf("Machine %s is in phase %q with no provider ID", machine.Name, machine.Status.Phase)
		default:
			return true, nil
		}
		return false, nil
	}
	// Extend the timeout while other launches succeed. On a busy host, giving up would discard Machines that
	// are still provisioning.
	for ahead := int64(-1); isWanted && ahead != f.launches.Load(); {
		ahead = f.launches.Load()
		if err = f.claimChanges.await(ctx, claim.Name, launchTimeout, isLaunched); !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s: %w", lastSeen, err)
	}
	if err != nil {
		return nil, err
	}
	f.launches.Add(1)
	return machine, nil
}

// HasRoom tells whether the shape's MachineDeployment can serve one more NodeClaim.
func (f *Fleet) HasRoom(ctx context.Context, shape catalogue.Shape) (bool, error) {
	if shape.Paused {
		return false, nil
	}
	if shape.MaxSize == catalogue.Unlimited {
		return true, nil
	}
	open := f.requests.of(shape.Deployment)
	machines, err := f.machines(ctx, f.management, inDeployment(shape.Deployment))
	if err != nil {
		return false, err
	}
	occupied, err := f.occupied(ctx, machines)
	inUse, foreign := filter(machines, isInUse), filter(machines, isForeign)
	return len(inUse)+len(unserved(open, inUse))+len(foreign)+len(occupied) < shape.MaxSize, err
}

// reserve files the claim's request and returns the MachineDeployment that is to serve it.
func (f *Fleet) reserve(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (string, error) {
	f.reserving.Lock()
	defer f.reserving.Unlock()
	deployment, err := f.choose(ctx, claim, candidates)
	if err == nil {
		f.requests.add(request{name: claim.Name, uid: claim.UID, labels: claim.DeepCopy().Labels, deployment: deployment})
	}
	return deployment, err
}

func (f *Fleet) choose(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (string, error) {
	bound, err := f.machineInUse(ctx, claim)
	if err != nil {
		return "", err
	}
	if bound != nil && slices.ContainsFunc(candidates, func(s catalogue.Shape) bool { return s.Deployment == deploymentName(bound) }) {
		return deploymentName(bound), nil
	}
	if bound != nil {
		return "", fmt.Errorf("its Machine %s no longer fits: %w", bound.Name, ErrNoRoom)
	}
	for _, shape := range candidates {
		if room, err := f.HasRoom(ctx, shape); room || err != nil {
			return shape.Deployment, err
		}
	}
	return "", ErrNoRoom
}

func (f *Fleet) machineInUse(ctx context.Context, claim *karpv1.NodeClaim) (*clusterv1.Machine, error) {
	machines, err := f.machinesOf(ctx, claim)
	if inUse := filter(machines, isInUse); len(inUse) > 0 {
		return inUse[0], nil
	}
	return nil, err
}

// readClaim returns nil for a NodeClaim that does not exist.
func readClaim(ctx context.Context, from client.Reader, name string) (*karpv1.NodeClaim, error) {
	claim := &karpv1.NodeClaim{}
	err := from.Get(ctx, client.ObjectKey{Name: name}, claim)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return claim, err
}
