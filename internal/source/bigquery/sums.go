package bigquery

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// streamSums is what the jobs of a stream that a sample dropped add up to.
// Its times, other than the load's, are the starts of cells: see cutsOf.
type streamSums struct {
	load      []hourLoad
	use       []projectUse
	jobs      []projectJobs
	classes   []classJobs
	durations []durationJobs
}

// hourLoad is the busy seconds of an hour.
type hourLoad struct {
	start   int64
	offsets []uint16
	slotMs  []uint32
}

type projectUse struct {
	project                          string
	cell                             int64
	slotMs, noRunnableMs, unpricedMs int64
}

// jobCells is the cells in which some jobs were created, first worked and last worked.
type jobCells struct{ created, first, last int64 }

func (c jobCells) touches(w history.Window) bool {
	return w.Contains(c.created) || w.SecondsOf(history.Period{Start: c.first, End: c.last + 1}) > 0
}

type projectJobs struct {
	jobCells
	project                 string
	jobs, bytes, modelBytes int64
}

type classJobs struct {
	jobCells
	class, jobs, seconds int64
}

type durationJobs struct{ created, ms, jobs int64 }

// decode reads the rest of a row of sql/sums.sql.
func (s *streamSums) decode(f *fields, kind string, page int64) {
	if kind == "load" {
		s.load = append(s.load, decodeLoad(f, page))
	}
	for f.more() {
		project := strings.Clone(f.text())
		key1, key2, key3, key4 := f.amount(), f.number(), f.amount(), f.workClass()
		sum1, sum2, sum3 := f.amount(), f.amount(), f.amount()
		switch kind {
		case "use":
			s.use = append(s.use, projectUse{project, key1, sum1, sum2, sum3})
		case "count":
			s.jobs = append(s.jobs, projectJobs{jobCells{key1, key2, key3}, project, sum1, sum2, sum3})
		case "class":
			s.classes = append(s.classes, classJobs{jobCells{key1, key2, key3}, key4, sum1, sum2})
		case "duration":
			s.durations = append(s.durations, durationJobs{key1, key2, sum1})
		default:
			f.fail("a known kind of sum")
		}
	}
}

func decodeLoad(f *fields, start int64) hourLoad {
	seconds := strings.Count(f.line, ",") / 2
	hour := hourLoad{start, make([]uint16, 0, seconds), make([]uint32, 0, seconds)}
	for f.more() {
		hour.offsets = append(hour.offsets, uint16(f.below(history.Hour)))
		hour.slotMs = append(hour.slotMs, clamp32(f.amount()))
	}
	return hour
}

// touches reports whether any of the jobs was created in a window or ran in it.
func (s *streamSums) touches(w history.Window) bool {
	return slices.ContainsFunc(s.classes, func(c classJobs) bool { return c.touches(w) })
}

func (s *streamSums) addTo(totals *history.StreamTotals, w history.Window) {
	for _, hour := range s.load {
		hour.addTo(totals.Load, w)
	}
	for _, use := range s.use {
		if w.Contains(use.cell) {
			project := totals.Project(use.project)
			project.SlotMs += use.slotMs
			project.UnpricedSlotMs += use.unpricedMs
			totals.NoRunnableSlotMs += use.noRunnableMs
		}
	}
	for _, some := range s.jobs {
		if !some.touches(w) {
			continue
		}
		if project := totals.Project(some.project); w.Contains(some.created) {
			project.Jobs += some.jobs
			project.OnDemandBytes += some.bytes
			project.ModelBytes += some.modelBytes
		}
	}
	for _, some := range s.classes {
		if some.touches(w) {
			totals.Classes[some.class].Jobs += some.jobs
			totals.Classes[some.class].Seconds += some.seconds
		}
	}
	for _, some := range s.durations {
		if w.Contains(some.created) {
			totals.Durations.Add(some.ms, some.jobs)
		}
	}
}

func (h hourLoad) addTo(load *history.Series, w history.Window) {
	for _, piece := range w.Pieces {
		if piece.Overlap(history.Period{Start: h.start, End: h.start + history.Hour}).Seconds() == 0 {
			continue
		}
		for i, offset := range h.offsets {
			if second := h.start + int64(offset); piece.Contains(second) {
				load.Add(second, h.slotMs[i])
			}
		}
	}
}
