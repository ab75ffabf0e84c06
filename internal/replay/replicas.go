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

// replica returns one of the replicas for some dropped jobs.
func replica(dropped, index int64) job {
	copies := min((dropped+index)/replicaCount(dropped), math.MaxUint16)
	return job{lag: uint8(replicaLag * (index + 1)), copies: uint16(copies)}
}

func (j *job) isReplica() bool { return j.lag > 0 }

// workOfCopies returns the work of all of a job's copies.
func workOfCopies(work uint32, copies uint16) uint32 {
	return uint32(min(uint64(work)*uint64(copies), math.MaxUint32))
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
	eachSecond := func(replicas bool, visit func(j *job, second int64, work *uint32)) {
		for _, w := range s.workloads {
			jobs := r.workloads[w].jobs
			for i := range jobs {
				j := &jobs[i]
				profile := j.profile
				for k := 0; k < len(profile) && j.isReplica() == replicas; k++ {
					if profile[k] > 0 {
						visit(j, r.sources[j.source].FirstSecond+int64(j.lag)+int64(k), &profile[k])
					}
				}
			}
		}
	}
	dropped := func(second int64) float64 { return max(0, float64(load.At(second))-float64(kept.At(second))) }
	var both sync.WaitGroup
	both.Go(func() {
		eachSecond(true, func(j *job, second int64, work *uint32) { offered.Add(second, workOfCopies(*work, j.copies)) })
	})
	eachSecond(false, func(j *job, second int64, work *uint32) {
		kept.Add(second, *work)
		missing[j.workload] -= float64(*work)
	})
	both.Wait()
	eachSecond(true, func(j *job, second int64, work *uint32) {
		*work = uint32(float64(*work) * min(maxReplicaRate, dropped(second)/float64(offered.At(second))))
		taken.Add(second, workOfCopies(*work, j.copies))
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
