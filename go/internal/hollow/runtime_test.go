package hollow

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	runtimeapi "k8s.io/cri-api/pkg/apis/runtime/v1"
)

func startContainer(t *testing.T) (*containerRuntime, string) {
	r := newRuntime()
	id, err := r.CreateContainer(t.Context(), "sandbox", &runtimeapi.ContainerConfig{
		Metadata: &runtimeapi.ContainerMetadata{Name: "main"},
		Image:    &runtimeapi.ImageSpec{Image: "pause"},
	}, nil)
	require.NoError(t, err)
	require.NoError(t, r.StartContainer(t.Context(), id))
	return r, id
}

func TestOnlyASleepHookTakesTime(t *testing.T) {
	for _, c := range []struct {
		command []string
		takes   time.Duration
	}{
		{[]string{"/bin/sh", "-c", "sleep 60"}, time.Minute},
		{[]string{"/bin/sleep", "0.5"}, 500 * time.Millisecond},
		{[]string{"sleep", "2m"}, 2 * time.Minute},
		{[]string{"sleep", "soon"}, 0},
		{[]string{"sh", "-c", "echo 60"}, 0},
		{nil, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, id := startContainer(t)
			start := time.Now()
			_, _, err := r.ExecSync(t.Context(), id, c.command, 0)
			require.NoError(t, err)
			require.Equal(t, c.takes, time.Since(start), "%q", c.command)
		})
	}
}

func TestStoppingAContainerEndsItsHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, id := startContainer(t)
		start := time.Now()
		time.AfterFunc(30*time.Second, func() { _ = r.StopContainer(t.Context(), id, 0) })
		_, _, err := r.ExecSync(t.Context(), id, []string{"sleep", "300"}, 0)
		require.NoError(t, err)
		require.Equal(t, 30*time.Second, time.Since(start))

		_, _, err = r.ExecSync(t.Context(), id, []string{"true"}, 0)
		require.ErrorContains(t, err, "not running")
	})
}

func TestAHookTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, id := startContainer(t)
		_, _, err := r.ExecSync(t.Context(), id, []string{"sleep", "300"}, time.Second)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestTheLogOfCallsDoesNotGrow(t *testing.T) {
	r, _ := startContainer(t)
	_, err := r.Status(t.Context(), false)
	require.NoError(t, err)
	require.Equal(t, []string{"Status"}, r.GetCalls())
}
