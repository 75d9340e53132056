package fleet

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// As long as Karpenter's AWS provider withholds an offering that had no capacity.
const withholdFor = 3 * time.Minute

// Failures remembers the MachineDeployments in which a launch has lately failed. It goes by UID, so that
// a new MachineDeployment of the same name starts clean.
type Failures struct {
	mu     sync.Mutex
	latest map[types.UID]time.Time
}

func (f *Failures) Record(deployment types.UID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest == nil {
		f.latest = map[types.UID]time.Time{}
	}
	maps.DeleteFunc(f.latest, func(_ types.UID, at time.Time) bool { return time.Since(at) >= withholdFor })
	f.latest[deployment] = time.Now()
}

func (f *Failures) IsRecent(deployment types.UID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, found := f.latest[deployment]
	return found && time.Since(at) < withholdFor
}

// failureOf returns what the infrastructure gave as a terminal failure, or "". It reads the deprecated
// fields because no condition tells a failure from a wait.
func failureOf(m *clusterv1.Machine) string {
	status := lo.FromPtr(lo.FromPtr(m.Status.Deprecated).V1Beta1)
	return strings.Join(lo.Compact([]string{string(lo.FromPtr(status.FailureReason)), lo.FromPtr(status.FailureMessage)}), ": ")
}
