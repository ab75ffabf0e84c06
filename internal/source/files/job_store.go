package files

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// hour holds the parts of the jobs that were created in it, so it can be put together without the others.
type hour struct {
	start int64

	mutex   sync.Mutex // guards what follows while the files are read
	blocks  []block
	open    map[uint64]*history.Timeline // those that scattered rows fill, by a hash of their facts and first second
	spilled []section
	bytes   int64 // of all its parts
}

// jobStore gathers the parts of jobs by hour. Nothing is merged until all are there, so that
// reading needs no index of the jobs, and the parts can move to disk. It is safe for concurrent use.
type jobStore struct {
	files          []*file
	limits         sizeLimits
	bytes          int64 // of the files
	tags           tagStore
	spill          spillFile
	heldBytes      atomic.Int64
	sampledSeconds atomic.Int64

	mutex       sync.Mutex // guards what follows
	hours       map[int64]*hour
	kinds       []jobKind
	kindNumbers map[jobKind]uint32
	projects    map[string]bool
	mentions    map[mention]bool
}

func newJobStore(files []*file, bytes int64, limits sizeLimits) *jobStore {
	return &jobStore{
		files: files, limits: limits, bytes: bytes, hours: map[int64]*hour{},
		kindNumbers: map[jobKind]uint32{}, projects: map[string]bool{}, mentions: map[mention]bool{},
	}
}

func (s *jobStore) hourAt(start int64) *hour {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.hours[start] == nil {
		s.hours[start] = &hour{start: start}
	}
	return s.hours[start]
}

func (s *jobStore) sortedHours() []*hour {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.SortedFunc(maps.Values(s.hours), func(a, b *hour) int { return cmp.Compare(a.start, b.start) })
}

// add needs the mutex. A part never moves, so blocks are added where one slice would grow.
func (h *hour) add(facts *jobFacts, seconds *partSeconds) jobPart {
	const largestBlock = 120
	if last := len(h.blocks) - 1; last < 0 || len(h.blocks[last].Jobs) == cap(h.blocks[last].Jobs) {
		size := min(largestBlock, 8*(len(h.blocks)+1))
		h.blocks = append(h.blocks, block{make([]history.Job, 0, size), make([]partNotes, 0, size)})
	}
	b := &h.blocks[len(h.blocks)-1]
	at := len(b.Jobs)
	b.Jobs, b.Notes = b.Jobs[:at+1], b.Notes[:at+1]
	b.part(at).set(facts, seconds)
	h.bytes += partBytes + 4*int64(len(seconds.SlotMs)+len(seconds.Runnable))
	return b.part(at)
}

// checkSize needs the mutex.
func (h *hour) checkSize(limits *sizeLimits) error {
	if h.bytes <= limits.hourBytes {
		return nil
	}
	return fmt.Errorf("the jobs created in the hour from %s take more than the limit of %d MiB. "+
		"Check their creation times, and remove downloads that repeat others", history.Format(h.start), limits.hourBytes>>20)
}
