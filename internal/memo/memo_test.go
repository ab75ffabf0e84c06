package memo

import (
	"errors"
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
			if got, _ := m.Get(i%4, func() (int, error) { computed.Add(1); return i % 4 * 10, nil }); got != i%4*10 {
				t.Errorf("key %d gave %d", i%4, got)
			}
		})
	}
	if group.Wait(); computed.Load() != 4 {
		t.Errorf("computed %d times", computed.Load())
	}
}

func TestAFailureIsNotRemembered(t *testing.T) {
	var m Map[string, int]
	if _, err := m.Get("a", func() (int, error) { return 0, errors.ErrUnsupported }); !errors.Is(err, errors.ErrUnsupported) {
		t.Fatalf("got %v", err)
	}
	if got, err := m.Get("a", func() (int, error) { return 7, nil }); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
