package fleet

import (
	"context"
	"sync"
	"time"
)

// signals wakes the callers that wait on a key, and no others, so that a burst stays linear.
type signals struct {
	mu      sync.Mutex
	waiters map[string]map[chan struct{}]struct{}
}

func (s *signals) notify(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for waiter := range s.waiters[key] {
		select {
		case waiter <- struct{}{}:
		default:
		}
	}
}

// await checks the condition now and after each signal, until it holds, fails or times out.
func (s *signals) await(ctx context.Context, key string, timeout time.Duration, condition func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	woken, unsubscribe := s.subscribe(key)
	defer unsubscribe()
	for {
		if done, err := condition(); done || err != nil {
			return err
		}
		select {
		case <-woken:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *signals) subscribe(key string) (<-chan struct{}, func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiters == nil {
		s.waiters = map[string]map[chan struct{}]struct{}{}
	}
	if s.waiters[key] == nil {
		s.waiters[key] = map[chan struct{}]struct{}{}
	}
	waiter := make(chan struct{}, 1)
	s.waiters[key][waiter] = struct{}{}
	return waiter, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(s.waiters[key], waiter); len(s.waiters[key]) == 0 {
			delete(s.waiters, key)
		}
	}
}
