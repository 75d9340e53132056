package hollow

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

// ExecSync runs a lifecycle hook. `sleep N` takes its time, and anything else succeeds at once.
// The kubelet stops the container when the grace period is over, which ends the sleep.
func (r *containerRuntime) ExecSync(ctx context.Context, id string, command []string, timeout time.Duration) (stdout, stderr []byte, err error) {
	stopped, running := r.stopped.Load(id)
	if !running {
		return nil, nil, fmt.Errorf("container %s is not running", id)
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	select {
	case <-time.After(sleepTime(command)):
	case <-stopped.(chan struct{}):
	case <-ctx.Done():
		err = ctx.Err()
	}
	return nil, nil, err
}

// sleepTime is how long `sleep N` or `sh -c "sleep N"` takes, and zero for any other command.
func sleepTime(command []string) time.Duration {
	if len(command) == 3 && command[1] == "-c" {
		command = strings.Fields(command[2])
	}
	if len(command) != 2 || path.Base(command[0]) != "sleep" {
		return 0
	}
	for _, unit := range []string{"", "s"} {
		if duration, err := time.ParseDuration(command[1] + unit); err == nil {
			return duration
		}
	}
	return 0
}

// httpHooks answers every HTTP lifecycle hook with success.
type httpHooks struct{}

func (httpHooks) Do(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
