package files

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobFacts is what a row of either view says of its job, apart from its seconds. Times and amounts may be null.
type jobFacts struct {
	CreatedMs, StartedMs, EndedMs       int64
	SlotMs, BytesBilled, BytesProcessed int64
	ID, Parent                          uint64 // hashes of its id, and of its project and its parent's id
	Kind, Query, Labels, File           uint32
}

func (f *jobFacts) startMs() int64 { return max(f.CreatedMs, f.StartedMs) }

// jobPart is one or more rows of a job in one file. Its fields are exported for gob.
type jobPart struct {
	Facts       jobFacts
	From        uint32 // its first second
	Sampled     bool   // Its seconds are from the timeline array of JOBS.
	Lacks       samplesLack
	HasBlanks   bool // Some second may have no slot time.
	HasRunnable bool
	Seconds     []uint32 // the slot time of each, and then the runnable units of each if it has any
}

var partBytes = int64(reflect.TypeFor[jobPart]().Size())

// hour holds the parts of the jobs that were created in it, so it can be put together without the others.
type hour struct {
	start int64

	mutex   sync.Mutex // guards what follows while the files are read
	blocks  [][]jobPart
	open    map[uint64]*jobPart // those that scattered rows fill, by their job and their first second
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
func (h *hour) add(part *jobPart) *jobPart {
	const largestBlock = 120
	last := len(h.blocks) - 1
	if last < 0 || len(h.blocks[last]) == cap(h.blocks[last]) {
		h.blocks = append(h.blocks, make([]jobPart, 0, min(largestBlock, 8*(len(h.blocks)+1))))
		last++
	}
	h.blocks[last] = append(h.blocks[last], *part)
	h.bytes += partBytes + 4*int64(len(part.Seconds))
	return &h.blocks[last][len(h.blocks[last])-1]
}

// checkSize needs the mutex.
func (h *hour) checkSize(limits *sizeLimits) error {
	if h.bytes <= limits.hourBytes {
		return nil
	}
	return fmt.Errorf("the jobs created in the hour from %s take more than the limit of %d MiB. "+
		"Check their creation times, and remove downloads that repeat others", history.Format(h.start), limits.hourBytes>>20)
}
