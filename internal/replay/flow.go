package replay

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// flow is one stream, ready to replay.
type flow struct {
	stream   history.Stream
	sources  []*history.Job
	jobs     []job           // by source
	fixed    *history.Series // load that is not replayed job by job: ML_EXTERNAL work and what sampling dropped
	external []*history.Job
	pending  float64 // seconds that its jobs spent queued before they started
}

// newFlows shapes the jobs of the streams that matter, and returns them in a
// fixed order with the cells that they refer to.
func newFlows(in *Input, burstiness float64) (flows []*flow, cells []uint32) {
	byStream := map[history.Stream]*flow{}
	for stream, totals := range in.Totals.Streams {
		if in.home(stream) >= 0 || slices.ContainsFunc(in.Lanes, func(l Lane) bool { return slices.Contains(l.Streams, stream) }) {
			var count int64
			for _, class := range totals.Classes {
				count += class.Jobs / max(1, in.Sampling.OneIn)
			}
			byStream[stream] = &flow{stream: stream, sources: make([]*history.Job, 0, count), jobs: make([]job, 0, count)}
		}
	}
	var last *flow
	size := 0
	var created uint32
	for stream, source := range in.Jobs.Selected(in.Request) {
		if last == nil || last.stream != stream {
			last = byStream[stream]
		}
		switch {
		case last == nil:
		case source.External:
			last.external = append(last.external, source)
		default:
			last.sources, last.jobs = append(last.sources, source), append(last.jobs, job{from: uint32(size), created: created})
			size, created = size+len(source.Timeline)+1, created+1
		}
	}
	for _, stream := range in.Totals.SortedStreams() {
		if f := byStream[stream]; f != nil {
			flows = append(flows, f)
		}
	}
	cells = make([]uint32, size)
	for _, f := range flows {
		f.shape(in, shaper{in.Request.Window, slotsPerUnit(f.sources), burstiness}, cells)
		if totals := in.Totals.Streams[f.stream]; in.Sampling.OneIn > 1 || totals.ExternalSlotMs > 0 {
			f.fixed = remainder(in.Request.Window, totals.Load, f.sources)
		}
	}
	return flows, cells
}

// home returns the lane in which a stream really ran, or -1.
func (in *Input) home(stream history.Stream) int {
	if stream.Reservation == history.OnDemand {
		return -1
	}
	return slices.IndexFunc(in.Lanes, func(l Lane) bool { return l.Name == stream.Reservation })
}

func (f *flow) shape(in *Input, s shaper, cells []uint32) {
	var atPeak *usage.Seconds
	if home := in.home(f.stream); home >= 0 {
		atPeak = in.Lanes[home].Account.AtPeak
	}
	inParallel(len(f.jobs), func(i int) {
		source, j := f.sources[i], &f.jobs[i]
		s.shape(source, cells, j)
		j.project, j.atPeak = source.Project, atPeak.Count(source.Span()) > 0
		j.class = uint8(min(history.WorkClass(source.SlotMs()/1000)/2, handoverClasses-1))
		if source.EndedMs != 0 && s.window.Contains(source.CreatedMs/1000) {
			j.weight = uint32(max(1, in.Sampling.Weight(source)))
			j.observed = uint32(min(max(0, source.EndedMs-source.CreatedMs), math.MaxUint32))
		}
	})
	for i, source := range f.sources {
		// Every job takes a moment to start; only a longer wait is a queue.
		if queuedMs := source.StartedMs - source.CreatedMs; queuedMs > startUpMs {
			f.pending += float64(f.jobs[i].weight) * float64(queuedMs-startUpMs) / 1000
		}
	}
}

const startUpMs = 2000

// remainder returns the load that some jobs do not account for.
func remainder(window history.Window, load *history.Series, jobs []*history.Job) *history.Series {
	kept, rest := loadOf(window, jobs), history.NewSeries(window.Period)
	for second, slotMs := range load.Busy {
		rest.Add(second, slotMs-min(slotMs, kept.At(second)))
	}
	return rest
}

func loadOf(window history.Window, jobs []*history.Job) *history.Series {
	load := history.NewSeries(window.Period)
	for _, source := range jobs {
		source.AddTo(load, window)
	}
	return load
}

// inParallel calls do for each index below count, in no order.
func inParallel(count int, do func(i int)) {
	var group sync.WaitGroup
	share := max(4096, count/runtime.GOMAXPROCS(0)+1)
	for from := 0; from < count; from += share {
		group.Go(func() {
			for i := from; i < min(count, from+share); i++ {
				do(i)
			}
		})
	}
	group.Wait()
}
