package bigquery

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// defaultMemoryBytes of rows are about a million jobs.
const defaultMemoryBytes = 400 << 20

type dayVariant struct {
	day     int64
	variant string
}

// memory is the days that this plan has read lately.
type memory[T any] struct {
	guard sync.Mutex
	days  map[dayVariant]dayRead[T]
	uses  int // so far
}

func (m *memory[T]) put(key dayVariant, read dayRead[T]) {
	m.guard.Lock()
	defer m.guard.Unlock()
	if m.days == nil {
		m.days = map[dayVariant]dayRead[T]{}
	}
	m.days[key] = read
}

// use returns some days, and forgets the others that were used longest ago until the rest fit a bound.
// The latest two windows stay whatever their size, since a comparison reads them in turns.
func (m *memory[T]) use(keys []dayVariant, mostBytes int) map[int64]dayRead[T] {
	m.uses++
	reads := map[int64]dayRead[T]{}
	for _, key := range keys {
		read := m.days[key]
		read.lastUse = m.uses
		m.put(key, read)
		reads[key.day] = read
	}
	latestFirst := func(a, b dayVariant) int { return cmp.Compare(m.days[b].lastUse, m.days[a].lastUse) }
	var bytes, windows, lastUse int
	for _, key := range slices.SortedFunc(maps.Keys(m.days), latestFirst) {
		if read := m.days[key]; read.lastUse != lastUse {
			windows, lastUse = windows+1, read.lastUse
		}
		if bytes += m.days[key].bytes; bytes > mostBytes && windows > 2 {
			delete(m.days, key)
		}
	}
	return reads
}

func sizeOf(lines []string) (bytes int) {
	for _, line := range lines {
		bytes += len(line)
	}
	return bytes
}
