package memo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	var m Map[int, int]
	var computed atomic.Int64
	var group sync.WaitGroup
	for i := range 40 {
		group.Go(func() {
			got, _ := m.Get(t.Context(), i%4, func() (int, error) {
				computed.Add(1)
				return i % 4 * 10, nil
			})
			if got != i%4*10 {
				t.Errorf("key %d gave %d", i%4, got)
			}
		})
	}
	group.Wait()
	if computed.Load() != 4 {
		t.Errorf("computed %d times", computed.Load())
	}
}

func TestAFailureIsNotRemembered(t *testing.T) {
	var m Map[string, int]
	_, err := m.Get(t.Context(), "a", func() (int, error) { return 0, errors.ErrUnsupported })
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Fatalf("got %v", err)
	}
	if got, err := m.Get(t.Context(), "a", func() (int, error) { return 7, nil }); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestAWaiterTakesOverFromACancelledCaller(t *testing.T) {
	var m Map[string, int]
	first, cancel := context.WithCancel(t.Context())
	started := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		_, err := m.Get(first, "a", func() (int, error) {
			close(started)
			<-first.Done()
			return 0, first.Err()
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled caller got %v", err)
		}
	})
	<-started
	// Get asks for Done only once it waits, so the first caller is cancelled no sooner.
	waiter := onWait{t.Context(), cancel}
	if got, err := m.Get(waiter, "a", func() (int, error) { return 7, nil }); got != 7 || err != nil {
		t.Errorf("the waiter got %d, %v", got, err)
	}
	group.Wait()
}

type onWait struct {
	context.Context
	do func()
}

func (c onWait) Done() <-chan struct{} {
	c.do()
	return c.Context.Done()
}

func TestACancelledWaiterDoesNotWait(t *testing.T) {
	var m Map[string, int]
	_, err := m.Get(t.Context(), "a", func() (int, error) {
		waiter, cancel := context.WithCancel(t.Context())
		cancel()
		return m.Get(waiter, "a", func() (int, error) { return 7, nil })
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheLeastRecentlyUsedAreForgottenByWeight(t *testing.T) {
	b := NewBounded[int](10, func(weight int) int { return weight })
	var computed []int
	for _, key := range []int{4, 5, 4, 3, 4, 5, 99, 99, 4} {
		got, _ := b.Get(t.Context(), key, func() (int, error) {
			computed = append(computed, key)
			return key, nil
		})
		if got != key {
			t.Errorf("key %d gave %d", key, got)
		}
	}
	if want := []int{4, 5, 3, 5, 99, 4}; !slices.Equal(computed, want) {
		t.Errorf("computed %v, want %v", computed, want)
	}
}

func TestABoundedMemoSharesWorkInProgress(t *testing.T) {
	b := NewBounded[string](10, func(int) int { return 1 })
	var group sync.WaitGroup
	_, _ = b.Get(t.Context(), "a", func() (int, error) {
		waiting := make(chan struct{})
		group.Go(func() {
			got, _ := b.Get(onWait{t.Context(), func() { close(waiting) }}, "a", func() (int, error) { return 0, nil })
			if got != 7 {
				t.Errorf("the waiter got %d", got)
			}
		})
		<-waiting
		return 7, nil
	})
	group.Wait()
}
