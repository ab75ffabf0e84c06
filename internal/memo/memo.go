// Package memo computes each thing once, however many goroutines ask for it.
package memo

import (
	"context"
	"sync"
)

// Map remembers results by key. The zero value is empty.
type Map[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]*entry[V]
	forgets bool // a result is shared only with those who were waiting for it
}

type entry[V any] struct {
	done      chan struct{}
	value     V
	err       error
	abandoned bool // the caller who computed it was cancelled or timed out
}

// Get returns the key's result, and computes it if nobody has yet. The function must stop when ctx ends.
//
// Callers that were waiting share a failure, and later ones try again. One caller's
// cancellation is not a failure of the others: the next in line takes the work over.
func (m *Map[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	for {
		e, isNew := m.entry(key)
		if isNew {
			m.fill(ctx, key, e, compute)
			return e.value, e.err
		}
		select {
		case <-e.done:
			if !e.abandoned {
				return e.value, e.err
			}
		case <-ctx.Done():
			var none V
			return none, context.Cause(ctx)
		}
	}
}

func (m *Map[K, V]) entry(key K) (e *entry[V], isNew bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if known := m.entries[key]; known != nil {
		return known, false
	}
	if m.entries == nil {
		m.entries = map[K]*entry[V]{}
	}
	m.entries[key] = &entry[V]{done: make(chan struct{})}
	return m.entries[key], true
}

func (m *Map[K, V]) fill(ctx context.Context, key K, e *entry[V], compute func() (V, error)) {
	defer close(e.done)
	e.value, e.err = compute()
	if e.err != nil || m.forgets {
		e.abandoned = e.err != nil && ctx.Err() != nil
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.entries, key)
	}
}

// Value remembers one result, as a Map does. The zero value has none.
type Value[V any] struct{ only Map[struct{}, V] }

// Get returns the result, and computes it if nobody has yet.
func (v *Value[V]) Get(ctx context.Context, compute func() (V, error)) (V, error) {
	return v.only.Get(ctx, struct{}{}, compute)
}
