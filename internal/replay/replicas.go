package replay

import (
	"math"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The load of the jobs that sampling dropped is known exactly, but not who waited behind whom. Served
// first, it would starve the rest. So each sampled job has replicas, which claim the fair shares of
// the jobs that it represents and do their work of each second.
const (
	// maxReplicaRate bounds how much harder than its sampled job a replica works.
	maxReplicaRate = 4
	// replicaLag keeps a sampled job from always meeting a crowd of its own copies.
	replicaLag = 70
	// Many copies in step are lumpier than the jobs were, so they are split among several replicas.
	copiesPerReplica = 24
	maxReplicas      = 3
)

// replicaCount returns how many replicas stand for some dropped jobs.
func replicaCount(dropped int64) int64 { return min(dropped, 1+dropped/copiesPerReplica, maxReplicas) }

// jobsFor returns how many jobs replay a source of some weight: itself, and its replicas.
func jobsFor(weight uint32) int32 { return 1 + int32(replicaCount(max(0, int64(weight)-1))) }

// replica returns one of the replicas for some dropped jobs.
func replica(dropped, index int64) job {
	copies := min((dropped+index)/replicaCount(dropped), math.MaxUint16)
	return job{lag: uint8(replicaLag * (index + 1)), copies: uint16(copies)}
}

func (j *job) isReplica() bool { return j.lag > 0 }

// addProfile adds the work of all of a job's copies to a series, from some second on.
func (r *reading) addProfile(to *history.Series, start int64, job int32, copies uint16) {
	for k, work := range r.profiles[job] {
		to.Add(start+int64(k), uint32(min(uint64(work)*uint64(copies), math.MaxUint32)))
	}
}

// shareOutDropped gives a stream's replicas the load that no kept job accounts for, while their profiles
// are still timelines. What they cannot take becomes fixed load, which its workloads carry in proportion.
func (r *reading) shareOutDropped(s *stream) {
	period, load := r.window.Period, s.totals.Load
	kept, offered, taken := history.NewSeries(period), history.NewSeries(period), history.NewSeries(period)
	missing := make([]float64, len(r.workloads)) // slot time that no job does
	for _, w := range s.workloads {
		missing[w] = float64(r.observed[w].SlotMs)
		for _, external := range r.observed[w].external {
			missing[w] -= float64(external.AddTo(kept, &r.window))
		}
	}
	sources := r.sourcesOf(s.workloads) // In this order, each job adds to nearly the same seconds as the last.
	eachReplica := func(visit func(index int32, start int64)) {
		for _, source := range sources {
			for k := int32(1); k < jobsFor(r.weights[source]); k++ {
				index := r.firstJobs[source] + k
				visit(index, r.sources[source].FirstSecond+int64(r.jobs[index].lag))
			}
		}
	}
	var both sync.WaitGroup
	both.Go(func() {
		eachReplica(func(index int32, start int64) { r.addProfile(offered, start, index, r.jobs[index].copies) })
	})
	for _, source := range sources {
		missing[r.workloadOf[source]] -= float64(r.sources[source].AddTo(kept, &r.window))
	}
	both.Wait()
	eachReplica(func(index int32, start int64) {
		for k, work := range r.profiles[index] {
			if second := start + int64(k); work > 0 {
				dropped := float64(max(0, int64(load.At(second))-int64(kept.At(second))))
				r.profiles[index][k] = uint32(float64(work) * min(maxReplicaRate, dropped/float64(offered.At(second))))
			}
		}
		r.addProfile(taken, start, index, r.jobs[index].copies)
	})
	rest := history.NewSeries(period)
	for second, slotMs := range load.Busy {
		rest.Add(second, slotMs-min(slotMs, history.AddSlotMs(kept.At(second), taken.At(second))))
	}
	var allMissing float64
	for _, w := range s.workloads {
		allMissing += max(0, missing[w])
	}
	for _, w := range s.workloads {
		if missing[w] > 0 {
			workload := &r.workloads[w]
			workload.droppedSlotMs, workload.rest, workload.restShare = missing[w], rest, missing[w]/allMissing
		}
	}
}
