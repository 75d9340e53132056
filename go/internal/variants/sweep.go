package variants

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"karpenter-capi-rig/internal/provider"
	"karpenter-capi-rig/internal/provider/fleet"
	"karpenter-capi-rig/internal/provider/operator"
	"karpenter-capi-rig/internal/variants/ledger"
)

const (
	sweepPeriod = 2 * time.Minute
	// sweptAnnotation lets the fleet remove a Machine. Writing it also makes the fleet look again.
	sweptAnnotation = "rig.karpenter.sh/swept"
)

// sweeper is the fleet's management client. It puts off the removal of a Machine that nothing claims until
// the next sweep. The fleet begins every removal by adding a finalizer, so that is the write to withhold.
type sweeper struct {
	client.Client
	workload  client.Reader
	postponed sync.Map // of client.ObjectKey
}

func startSweptFleet(ctx context.Context, w operator.Wiring) (provider.Machines, error) {
	s := &sweeper{Client: w.Management.Client, workload: w.Workload}
	if err := w.Manager.Add(ledger.Every(sweepPeriod, s.sweep)); err != nil {
		return nil, err
	}
	w.Management.Client = s
	return operator.ReferenceHooks{}.Machines(ctx, w)
}

func (s *sweeper) Patch(ctx context.Context, o client.Object, patch client.Patch, opts ...client.PatchOption) error {
	if machine, is := o.(*clusterv1.Machine); is && addsFinalizer(machine, patch) {
		awaits, err := s.awaitsSweep(ctx, machine)
		if err != nil {
			return err
		}
		if awaits {
			s.postponed.Store(client.ObjectKeyFromObject(machine), nil)
			// The fleet neither logs nor retries this error.
			return apierrors.NewNotFound(clusterv1.GroupVersion.WithResource("machines").GroupResource(), machine.Name)
		}
	}
	return s.Client.Patch(ctx, o, patch, opts...)
}

func addsFinalizer(machine *clusterv1.Machine, patch client.Patch) bool {
	body, err := patch.Data(machine)
	return err == nil && !ledger.IsDeleted(machine) && bytes.Contains(body, []byte(`"finalizers"`))
}

func (s *sweeper) awaitsSweep(ctx context.Context, machine *clusterv1.Machine) (bool, error) {
	if metav1.HasAnnotation(machine.ObjectMeta, sweptAnnotation) {
		return false, nil
	}
	name := machine.Annotations[fleet.ClaimAnnotation]
	if name == "" {
		return true, nil
	}
	err := s.workload.Get(ctx, client.ObjectKey{Name: name}, &karpv1.NodeClaim{})
	return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}

func (s *sweeper) sweep(ctx context.Context) (failures error) {
	for key := range s.postponed.Range {
		if err := s.allowRemoval(ctx, key.(client.ObjectKey)); client.IgnoreNotFound(err) != nil {
			failures = errors.Join(failures, err)
		} else {
			s.postponed.Delete(key)
		}
	}
	return failures
}

func (s *sweeper) allowRemoval(ctx context.Context, key client.ObjectKey) error {
	machine := &clusterv1.Machine{}
	if err := s.Get(ctx, key, machine); err != nil {
		return err
	}
	// A launch may have taken the Machine since.
	if awaits, err := s.awaitsSweep(ctx, machine); !awaits {
		return err
	}
	return ledger.Annotate(ctx, s.Client, machine, map[string]string{sweptAnnotation: ""})
}
