package files

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// assembler turns one partition's records after another into jobs, counting each job and second once.
type assembler struct {
	*jobContext
	spent   *atomic.Int64 // seconds, by all assemblers
	buffer  []byte
	blocks  [][]byte
	byKey   map[uint64]int32
	drafts  []draft
	runs    []run
	counted []*draft
	warmth  uint32 // only keeps the compiler from dropping the loads
}

// draft is a job whose records are being merged.
type draft struct {
	key        jobKey
	id         []byte
	file       *file // the first that described it
	facts      facts
	untyped    bool           // from a file without job_type
	unfinished bool           // in some download, whose amounts may have grown since
	rows       history.Period // that its timeline rows span
	runs       int
	counts     bool
	held       bool // its seconds are those of its only run, where the spool holds them
	seconds    []history.Second
}

// run is where a record of seconds is, after its key.
type run struct {
	draft, block, at int32
	kind             byte
}

// assembled is a partition's jobs.
type assembled struct {
	jobs        []history.Job
	seconds     int64
	extent      extent
	projectless bool
}

func (a *assembler) assemble(partition int) (assembled, error) {
	var err error
	if a.blocks, err = a.spool.read(partition, &a.buffer); err != nil {
		return assembled{}, err
	}
	if a.byKey == nil {
		a.byKey = map[uint64]int32{}
	}
	clear(a.byKey)
	a.drafts, a.runs, a.counted = a.drafts[:0], a.runs[:0], a.counted[:0]
	for block := range a.blocks {
		if err := a.gather(block); err != nil {
			return assembled{}, err
		}
	}
	if a.mixedProjects {
		if err := a.adoptProjectless(); err != nil {
			return assembled{}, err
		}
	}
	return a.build()
}

func (a *assembler) gather(block int) error {
	var current *draft
	var index int32
	for d := (decoder{data: a.blocks[block]}); d.at < len(d.data); {
		kind, key := d.head()
		if current == nil || current.key != key {
			var known bool
			if index, known = a.byKey[key.folded()]; !known {
				index = int32(len(a.drafts))
				a.byKey[key.folded()], a.drafts = index, append(a.drafts, draft{key: key, rows: noSeconds})
			}
			current = &a.drafts[index]
		}
		if kind != factsRecord {
			a.runs = append(a.runs, run{index, int32(block), int32(d.at), kind})
			head := d.runHead()
			current.rows = cover(current.rows, history.Period{Start: head.first, End: head.first + head.count})
			if current.runs++; kind == packedRecord {
				d.at += int(head.extent)
			}
			current.held = kind == heldRecord && current.runs == 1
			continue
		}
		described := current
		if current.file != nil {
			described = &draft{}
		}
		described.file, described.id = a.files[d.small()], d.bytes(int(d.small()))
		d.facts(&described.facts)
		described.untyped, described.unfinished = !described.file.present.hasAny(jobType), described.facts[endedAt] == null
		if described != current {
			if err := a.merge(current, described); err != nil {
				return err
			}
		}
	}
	return nil
}

// merge adds what another row says of a job. A NULL yields to a value.
func (a *assembler) merge(d, other *draft) error {
	d.untyped, d.unfinished = d.untyped || other.untyped, d.unfinished || other.unfinished
	for c := range factCount {
		mine, theirs := d.facts[c], other.facts[c]
		switch {
		case mine == theirs || theirs == null:
		case mine == null:
			d.facts[c] = theirs
		case c.isJobTime() && max(mine, theirs)-min(mine, theirs) < 1000 && (mine%1000 == 0 || theirs%1000 == 0):
			if mine%1000 == 0 { // bq dropped its fraction
				d.facts[c] = theirs
			}
		case d.unfinished && (c == totalSlotMs || c == bytesBilled || c == bytesProcessed):
			d.facts[c] = max(mine, theirs)
		case c == reservationID && a.places[mine+1] == a.places[theirs+1]:
		case (c == jobType || c == statementType) && a.words[mine] == a.words[theirs]:
		default:
			return contradiction(d.file, other.file, fmt.Sprintf("job %.100q", d.id), other.file.view.nameOf(c))
		}
	}
	return nil
}

func contradiction(one, other *file, subject, column string) error {
	where := "two rows"
	if one.index > other.index {
		one, other = other, one
	}
	if one != other {
		where = fmt.Sprintf("this file and %q", other.path)
	}
	return one.blame(fmt.Errorf("%s contradict each other: they give %s different values of %s. "+
		"Remove the row or the file that is wrong, or export the view again", where, subject, column))
}

// adoptProjectless joins a job from a file without project_id to the same job in a file with it.
func (a *assembler) adoptProjectless() error {
	type identity struct {
		id      uint64
		created int64
	}
	identify := func(d *draft) identity { return identity{d.key.id, d.facts[createdAt] / 1000} }
	owners, moved := map[identity]int32{}, map[int32]int32{}
	for i := range a.drafts {
		if d := &a.drafts[i]; d.key.project != null {
			if _, taken := owners[identify(d)]; !taken {
				owners[identify(d)] = int32(i)
			}
		}
	}
	for i := range a.drafts {
		d := &a.drafts[i]
		if owner, found := owners[identify(d)]; found && d.key.project == null {
			if err := a.merge(&a.drafts[owner], d); err != nil {
				return err
			}
			a.drafts[owner].rows, a.drafts[owner].held = cover(a.drafts[owner].rows, d.rows), false
			moved[int32(i)], d.file = owner, nil
		}
	}
	for i := range a.runs {
		if owner, found := moved[a.runs[i].draft]; found {
			a.runs[i].draft = owner
		}
	}
	return nil
}

func (a *assembler) build() (assembled, error) {
	built := assembled{jobs: make([]history.Job, 0, len(a.drafts)), extent: extent{Period: noSeconds}}
	var unheld int64
	for i := range a.drafts {
		d := &a.drafts[i]
		if d.file == nil {
			continue
		}
		place := a.placeOf(d)
		if place.abroad {
			continue
		}
		life, err := a.lifeOf(d)
		if err != nil {
			return built, d.file.blame(fmt.Errorf("job %.100q %w", d.id, err))
		}
		built.extent.add(extent{life, d.file, d.file})
		if job, counts := a.jobOf(d, place); counts {
			built.jobs, a.counted = append(built.jobs, job), append(a.counted, d)
			built.seconds += life.Seconds()
			if d.counts = true; !d.held {
				unheld += d.rows.Seconds()
			}
			built.projectless = built.projectless || d.key.project == null
		}
	}
	if err := a.spend(built.seconds, built.extent.lastFile); err != nil {
		return built, err
	}

	slab := make([]history.Second, unheld)
	clear(slab) // reading fresh memory before writing it would fault twice
	for _, d := range a.counted {
		if n := d.rows.Seconds(); !d.held {
			d.seconds, slab = slab[:n:n], slab[n:]
		}
	}
	for _, r := range a.runs {
		if err := a.unpack(r); err != nil {
			return built, err
		}
	}
	for _, d := range a.counted { // fetches the ends that Trim reads all at once, which is far quicker than in turn
		if d.held {
			a.warmth += d.seconds[0].SlotMs + d.seconds[len(d.seconds)-1].SlotMs
		}
	}
	for i, d := range a.counted {
		job := &built.jobs[i]
		if len(d.seconds) == 0 {
			job.Spread(max(0, d.facts[totalSlotMs]), a.spreadEndMs(d))
			continue
		}
		for k := 0; k < len(d.seconds) && !d.held; k++ {
			d.seconds[k].SlotMs = max(1, d.seconds[k].SlotMs) - 1
		}
		job.FirstSecond, job.Timeline = d.rows.Start, d.seconds
		job.Trim()
	}
	return built, nil
}

// spend refuses timelines far longer than their rows, before they are allocated.
func (a *assembler) spend(seconds int64, f *file) error {
	if a.spent.Add(seconds) <= a.allowedSeconds {
		return nil
	}
	return f.blame(fmt.Errorf("the jobs last longer in all than the limit: %d seconds, plus %d for each row of JOBS and %d for each of "+
		"JOBS_TIMELINE. Check the jobs' end times, or export a shorter period", freeJobSeconds, secondsPerJobsRow, secondsPerTimelineRow))
}

// unpack gives a job a run's seconds. Unless they are held, their slot times are still one too high.
func (a *assembler) unpack(r run) error {
	d := &a.drafts[r.draft]
	if !d.counts {
		return nil
	}
	record := decoder{a.blocks[r.block], int(r.at)}
	head := record.runHead()
	var held []history.Second
	if r.kind == heldRecord {
		if held = a.spool.held(head.extent, head.count); d.held {
			d.seconds = held
			return nil
		}
	}
	seconds, packed := d.seconds[head.first-d.rows.Start:][:head.count], record.data[record.at:]
	for i, had := range seconds {
		var slotMs, runnable uint32
		if held != nil {
			slotMs, runnable = held[i].SlotMs+1, held[i].Runnable
		} else {
			var size int
			slotMs, runnable, size = getSecond(packed)
			packed = packed[size:]
		}
		if had != (history.Second{}) {
			if c, differs := disagreement(had, slotMs, runnable); differs && !d.unfinished {
				subject := fmt.Sprintf("job %.100q at %s", d.id, history.Format(head.first+int64(i)))
				return contradiction(d.file, a.files[head.file], subject, columnNames[c])
			}
			slotMs, runnable = max(slotMs, had.SlotMs), max(runnable, had.Runnable)
		}
		seconds[i] = history.Second{SlotMs: slotMs, Runnable: runnable}
	}
	return nil
}

func disagreement(had history.Second, slotMs, runnable uint32) (column, bool) {
	differ := func(a, b uint32) bool { return a != b && a != 0 && b != 0 }
	if differ(had.SlotMs, slotMs) {
		return periodSlotMs, true
	}
	return runnableUnits, differ(had.Runnable, runnable)
}

// jobOf returns the job without its timeline, and whether it counts.
func (a *assembler) jobOf(d *draft, place place) (history.Job, bool) {
	word := func(c column) string {
		if d.facts[c] == null {
			return ""
		}
		return a.words[d.facts[c]]
	}
	f := history.Facts{
		JobType: word(jobType), StatementType: word(statementType), ErrorReason: strings.ToLower(word(errorReason)),
		Own: bytes.HasPrefix(d.id, []byte(history.OwnJobPrefix)), CacheHit: d.facts[cacheHit] == 1,
		FreePipeline: place.freePipeline, Reserved: place.reserved,
		BytesBilled: d.facts[bytesBilled], BytesProcessed: d.facts[bytesProcessed],
	}
	if d.untyped {
		f.JobType = cmp.Or(f.JobType, "QUERY")
	}
	job := history.Job{
		CreatedMs: d.facts[createdAt], StartedMs: max(0, d.facts[startedAt]), OnDemandBytes: f.OnDemandBytes(),
		Project: a.projectIndexes[d.key.project+1], Reservation: place.index,
		External: f.External() || f.TrainsModel() && place.external, TrainsModel: f.TrainsModel(),
	}
	if d.facts[endedAt] != null {
		job.EndedMs = max(job.CreatedMs, d.facts[endedAt])
	}
	return job, f.Counts()
}

// spreadEndMs lets an unfinished job run until the export ends, but no faster than an on-demand project can.
func (a *assembler) spreadEndMs(d *draft) int64 {
	const onDemandSlots = 2000
	if d.facts[endedAt] != null {
		return d.facts[endedAt]
	}
	startMs := max(d.facts[createdAt], d.facts[startedAt])
	if d.facts[totalSlotMs] <= 0 {
		return startMs
	}
	return min(max(a.latestMs, startMs+d.facts[totalSlotMs]/onDemandSlots), d.facts[createdAt]+(maxJobDays*history.Day-1)*1000)
}

// lifeOf returns the seconds in which the export shows the job.
func (a *assembler) lifeOf(d *draft) (history.Period, error) {
	created := d.facts[createdAt] / 1000
	if d.rows == noSeconds {
		return history.Period{Start: created, End: max(created+1, (max(a.spreadEndMs(d), d.facts[startedAt]+1)+999)/1000)}, nil
	}
	stray := d.rows.Start
	if stray >= created-maxStraySeconds {
		if stray = d.rows.End - 1; d.facts[endedAt] != null && stray <= d.facts[endedAt]/1000+maxStraySeconds {
			return d.rows, nil
		}
		if d.facts[endedAt] == null && stray <= created+maxJobDays*history.Day {
			return d.rows, nil
		}
	}
	return d.rows, fmt.Errorf("was created at %s and has a period_start of %s, which is outside its life or past the limit of %d days. "+
		"Check that all times are in one time zone, or remove the row", history.Format(created), history.Format(stray), maxJobDays)
}

// noSeconds is the period that cover starts from.
var noSeconds = history.Period{Start: math.MaxInt64 / 2, End: 0}

func cover(a, b history.Period) history.Period {
	return history.Period{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}

// extent is the span of some jobs, with the files that hold its ends.
type extent struct {
	history.Period
	firstFile, lastFile *file
}

func (e *extent) add(other extent) {
	if other.Start < e.Start {
		e.Start, e.firstFile = other.Start, other.firstFile
	}
	if other.End > e.End {
		e.End, e.lastFile = other.End, other.lastFile
	}
}
