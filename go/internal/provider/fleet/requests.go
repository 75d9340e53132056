package fleet

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// request records that a NodeClaim needs a Machine. It lasts as long as the call to Launch, and is not stored,
// because Karpenter calls again after a restart.
type request struct {
	name       string
	uid        types.UID
	labels     map[string]string
	deployment string
}

// requests holds the open requests, oldest first.
type requests struct {
	mu      sync.Mutex
	open    []request
	changed func(deployment string)
}

func (r *requests) onChange(changed func(deployment string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changed = changed
}

func (r *requests) add(added request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(r.open, added)
	r.announce(added.deployment)
}

func (r *requests) withdraw(uid types.UID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = slices.DeleteFunc(r.open, func(open request) bool {
		if open.uid == uid {
			r.announce(open.deployment)
		}
		return open.uid == uid
	})
}

// announce does nothing before the scaler starts, since the scaler first reconciles every MachineDeployment.
func (r *requests) announce(deployment string) {
	if r.changed != nil {
		r.changed(deployment)
	}
}

// of returns a MachineDeployment's requests. Call it before listing Machines, so that a request that completes
// in between is still counted through its Machine.
func (r *requests) of(deployment string) []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.open), func(open request) bool { return open.deployment != deployment })
}

// unserved returns the requests that have no Machine among those in use.
func unserved(open []request, inUse []*clusterv1.Machine) []request {
	served := sets.New[types.UID]()
	for _, m := range inUse {
		served.Insert(claimUID(m))
	}
	return slices.DeleteFunc(slices.Clone(open), func(r request) bool { return served.Has(r.uid) })
}
