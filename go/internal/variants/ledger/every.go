package ledger

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// PollPeriod is how often the variants read their caches. Polling takes less code than events do.
const PollPeriod = 250 * time.Millisecond

// Every repeats a round on the leader. The next round is the retry of one that failed.
func Every(period time.Duration, round func(context.Context) error) manager.RunnableFunc {
	return func(ctx context.Context) error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(period):
			}
			if err := round(ctx); err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "round failed")
			}
		}
	}
}
