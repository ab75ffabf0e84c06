package files

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"slices"
	"strconv"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// A parsed history is cached as a head and pages of jobs, which all cores can work on.
const pageJobs = 1 << 15

var errNotStored = errors.New("the history is not in the cache")

// storedHead is a history without its jobs.
type storedHead struct {
	Recorded    history.Recorded
	Jobs        int
	Projectless bool
}

// shelf is where one content's entries are.
type shelf struct {
	store              *cache.Store
	build, fingerprint string
}

func (s shelf) key(page int) cache.Key {
	return cache.NewKey("parsed files", s.build, s.fingerprint, strconv.Itoa(page))
}

const headPage = -1

// put gives up at the first failure, which costs only time. The head goes last, so it marks a whole history.
func (s shelf) put(ctx context.Context, content *loaded) {
	pages, buffers := slices.Collect(slices.Chunk(content.Set.Jobs, pageJobs)), make([][]byte, cores())
	err := inParallel(ctx, len(pages), func(core, page int) error {
		buffers[core] = appendJobs(buffers[core][:0], pages[page])
		return s.store.Put(s.key(page), buffers[core])
	})
	head := storedHead{content.Recorded, len(content.Set.Jobs), content.projectless}
	head.Recorded.Set.Jobs = nil
	var encoded bytes.Buffer
	if err == nil && gob.NewEncoder(&encoded).Encode(head) == nil {
		_ = s.store.Put(s.key(headPage), encoded.Bytes())
	}
}

func (s shelf) get(ctx context.Context) (*loaded, error) {
	var head storedHead
	encoded, found := s.store.Get(s.key(headPage))
	if !found || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&head) != nil || uint(head.Jobs) > uint(history.DefaultBudget.Jobs) {
		return nil, errNotStored
	}
	set := &head.Recorded.Set
	set.Jobs = make([]history.Job, head.Jobs)
	pages := slices.Collect(slices.Chunk(set.Jobs, pageJobs))
	return &loaded{Recorded: head.Recorded, projectless: head.Projectless}, inParallel(ctx, len(pages), func(_, page int) error {
		if encoded, found := s.store.Get(s.key(page)); !found || !decodeJobs(encoded, pages[page], set) {
			return errNotStored
		}
		return nil
	})
}

func flag(set bool, bit int) int64 {
	if set {
		return 1 << bit
	}
	return 0
}

// appendJobs writes each job, each timeline, and the padding that getSecond needs.
func appendJobs(to []byte, jobs []history.Job) []byte {
	for i := range jobs {
		job := &jobs[i]
		for _, n := range [...]int64{
			job.CreatedMs, job.StartedMs, job.EndedMs, job.FirstSecond, job.OnDemandBytes, int64(job.Project), int64(job.Reservation),
			flag(job.External, 0) | flag(job.TrainsModel, 1) | flag(job.Coarse, 2), int64(len(job.Timeline)),
		} {
			to = appendNumber(to, n)
		}
	}
	for i := range jobs {
		to = slices.Grow(to, len(jobs[i].Timeline)*maxSecondBytes)
		at, room := len(to), to[:cap(to)]
		for _, second := range jobs[i].Timeline {
			at += putSecond(room[at:], second.SlotMs, second.Runnable)
		}
		to = to[:at]
	}
	return append(to, make([]byte, maxSecondBytes)...)
}

// decodeJobs fills jobs, and reports whether the page made sense.
func decodeJobs(page []byte, jobs []history.Job, tables *history.JobSet) bool {
	d, lengths, total := decoder{data: page}, make([]int64, len(jobs)), int64(0)
	for i := range jobs {
		job := &jobs[i]
		job.CreatedMs, job.StartedMs, job.EndedMs, job.FirstSecond, job.OnDemandBytes = d.number(), d.number(), d.number(), d.number(), d.number()
		job.Project, job.Reservation = uint32(d.number()), uint32(d.number())
		flags := d.number()
		job.External, job.TrainsModel, job.Coarse, lengths[i] = flags&1 != 0, flags&2 != 0, flags&4 != 0, d.number()
		if int(job.Project) >= len(tables.Projects) || int(job.Reservation) >= len(tables.Reservations) ||
			lengths[i] < 0 || lengths[i] > int64(len(page))-total {
			return false
		}
		total += lengths[i]
	}
	seconds, packed := make([]history.Second, total), page[d.at:]
	for i := range seconds {
		if len(packed) < maxSecondBytes {
			return false
		}
		slotMs, runnable, size := getSecond(packed)
		seconds[i], packed = history.Second{SlotMs: slotMs, Runnable: runnable}, packed[min(size, maxSecondBytes):]
	}
	for i, n := range lengths {
		if n > 0 {
			jobs[i].Timeline, seconds = seconds[:n:n], seconds[n:]
		}
	}
	return len(packed) == maxSecondBytes
}
