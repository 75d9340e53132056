package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"karpenter-capi-rig/internal/provider/catalogue"
)

const (
	// Cluster API writes to a Machine several times as it comes and goes, so conflicts are routine.
	writeAttempts = 10
	cacheTimeout  = 30 * time.Second
)

// edit changes a Machine's metadata under an optimistic lock. The change sees the latest version
// and may decline it. The result tells whether the change was stored.
func (f *Fleet) edit(ctx context.Context, machine *clusterv1.Machine, change func(*clusterv1.Machine) bool) (bool, error) {
	current := machine
	for attempt := 1; ; attempt++ {
		changed := current.DeepCopy()
		if current.UID != machine.UID || !change(changed) {
			return false, nil
		}
		if equality.Semantic.DeepEqual(current.ObjectMeta, changed.ObjectMeta) {
			return true, nil
		}
		err := f.management.Patch(ctx, changed, client.MergeFromWithOptions(current, client.MergeFromWithOptimisticLock{}))
		if !apierrors.IsConflict(err) || attempt == writeAttempts {
			return err == nil, client.IgnoreNotFound(err)
		}
		current = &clusterv1.Machine{}
		if err := f.management.Live.Get(ctx, client.ObjectKeyFromObject(machine), current); err != nil {
			return false, client.IgnoreNotFound(err)
		}
	}
}

// bind gives a Machine to a request, provided that it is still spare.
func (f *Fleet) bind(ctx context.Context, machine *clusterv1.Machine, r request) error {
	nodeLabels, err := json.Marshal(lo.Assign(r.labels))
	if err != nil {
		return err
	}
	bound, err := f.edit(ctx, machine, func(m *clusterv1.Machine) bool {
		if !isSpare(m) && claimUID(m) != r.uid {
			return false
		}
		// With this mark, the next scale-down would take the Machine, whichever node was meant.
		delete(m.Annotations, clusterv1.DeleteMachineAnnotation)
		metav1.SetMetaDataLabel(&m.ObjectMeta, catalogue.MemberLabel, "")
		metav1.SetMetaDataAnnotation(&m.ObjectMeta, ClaimAnnotation, r.name)
		metav1.SetMetaDataAnnotation(&m.ObjectMeta, claimUIDAnnotation, string(r.uid))
		metav1.SetMetaDataAnnotation(&m.ObjectMeta, NodeLabelsAnnotation, string(nodeLabels))
		return true
	})
	if !bound {
		return wrap(err, "binding", machine)
	}
	log.FromContext(ctx).V(1).Info("bound machine", "Machine", machine.Name, "NodeClaim", r.name)

	// Until the cache shows the binding, the next round would give this request a second Machine.
	err = f.claimChanges.await(ctx, r.name, cacheTimeout, func() (bool, error) {
		var cached clusterv1.Machine
		err := f.management.Get(ctx, client.ObjectKeyFromObject(machine), &cached)
		return apierrors.IsNotFound(err) || isClaimed(&cached), client.IgnoreNotFound(err)
	})
	return wrap(err, "waiting for the cache to show the binding of", machine)
}

// markForeign marks a Machine, provided that it is still spare.
func (f *Fleet) markForeign(ctx context.Context, machine *clusterv1.Machine) error {
	_, err := f.edit(ctx, machine, func(m *clusterv1.Machine) bool {
		if !isSpare(m) {
			return false
		}
		metav1.SetMetaDataAnnotation(&m.ObjectMeta, foreignAnnotation, "")
		return true
	})
	return wrap(err, "marking", machine)
}

// retire deletes a Machine, provided that its owner is still the one that the caller saw.
// The finalizer goes on first, or the MachineSet would replace the Machine.
func (f *Fleet) retire(ctx context.Context, machine *clusterv1.Machine) error {
	held, err := f.edit(ctx, machine, func(m *clusterv1.Machine) bool {
		if isDeleted(m) || isForeign(m) || claimUID(m) != claimUID(machine) {
			return false
		}
		controllerutil.AddFinalizer(m, holdFinalizer)
		if isClaimed(m) {
			// Karpenter drains its own nodes, and has its own rules on when to stop waiting.
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, clusterv1.ExcludeNodeDrainingAnnotation, "")
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, clusterv1.ExcludeWaitForNodeVolumeDetachAnnotation, "")
		}
		return true
	})
	if held {
		err = client.IgnoreNotFound(f.management.Delete(ctx, machine.DeepCopy(), client.Preconditions{UID: &machine.UID}))
	}
	return wrap(err, "deleting", machine)
}

// release removes the finalizer from a deleted Machine.
func (f *Fleet) release(ctx context.Context, machine *clusterv1.Machine) error {
	_, err := f.edit(ctx, machine, func(m *clusterv1.Machine) bool {
		return controllerutil.RemoveFinalizer(m, holdFinalizer)
	})
	return wrap(err, "releasing", machine)
}

// setReplicas compares and swaps that one field: a lock on the whole object would keep losing to
// status updates.
func (f *Fleet) setReplicas(ctx context.Context, kind string, object client.Object, from, to int) error {
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/spec/replicas","value":%d},{"op":"replace","path":"/spec/replicas","value":%d}]`, from, to)
	if err := f.management.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return fmt.Errorf("scaling %s %s from %d to %d: %w", kind, object.GetName(), from, to, err)
	}
	log.FromContext(ctx).Info("scaled "+strings.ToLower(kind), kind, object.GetName(), "from", from, "to", to)
	return nil
}

// setProbe removes the annotation if the probe is empty.
func (f *Fleet) setProbe(ctx context.Context, md *clusterv1.MachineDeployment, probe string) error {
	changed := md.DeepCopy()
	if probe == "" {
		delete(changed.Annotations, probeAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&changed.ObjectMeta, probeAnnotation, probe)
	}
	if err := f.management.Patch(ctx, changed, client.MergeFrom(md)); err != nil {
		return fmt.Errorf("annotating MachineDeployment %s: %w", md.Name, err)
	}
	return nil
}

func wrap(err error, doing string, machine *clusterv1.Machine) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s Machine %s: %w", doing, machine.Name, err)
}
