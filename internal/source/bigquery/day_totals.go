package bigquery

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// abandonedSeconds is the longest queue and the longest run together. A job
// with no end that has had no row for so long is not running.
const abandonedSeconds = 4 * history.Day

// dayTotals is what the jobs created on one day add up to, whenever they ran.
// Its times, other than the load's, are the starts of cells: see cutsOf.
type dayTotals struct {
	streams     map[history.Stream]*streamSums
	billed      map[string][]history.BilledMinute
	lastEnded   int64 // the hour of the last row of any finished job
	lastRunning int64 // and of any unfinished one
}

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
	project                        string
	cell                           int64
	slotMs, externalMs, unpricedMs int64
}

// cohort is the cells in which some jobs were created, first worked and last worked.
type cohort struct{ created, first, last int64 }

func (c cohort) touches(w history.Window) bool {
	return w.Contains(c.created) || w.SecondsOf(history.Period{Start: c.first, End: c.last + 1}) > 0
}

type projectJobs struct {
	cohort
	project                 string
	jobs, bytes, modelBytes int64
}

type classJobs struct {
	cohort
	class, jobs, seconds int64
}

type durationJobs struct{ created, ms, jobs int64 }

func decodeTotals(lines []string) (*dayTotals, error) {
	day := &dayTotals{streams: map[history.Stream]*streamSums{}, billed: map[string][]history.BilledMinute{}}
	for _, line := range lines {
		f := &fields{line: line}
		kind, stream, page := f.text(), history.Stream{Reservation: strings.Clone(f.text()), Chosen: f.flag()}, f.number()
		if day.streams[stream] == nil {
			day.streams[stream] = &streamSums{}
		}
		switch sums := day.streams[stream]; kind {
		case "load":
			sums.load = append(sums.load, decodeLoad(f, page))
		case "billed":
			for f.more() {
				minute := history.BilledMinute{Start: page + f.below(history.Day), SlotSeconds: f.amount()}
				day.billed[stream.Reservation] = append(day.billed[stream.Reservation], minute)
			}
		default:
			for f.more() {
				day.decodeSum(f, kind, sums)
			}
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	for _, minutes := range day.billed {
		slices.SortFunc(minutes, func(a, b history.BilledMinute) int { return cmp.Compare(a.Start, b.Start) })
	}
	return day, nil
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

func clamp32(amount int64) uint32 { return uint32(min(amount, math.MaxUint32)) }

func (d *dayTotals) decodeSum(f *fields, kind string, s *streamSums) {
	project := strings.Clone(f.text())
	key1, key2, key3, key4 := f.amount(), f.number(), f.amount(), f.below(int64(len(history.WorkClasses{})))
	sum1, sum2, sum3 := f.amount(), f.amount(), f.amount()
	switch {
	case kind == "use":
		s.use = append(s.use, projectUse{project, key1, sum1, sum2, sum3})
	case kind == "jobs":
		s.jobs = append(s.jobs, projectJobs{cohort{key1, key2, key3}, project, sum1, sum2, sum3})
	case kind == "class":
		s.classes = append(s.classes, classJobs{cohort{key1, key2, key3}, key4, sum1, sum2})
	case kind == "duration":
		s.durations = append(s.durations, durationJobs{key1, key2, sum1})
	case kind == "seen" && key2 == 0:
		d.lastEnded = max(d.lastEnded, key1)
	case kind == "seen":
		d.lastRunning = max(d.lastRunning, key1)
	default:
		f.fail("a known kind of sum")
	}
}

// mayChange reports whether a job of the day is running, or ended so lately that rows may be missing.
func (d *dayTotals) mayChange(now int64) bool {
	return d.lastRunning+abandonedSeconds > now || d.lastEnded+2*history.Hour > now
}

// size counts the day's jobs in some streams that a sampling keeps, roughly, and their timelines' seconds.
func (d *dayTotals) size(wants func(history.Stream) bool, sampling history.Sampling) history.Budget {
	var heavy, light history.Budget
	for stream, sums := range d.streams {
		for _, class := range sums.classes {
			size := &light
			if class.class >= int64(sampling.HeavyClass) {
				size = &heavy
			}
			if wants(stream) {
				size.Jobs += class.jobs
				size.Seconds += class.seconds
			}
		}
	}
	oneIn := max(1, sampling.OneIn)
	return history.Budget{Jobs: heavy.Jobs + light.Jobs/oneIn, Seconds: heavy.Seconds + light.Seconds/oneIn}
}

// selected returns the streams in which the request selects a job of the day.
func (d *dayTotals) selected(request history.Request) (streams []history.Stream) {
	for stream, sums := range d.streams {
		if request.Wants(stream) && slices.ContainsFunc(sums.classes, func(c classJobs) bool { return c.touches(request.Window) }) {
			streams = append(streams, stream)
		}
	}
	return streams
}

func (d *dayTotals) addTo(totals *history.Totals, request history.Request) {
	w := request.Window
	for _, stream := range d.selected(request) {
		d.streams[stream].addTo(totals.Stream(stream, w), w)
	}
	for _, name := range asSet(request.Reservations) {
		for _, minute := range d.billed[name] {
			if w.SecondsOf(history.Period{Start: minute.Start, End: minute.Start + history.Minute}) == history.Minute {
				totals.Billed[name] = append(totals.Billed[name], minute)
			}
		}
	}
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
			totals.ExternalSlotMs += use.externalMs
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
			totals.Durations[some.ms] += some.jobs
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
