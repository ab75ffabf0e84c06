package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// job is a job as it would run if it were never short of slots: the work that
// it would do in each second, from the first in which it has any.
type job struct {
	first    int32  // that second, counted from the window's start
	from, to uint32 // its cells; the one at to is always zero
	project  uint32
	created  uint32 // its place in the order of creation

	weight   uint32  // jobs that it stands for; zero if its duration does not count
	observed uint32  // duration, in milliseconds
	lost     float32 // seconds of that which its timeline shows it waiting for slots
	real     float32 // seconds that the replay of the real settings makes it wait
	correction
	class  uint8 // of its whole work
	atPeak bool
}

// shaper turns timelines into cells, which are slot-milliseconds.
type shaper struct {
	window       history.Window
	slotsPerUnit float64 // what a runnable unit would have used
	burstiness   float64 // how much faster than its average a job without a timeline works
}

// shape writes a job's cells, of which there are no more than its timeline has
// seconds, and sets first, from, to and lost. Work outside the window becomes idle time.
func (s shaper) shape(source *history.Job, cells []uint32, j *job) {
	span := source.Span()
	own := cells[j.from:][:len(source.Timeline)]
	waited := false
	for _, piece := range s.window.Pieces {
		shared := piece.Overlap(span)
		for i := shared.Start - span.Start; i < shared.End-span.Start; i++ {
			own[i] = source.Timeline[i].SlotMs
			waited = waited || source.Timeline[i].Runnable > 0
		}
	}
	switch {
	case waited:
		j.lost = float32(s.hasten(source, own))
	case source.Coarse && s.burstiness > 1:
		s.bunch(own)
	}
	lead, end := 0, len(own)
	for ; lead < end && own[lead] == 0; lead++ {
	}
	for ; end > lead && own[end-1] == 0; end-- {
	}
	j.first = int32(span.Start + int64(lead) - s.window.Start)
	j.from, j.to = j.from+uint32(lead), j.from+uint32(end)
	if lead == end {
		j.first = 0
	}
}

// hasten shortens each second that had runnable units to the least time that
// its work could take, and returns the seconds saved.
func (s shaper) hasten(source *history.Job, own []uint32) (lost float64) {
	whole := s.window.SecondsOf(source.Span()) == int64(len(own))
	start := clamp(float64(source.StartedMs-source.FirstSecond*1000)/1000, 0, 0.9)
	end := float64(len(own))
	if source.EndedMs != 0 {
		end = clamp(float64(source.EndedMs-source.FirstSecond*1000)/1000, max(start, end-1)+0.1, end)
	}
	var before float64
	for i := range own {
		work, units := own[i], float64(source.Timeline[i].Runnable)
		if !whole && !s.window.Contains(source.FirstSecond+int64(i)) {
			units, before = 0, 0
		}
		from := max(float64(i), start)
		took := min(float64(i+1), end) - from
		least := took
		// Units are read at the end of a second, so each is averaged with the one before.
		if waiting := 1000 * s.slotsPerUnit * (before + units) / 2; waiting > 0 {
			least = float64(work) / (float64(work)/took + waiting)
		}
		before, own[i] = units, 0
		place(own[:i+1], from-lost, least, work)
		lost += took - least
	}
	return lost
}

// place adds work that takes at most a second, from some time on.
func place(cells []uint32, at, seconds float64, work uint32) {
	i := min(int(at+1e-9), len(cells)-1)
	if over := at + seconds - float64(i+1); over > 1e-9 && i+1 < len(cells) {
		late := uint32(float64(work) * min(1, over/seconds))
		cells[i+1], work = add(cells[i+1], late), work-late
	}
	cells[i] = add(cells[i], work)
}

// bunch does a job's work in the first part of its time.
func (s shaper) bunch(own []uint32) {
	lead := 0
	for ; lead < len(own) && own[lead] == 0; lead++ {
	}
	for i := range own[lead:] {
		work := own[lead+i]
		own[lead+i] = 0
		place(own[lead:], float64(i)/s.burstiness, 1/s.burstiness, work)
	}
}

func add(a, b uint32) uint32 { return uint32(min(uint64(a)+uint64(b), math.MaxUint32)) }

func clamp(value, lowest, highest float64) float64 { return min(max(value, lowest), highest) }
