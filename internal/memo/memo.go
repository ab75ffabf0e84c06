// Package memo computes each thing once, however many goroutines ask for it.
package memo

import "sync"

// Map remembers results by key. The zero value is empty.
type Map[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]func() (V, error)
}

// Get returns the key's result, computing it if nobody has yet. Callers that
// were waiting share a failure, and later ones try again.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	entry, known := m.entries[key]
	if !known {
		entry = sync.OnceValues(func() (V, error) {
			value, err := compute()
			if err != nil {
				m.mutex.Lock()
				delete(m.entries, key)
				m.mutex.Unlock()
			}
			return value, err
		})
		if m.entries == nil {
			m.entries = map[K]func() (V, error){}
		}
		m.entries[key] = entry
	}
	m.mutex.Unlock()
	return entry()
}
