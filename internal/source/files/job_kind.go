package files

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// jobKind is the columns whose values many jobs share. NULL is the zero value.
type jobKind struct {
	project, jobType, statementType, errorReason, location string
	folders                                                string // a list of numbers, in any spelling
	reservation                                            history.ReservationID
	submitter                                              uint64 // a hash, which stays in this package
	user                                                   uint32
	cacheHit, continuous                                   int64 // one more than Row.Boolean
	own                                                    bool  // The provider ran the job.
	refresh                                                bool  // It refreshes a materialized view.
	elsewhere                                              bool  // It names another location than the provider's argument.
}

const isTrue = 2 // in a jobKind

// idKey is added to the hash of a job's id, which is unique only within its project and location.
func (k *jobKind) idKey() uint64 {
	if k.elsewhere {
		return ^xxh3.HashString(k.project)
	}
	return xxh3.HashString(k.project)
}

// readKind is what a reader needs of a kind for each row.
type readKind struct {
	number           uint32
	key              uint64
	failed, cacheHit bool
}

var errManyProjects = fmt.Errorf("is past the limit of %d different values. "+
	"Check that the columns line up with the header", maxProjects)

func (w *jobReader) readKind(f *file, r *table.Row, id []byte) readKind {
	own, refresh := bytes.HasPrefix(id, []byte(history.OwnJobPrefix)), bytes.Contains(id, []byte(history.RefreshMark))
	cells := r.Hash(f.kindColumns) + uint64(f.index)
	if own {
		cells = ^cells
	}
	if refresh {
		cells ^= 1 << 63
	}
	if known, ok := w.kinds[cells]; ok {
		return known
	}
	kind := jobKind{
		project: string(r.Text(projectID)), location: strings.ToLower(string(r.Text(jobLocation))),
		jobType: readWord[string](r, jobType), statementType: readWord[string](r, statementType),
		errorReason: readErrorReason(r), reservation: readReservationID(r),
		cacheHit: r.Boolean(cacheHit) + 1, continuous: r.Boolean(continuous) + 1, own: own, refresh: refresh,
		folders: string(r.Text(folderNumbers)),
	}
	address := strings.ToLower(string(r.Text(userEmail)))
	if account := cmp.Or(strings.ToLower(string(r.Text(submitter))), address); account != "" {
		kind.submitter = xxh3.HashString(account)
	}
	kind.user = w.store.tags.users.number([]byte(address), nil, w.store.limits.tagBytes)
	f.note(unreserved.when(kind.reservation == history.ReservationID{}))
	m := mention{f, kind.reservation, history.Edition(constant(r.Text(edition)))}
	m.Location = cmp.Or(m.Location, kind.location)
	kind.elsewhere = w.location != "" && cmp.Or(m.Location, w.location) != w.location
	read := readKind{key: kind.idKey(), failed: kind.errorReason != "", cacheHit: kind.cacheHit == isTrue}
	w.store.mutex.Lock()
	defer w.store.mutex.Unlock()
	number, known := w.store.kindNumbers[kind]
	if !known {
		number = uint32(len(w.store.kinds))
		w.store.kinds, w.store.kindNumbers[kind] = append(w.store.kinds, kind), number
	}
	read.number, w.store.mentions[m], w.store.projects[kind.project] = number, true, true
	if len(w.store.projects) > maxProjects {
		r.Fail(projectID, errManyProjects)
	}
	if len(w.kinds) > mostRemembered { // Each message of a failed job makes a new entry.
		clear(w.kinds)
	}
	if r.Err() == nil {
		w.kinds[cells] = read
	}
	return read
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

// resolvedKind is what a kind means for its jobs, once all the files are read.
type resolvedKind struct {
	jobKind
	key                           uint64
	facts                         history.Facts
	job                           history.Job // with what they share
	name                          string      // of the reservation, as a JobSet has it
	abroad, counts, countsAsQuery bool
}

func (k *jobKind) projectName() string { return cmp.Or(k.project, history.UnknownProject) }

func (b *jobBuilder) resolve(k jobKind) *resolvedKind {
	r := &resolvedKind{jobKind: k, key: k.idKey(), name: k.reservation.NameIn(b.admin.project), facts: history.Facts{
		JobType: k.jobType, StatementType: k.statementType, ErrorReason: k.errorReason, CacheHit: k.cacheHit == isTrue,
		FreePipeline: k.reservation.FreePipeline, Reserved: k.reservation.Name != "", Own: k.own,
	}}
	asQuery := r.facts
	asQuery.JobType = "QUERY"
	r.counts, r.countsAsQuery = r.facts.Counts(), asQuery.Counts()
	r.abroad = cmp.Or(k.reservation.Location, k.location, b.admin.location) != b.admin.location
	mayBeExternal := r.facts.TrainsModel() && r.name != history.OnDemand &&
		slices.ContainsFunc(b.assigned[r.name], func(a history.Assignment) bool { return a.JobType == history.ExternalJobs })
	r.job = history.Job{
		User: k.user, Type: r.facts.Type(), MaterializedView: r.facts.DefinesView() || k.refresh,
		Continuous: k.continuous == isTrue, External: r.facts.External() || mayBeExternal, TrainsModel: r.facts.TrainsModel(),
	}
	return r
}

type kindPair struct {
	a, b    *resolvedKind
	mayMove bool
}

// mergeKinds returns the same kind for the same two, or else the column in which they contradict each other.
func (b *jobBuilder) mergeKinds(pair kindPair) (*resolvedKind, table.Column) {
	known, found := b.mergedKinds.Load(pair)
	if !found {
		kind := pair.a.jobKind
		if conflict := kind.merge(&pair.b.jobKind, pair.mayMove); conflict != 0 {
			return nil, conflict
		}
		merged := pair.a
		if kind != pair.a.jobKind {
			merged = b.resolve(kind)
		}
		known, _ = b.mergedKinds.LoadOrStore(pair, merged)
	}
	merged, _ := known.(*resolvedKind)
	return merged, 0
}

// isUntyped reports whether a job is taken for a query, because its export has no job_type.
func (b *jobBuilder) isUntyped(j *wholeJob) bool {
	return j.kind.jobType == "" && !b.files[j.File].Present[jobType]
}

func (b *jobBuilder) isAbroad(j *wholeJob) bool { return j.kind.abroad || b.abroad[j.File] }

func (b *jobBuilder) counts(j *wholeJob) bool {
	return (j.kind.counts || j.kind.countsAsQuery && b.isUntyped(j)) && !b.isAbroad(j)
}
