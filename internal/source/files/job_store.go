package files

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// jobKind is the columns whose values many jobs share. NULL is the zero value.
type jobKind struct {
	project, jobType, statementType, errorReason, location string
	reservation                                            history.ReservationID
	folders                                                string // as a JSON list
	user                                                   uint32
	submitter                                              uint64 // a hash, which stays in this package
	cacheHit, continuous                                   int64  // one more than Row.Boolean
	own                                                    bool   // The provider ran the job.
	refresh                                                bool   // It refreshes a materialized view.
}

// jobFacts are a job's own times and amounts, or null, in the order of their columns.
type jobFacts struct{ createdMs, startedMs, endedMs, slotMs, bytesBilled, bytesProcessed int64 }

func (f *jobFacts) startMs() int64 { return max(f.createdMs, f.startedMs) }

// jobRecord is what the rows have said of a job so far. Sorting reads its first and last fields, which fetches
// nearly all of it from memory.
type jobRecord struct {
	jobFacts

	// Its seconds lie in the arena.
	slotMsAt, runnableAt address
	firstSecond, size    uint32
	from, to             uint32 // the seconds that its rows span; both zero without any

	unfinished  bool // in some download, whose amounts may have grown since
	hasBlanks   bool // Some of the seconds that its rows span may be absent, or have no slot time.
	sampled     bool // Its seconds are from the timeline array of JOBS.
	samplesLack samplesLack

	file, rowsFile int32 // the first file that describes it, and the last with some of its seconds
	kind           int32
	query, labels  uint32
	parent, key    uint64 // hashes of the project and the parent's id, and of the project and its own
}

func (j *jobRecord) rows() history.Period {
	return history.Period{Start: int64(j.from), End: int64(j.to)}
}

// jobStore holds each job once, however many rows and files have it. It is safe for concurrent use.
type jobStore struct {
	files        []*file
	limits       sizeLimits
	records      arena[jobRecord]
	seconds      arena[uint32]
	bytes        int64        // of the files
	largeSeconds atomic.Int64 // the room that was made for long jobs

	tags tagStore

	mutex       sync.Mutex          // guards what follows
	shards      map[int64]*jobShard // by shardNumber
	kinds       []jobKind
	kindNumbers map[jobKind]int32
	projects    map[string]bool
	mentions    map[mention]bool
}

func newJobStore(files []*file, bytes int64, limits sizeLimits) *jobStore {
	return &jobStore{
		files: files, limits: limits, bytes: bytes, shards: map[int64]*jobShard{},
		kindNumbers: map[jobKind]int32{}, projects: map[string]bool{}, mentions: map[mention]bool{},
	}
}

// kindNumber needs the mutex.
func (s *jobStore) kindNumber(kind jobKind) int32 {
	number, known := s.kindNumbers[kind]
	if !known {
		number = int32(len(s.kinds))
		s.kinds, s.kindNumbers[kind] = append(s.kinds, kind), number
	}
	return number
}

// merge adds what another row says of a job. It returns the column in which they contradict each other, if any.
func (s *jobStore) merge(j, other *jobRecord) (conflict table.Column) {
	j.unfinished = j.unfinished || other.unfinished
	mergeFact := func(c table.Column, mine *int64, theirs int64) {
		isTime := c <= endedAt
		switch {
		case *mine == theirs || theirs == null:
		case *mine == null, !isTime && j.unfinished:
			*mine = max(*mine, theirs)
		case !isTime || max(*mine, theirs)-min(*mine, theirs) >= 1000 || *mine%1000 != 0 && theirs%1000 != 0:
			conflict = cmp.Or(conflict, c)
		case *mine%1000 == 0: // bq dropped its fraction.
			*mine = theirs
		}
	}
	mergeFact(createdAt, &j.createdMs, other.createdMs)
	mergeFact(startedAt, &j.startedMs, other.startedMs)
	mergeFact(endedAt, &j.endedMs, other.endedMs)
	mergeFact(totalSlotMs, &j.slotMs, other.slotMs)
	mergeFact(bytesBilled, &j.bytesBilled, other.bytesBilled)
	mergeFact(bytesProcessed, &j.bytesProcessed, other.bytesProcessed)
	j.parent = max(j.parent, other.parent)
	j.query, j.labels = s.tags.queries.greater(j.query, other.query), s.tags.labels.greater(j.labels, other.labels)
	if j.kind != other.kind && conflict == 0 {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		kind := s.kinds[j.kind]
		mayMove := s.files[j.file].view == jobsTimeline || s.files[other.file].view == jobsTimeline
		conflict = kind.merge(&s.kinds[other.kind], mayMove)
		j.kind = s.kindNumber(kind)
	}
	if conflict == 0 {
		j.file = min(j.file, other.file)
	}
	return conflict
}

// fillNull lets a NULL yield to a value, and returns the column if there are two values.
func fillNull[T comparable](c table.Column, mine *T, theirs T) table.Column {
	*mine = cmp.Or(*mine, theirs)
	if *mine == cmp.Or(theirs, *mine) {
		return 0
	}
	return c
}

// merge takes the greatest reservation where a timeline has several, as the live source does.
func (k *jobKind) merge(other *jobKind, mayMove bool) table.Column {
	mine, theirs := k.reservation, other.reservation
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if !mayMove &&
		(differ(mine.Name, theirs.Name) || differ(mine.Project, theirs.Project) || differ(mine.Location, theirs.Location)) {
		return reservationID
	}
	spell := func(id history.ReservationID) string { return id.Project + ":" + id.Location + "." + id.Name }
	if mine == (history.ReservationID{}) || theirs.Name != "" && spell(theirs) > spell(mine) {
		k.reservation = theirs
	}
	k.submitter = max(k.submitter, other.submitter) // One export may have the address, and another its hash.
	k.folders, k.user = max(k.folders, other.folders), cmp.Or(k.user, other.user)
	k.project, k.location = cmp.Or(k.project, other.project), cmp.Or(k.location, other.location)
	return cmp.Or(
		fillNull(jobType, &k.jobType, other.jobType), fillNull(statementType, &k.statementType, other.statementType),
		fillNull(cacheHit, &k.cacheHit, other.cacheHit), fillNull(continuous, &k.continuous, other.continuous),
		fillNull(errorReason, &k.errorReason, other.errorReason),
	)
}

// projectKey is added to the hash of a job's id. It is zero for no project.
func projectKey(project string) uint64 { return xxh3.HashString(project) - xxh3.HashString("") }
