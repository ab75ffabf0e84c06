package estimate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// workload is one project's jobs that ran in one place: a reservation, or history.OnDemand.
type workload struct{ reservation, project string }

// jobHistory is the jobs of some streams, as many of them as the budget allows. It does not change once it is loaded.
type jobHistory struct {
	key      string
	request  history.Request
	sampling history.Sampling
	set      *history.JobSet

	// Each of these is computed when it is first needed.
	dependencies func() *pipeline.Dependencies
	traits       func() map[workload]workloadTraits
}

// sampling returns how the jobs of some streams fit into the budget.
func (e *Estimator) sampling(d *dataset, streams []history.Stream) history.Sampling {
	some := history.NewTotals()
	for _, stream := range streams {
		some.Streams[stream] = d.totals.Streams[stream]
	}
	return e.config.Budget.Sample(some)
}

// jobHistory loads the jobs of some streams, and those of the chosen projects wherever they ran.
func (e *Estimator) jobHistory(ctx context.Context, d *dataset, streams []history.Stream) (*jobHistory, error) {
	request := history.Request{Window: d.window(), Chosen: d.request.Chosen}
	for _, stream := range streams {
		if !stream.Chosen {
			request.Reservations = append(request.Reservations, stream.Reservation)
		}
	}
	slices.Sort(request.Reservations)
	key := fmt.Sprintf("%v %q", request.Window, [][]string{request.Reservations, request.Chosen})
	return e.jobs.Get(ctx, key, func() (*jobHistory, error) {
		sampling := e.sampling(d, d.streams(request.Wants))
		set, err := e.config.Source.Jobs(ctx, request, sampling)
		if err != nil {
			return nil, err
		}
		jobs := &jobHistory{key: key, request: request, sampling: sampling, set: set}
		jobs.dependencies = sync.OnceValue(func() *pipeline.Dependencies { return pipeline.Infer(set, sampling) })
		jobs.traits = sync.OnceValue(func() map[workload]workloadTraits {
			return jobs.traitsOf(d.workloads(d.streams(request.Wants)))
		})
		return jobs, nil
	})
}

// findings says if the jobs are only a sample.
func (j *jobHistory) findings() []finding.Finding {
	if j.sampling.KeepsAll() {
		return nil
	}
	return []finding.Finding{finding.Sampled(j.sampling.OneIn)}
}

// of yields the jobs of some workloads, each with its workload's index. It goes
// through them as they lie in memory, which is several times quicker than by workload.
func (j *jobHistory) of(workloads []workload) iter.Seq2[int, *history.Job] {
	indexes, projects := make([][]int, len(j.set.Reservations)), map[string]int{}
	for project, id := range j.set.Projects {
		projects[id] = project
	}
	for k, w := range workloads {
		reservation := slices.Index(j.set.Reservations, w.reservation)
		project, hasJobs := projects[w.project]
		if reservation < 0 || !hasJobs {
			continue
		}
		if indexes[reservation] == nil {
			indexes[reservation] = slices.Repeat([]int{-1}, len(j.set.Projects))
		}
		indexes[reservation][project] = k
	}
	return func(yield func(int, *history.Job) bool) {
		for i := 0; i < len(j.set.Jobs) && len(workloads) > 0; i++ {
			job := &j.set.Jobs[i]
			if byProject := indexes[job.Reservation]; byProject != nil && byProject[job.Project] >= 0 {
				if !yield(byProject[job.Project], job) {
					return
				}
			}
		}
	}
}

// workloadTraits are what a workload's jobs show of where it can run. They are zero for one without jobs.
type workloadTraits struct {
	firstCreatedMs, lastCreatedMs int64
	continuous, external          bool
	maybeQueued                   bool // Some job without a start time may have waited.
}

// mayHaveQueued reports whether a job that has no start time can have waited longer than any job takes to start.
func mayHaveQueued(job *history.Job) bool {
	const firstWorkMs = 1000 // This is how long a job that has started may show no slot time.
	if job.StartedMs != 0 || job.EndedMs == 0 || job.Timeline.Len() == 0 {
		return false
	}
	latestStartMs := job.EndedMs
	if !job.Coarse {
		working := slices.IndexFunc(job.Timeline.SlotMs, func(slotMs uint32) bool { return slotMs > 0 })
		latestStartMs = (job.FirstSecond + int64(working)) * 1000
	}
	return latestStartMs-job.CreatedMs >= replay.StartUpMs+firstWorkMs
}

func (j *jobHistory) traitsOf(workloads []workload) map[workload]workloadTraits {
	all := make([]workloadTraits, len(workloads))
	for k, job := range j.of(workloads) {
		t := &all[k]
		t.maybeQueued = t.maybeQueued || mayHaveQueued(job)
		if t.firstCreatedMs == 0 {
			t.firstCreatedMs = job.CreatedMs
		}
		t.lastCreatedMs, t.continuous, t.external = job.CreatedMs, t.continuous || job.Continuous, t.external || job.External
	}
	traits := map[workload]workloadTraits{}
	for k, w := range workloads {
		traits[w] = all[k]
	}
	return traits
}

// workloads returns those of some streams, in a fixed order.
func (d *dataset) workloads(streams []history.Stream) (workloads []workload) {
	for _, stream := range streams {
		byID, _ := d.projects([]history.Stream{stream})
		for _, id := range sortedKeys(byID) {
			workloads = append(workloads, workload{stream.Reservation, id})
		}
	}
	return workloads
}

// streamOf returns the stream that a workload is part of.
func (d *dataset) streamOf(w workload) history.Stream {
	return d.request.StreamOf(w.reservation, w.project)
}

// totalsOf returns the exact sums of a workload.
func (d *dataset) totalsOf(w workload) history.ProjectTotals {
	if stream := d.totals.Streams[d.streamOf(w)]; stream != nil && stream.Projects[w.project] != nil {
		return *stream.Projects[w.project]
	}
	return history.ProjectTotals{}
}

// replayer prepares some jobs for replays.
func (e *Estimator) replayer(ctx context.Context, d *dataset, jobs *jobHistory) (*replay.Replayer, error) {
	in := replay.Input{
		Request: jobs.request, Totals: d.totals, Jobs: jobs.set, Sampling: jobs.sampling,
		ReservationFairness: d.inventory.ReservationFairness,
	}
	// A pool none of whose jobs are here has nothing to replay, and datasets that differ only in it share a replayer.
	pools := where(d.pools, func(p *pool) bool {
		return slices.ContainsFunc(p.reservations, func(r *reservation) bool {
			return slices.ContainsFunc(r.streams(), jobs.request.Wants)
		})
	})
	key := jobs.key
	for _, p := range pools {
		key += fmt.Sprintf(" %q", namesOf(p.reservations))
	}
	return e.replayers.Get(ctx, key, func() (*replay.Replayer, error) {
		in.Work = scenario.Divide(in.Request, in.Totals, in.Jobs, in.Sampling, scenario.Division{})
		var group sync.WaitGroup
		group.Go(func() { in.Dependencies = jobs.dependencies() })
		for _, p := range pools {
			real := replay.RealPool{Edition: p.edition, Epochs: p.epochs}
			for _, r := range p.reservations {
				real.Reservations = append(real.Reservations, replay.RealReservation{
					Name: r.Name, Account: r.account(), Unseen: r.unseen(nil), Seconds: r.lifeSeconds(),
				})
			}
			in.Pools = append(in.Pools, real)
		}
		group.Wait()
		return replay.New(ctx, in)
	})
}
