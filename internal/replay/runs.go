package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// runSet is the pipeline runs whose replayed steps lie in the same workloads, which are of one project.
type runSet struct {
	workloads []int // ascending
	runs      []run // by their starts
	partial   bool  // some step is in no workload
}

type run struct {
	*pipeline.Run
	firstStep int32 // index into reading.steps
	timed     bool
}

// sortRuns hands each run that has a replayed step to its set.
func (r *record) sortRuns(dependencies *pipeline.Dependencies) {
	if dependencies == nil {
		return
	}
	sets := map[string]int{}
	var workloads []int
	for i := range dependencies.Runs {
		found, partial := &dependencies.Runs[i], false
		workloads = workloads[:0]
		for _, s := range found.Steps {
			if w := int(r.workloadOf[s.Job]); w == noWorkload {
				partial = true
			} else if at, known := slices.BinarySearch(workloads, w); !known {
				workloads = slices.Insert(workloads, at, w)
			}
		}
		if len(workloads) == 0 {
			continue
		}
		key := groupingKey(workloads)
		if _, known := sets[key]; !known {
			for _, w := range workloads {
				r.observed[w].runSets = append(r.observed[w].runSets, len(r.runSets))
			}
			sets[key], r.runSets = len(r.runSets), append(r.runSets, runSet{workloads: slices.Clone(workloads)})
		}
		set := &r.runSets[sets[key]]
		set.runs, set.partial = append(set.runs, run{found, r.stepCount, found.Timed(r.window)}), set.partial || partial
		r.stepCount += int32(len(found.Steps))
	}
}

// runSetsOf returns the sets that have a step in some workloads, ascending.
func (r *record) runSetsOf(workloads []int) (sets []int) {
	for _, w := range workloads {
		sets = append(sets, r.observed[w].runSets...)
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

// hoursInRuns returns, for each hour of the window, whether a run of some sets was under way near its start.
func (r *record) hoursInRuns(sets []int) []bool {
	const margin = 5 // seconds
	inRun := make([]bool, r.window.Period.Seconds()/history.Hour+1)
	for _, set := range sets {
		for _, run := range r.runSets[set].runs {
			hour := max(0, int(math.Ceil((r.sinceStart(run.StartMs)-margin)/history.Hour)))
			for ; hour < len(inRun) && (run.EndMs == 0 || float64(hour*history.Hour) < r.sinceStart(run.EndMs)+margin); hour++ {
				inRun[hour] = true
			}
		}
	}
	return inRun
}

// links are the pairs of workloads that share a run, but not their place.
type links [][2]int

// linksBetween takes each workload's place, which may be scenario.LeftOut.
func (r *record) linksBetween(places []int) (found links) {
	for _, set := range r.runSets {
		first := noWorkload
		for _, w := range set.workloads {
			switch {
			case places[w] == scenario.LeftOut:
			case first == noWorkload:
				first = w
			case places[w] != places[first]:
				found = append(found, [2]int{first, w})
			}
		}
	}
	return found
}

// touch reports whether any link ends in some workloads, which are ascending.
func (l links) touch(workloads []int) bool {
	return slices.ContainsFunc(l, func(link [2]int) bool {
		_, from := slices.BinarySearch(workloads, link[0])
		_, to := slices.BinarySearch(workloads, link[1])
		return from || to
	})
}

// join divides specs into replays. Those that a pipeline links are in the same.
func (l links) join(specs []spec) (replays [][]spec) {
	replayOf, specOf := make([]int, len(specs)), map[int]int{}
	for i := range specs {
		replayOf[i] = i
		for _, one := range specs[i].reservations {
			for k := 0; one.linked && k < len(one.workloads); k++ {
				specOf[one.workloads[k]] = i
			}
		}
	}
	for _, link := range l {
		from, to := replayOf[specOf[link[0]]], replayOf[specOf[link[1]]]
		for i := 0; from != to && i < len(specs); i++ {
			if replayOf[i] == from {
				replayOf[i] = to
			}
		}
	}
	replays = make([][]spec, len(specs))
	for i, replay := range replayOf {
		replays[replay] = append(replays[replay], specs[i])
	}
	return slices.DeleteFunc(replays, func(specs []spec) bool { return specs == nil })
}
