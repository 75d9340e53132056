package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"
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
	// ErrMachineFailed means that the infrastructure gave up on the NodeClaim's Machine.
	ErrMachineFailed = errors.New("the Machine has failed")
	// ErrClaimDeleted means that the NodeClaim was deleted while it waited.
	ErrClaimDeleted = errors.New("the NodeClaim was deleted during its launch")
)

// Launch returns the claim's Machine once it has a provider ID. The Machine comes from the first
// candidate with room, unless an earlier call has already bound one. Treat it as read-only.
func (f *Fleet) Launch(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (*clusterv1.Machine, error) {
	shape, err := f.reserve(ctx, claim, candidates)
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
			lastSeen = "MachineDeployment " + shape.Deployment + " has made no Machine for it"
		case failureOf(machine) != "":
			return false, f.abandon(ctx, shape, machine)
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

// abandon withholds a failed Machine's shape and removes the Machine. If the removal fails, the orphan
// collector repeats it once Karpenter has deleted the NodeClaim.
func (f *Fleet) abandon(ctx context.Context, shape catalogue.Shape, machine *clusterv1.Machine) error {
	f.failures.Record(shape.DeploymentUID)
	// An open request would get a replacement.
	f.requests.withdraw(claimUID(machine))
	return errors.Join(fmt.Errorf("%w: %s: %s", ErrMachineFailed, machine.Name, failureOf(machine)), f.retire(ctx, machine))
}

// HasRoom tells whether the shape's MachineDeployment can serve one more NodeClaim.
func (f *Fleet) HasRoom(ctx context.Context, shape catalogue.Shape) (bool, error) {
	if shape.Paused || f.failures.IsRecent(shape.DeploymentUID) {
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

// reserve files the claim's request and returns the shape that is to serve it.
func (f *Fleet) reserve(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (catalogue.Shape, error) {
	f.reserving.Lock()
	defer f.reserving.Unlock()
	shape, err := f.choose(ctx, claim, candidates)
	if err == nil {
		f.requests.add(request{name: claim.Name, uid: claim.UID, labels: claim.DeepCopy().Labels, deployment: shape.Deployment})
	}
	return shape, err
}

func (f *Fleet) choose(ctx context.Context, claim *karpv1.NodeClaim, candidates []catalogue.Shape) (catalogue.Shape, error) {
	bound, err := f.machineInUse(ctx, claim)
	if err != nil {
		return catalogue.Shape{}, err
	}
	if bound != nil {
		shape, fits := lo.Find(candidates, func(s catalogue.Shape) bool { return s.Deployment == deploymentName(bound) })
		if !fits {
			return shape, fmt.Errorf("its Machine %s no longer fits: %w", bound.Name, ErrNoRoom)
		}
		return shape, nil
	}
	for _, shape := range candidates {
		if room, err := f.HasRoom(ctx, shape); room || err != nil {
			return shape, err
		}
	}
	return catalogue.Shape{}, ErrNoRoom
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
