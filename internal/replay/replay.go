// Package replay runs a window's jobs again under other settings.
//
// A job's estimate is its observed duration, plus its wait in a replay of the new settings, less its
// wait in a replay of the real ones. That cancels most of the replay's own error.
//
// The history is arranged once (record.go), and its jobs are unthrottled under one or two readings of what
// it leaves open (reading.go). Replaying the real settings calibrates each reading (real.go). A scenario is
// divided into independent replays (plan.go), each of which runs the loop (loop.go; start there).
// Their durations are summed (summary.go) and given bounds (bounds.go).
//
// A place is where work runs: a reservation, or on demand. A step is a job of a pipeline run.
package replay

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Replayer answers scenarios. It replays each group of reservations that share idle slots only once for the
// same settings and jobs, and a reservation that competes with no other only once for all baselines. Fluid
// scaling needs no replay of its own. It is safe for concurrent use, and bounds the cores that it takes.
type Replayer struct {
	central     *reading
	pessimistic *reading  // the same where the history leaves nothing open
	unexplained []float64 // by workload; see placeCheck
	jobSeconds  []float64 // likewise, as observed
	efforts     []int64   // by workload; see Replay
}

// New prepares the jobs and replays the real settings.
func New(ctx context.Context, in Input) (*Replayer, error) {
	progress.Report(ctx, "replaying the real settings", 0, 0)
	record, err := newRecord(ctx, &in)
	if err != nil {
		return nil, err
	}
	central, err := centralReading(ctx, record)
	if err != nil {
		return nil, err
	}
	r := &Replayer{central: central, pessimistic: central}
	worst := assumptions{
		pessimistic: true, hiddenWaits: record.lacksRunnableUnits() && !in.NoRunnableAccepted, burstiness: central.burstiness,
	}
	if !in.BurstsAccepted {
		worst.burstiness = moreBurstiness(central.burstiness)
	}
	if worst.hiddenWaits || !maps.Equal(worst.burstiness, central.burstiness) || slices.ContainsFunc(in.Pools, hasUnseen) {
		r.pessimistic, err = newReading(ctx, record, worst)
		if err != nil {
			return nil, err
		}
	}
	r.describeWorkloads()
	return r, nil
}

func hasUnseen(pool RealPool) bool {
	return slices.ContainsFunc(pool.Reservations, func(r RealReservation) bool { return r.JobsUnknown })
}

// effortPerJob is the cost of starting, ending and summing a job, in job-seconds.
const effortPerJob = 4

func (r *Replayer) describeWorkloads() {
	for i, observed := range r.central.observed {
		w := &r.central.workloads[i]
		var effort int64
		var ms, stepMs float64
		for k := range w.jobs {
			j := &w.jobs[k]
			effort += int64(j.seconds) + effortPerJob
			if j.isReplica() {
				continue
			}
			own := float64(max(1, j.weight)) * j.observedMs
			if ms += own; j.step != noStep {
				stepMs += own
			}
		}
		r.jobSeconds = append(r.jobSeconds, ms/1000)
		r.efforts = append(r.efforts, effort)
		r.unexplained = append(r.unexplained, r.central.checks[observed.place].unexplained+pipelineError*stepMs/max(1, ms))
	}
}

// plans returns the central plan of a scenario and the pessimistic one, which mostly needs the same replays.
func (r *Replayer) plans(s *scenario.Scenario) ([2]*plan, error) {
	workloads, err := r.central.assigned(s)
	if err != nil {
		return [2]*plan{}, err
	}
	central := r.central.newPlan(s, workloads, false)
	differs := r.pessimistic != r.central
	for i, reservation := range s.Reservations {
		differs = differs || reservation.JobsUnknown || central.places[i] != nil && central.places[i].queue.highest > 0
	}
	if !differs {
		return [2]*plan{central, central}, nil
	}
	return [2]*plan{central, r.pessimistic.newPlan(s, workloads, true)}, nil
}

// Run estimates a scenario. When every replay is remembered it costs microseconds for each workload.
func (r *Replayer) Run(ctx context.Context, s scenario.Scenario) (*Outcome, error) {
	return r.outcome(ctx, &s, func(p *plan) [][]spec { return slices.Concat(p.replays, p.neverShort) })
}

// Observed returns the durations that the jobs really had, grouped as a scenario assigns them. It bills nothing.
func (r *Replayer) Observed(ctx context.Context, s scenario.Scenario) (*Outcome, error) {
	return r.outcome(ctx, &s, func(p *plan) [][]spec { return p.neverShort })
}

func (r *Replayer) outcome(ctx context.Context, s *scenario.Scenario, needed func(*plan) [][]spec) (*Outcome, error) {
	plans, err := r.plans(s)
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range slices.Compact(slices.Clone(plans[:])) {
		p.start(ctx, group, needed(p))
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r.describe(s, plans), nil
}

// Replay is one of the replays that a scenario needs.
type Replay struct {
	Key    string // equal for replays that are made only once; it differs from run to run, so it has no order
	Effort int64  // about how many job-seconds it visits; the same in every run
}

// Replays lists what a scenario needs, whether or not it is remembered. It is cheap.
// Those that are never short serve every size, and do not count.
func (r *Replayer) Replays(s scenario.Scenario) (replays []Replay) {
	plans, err := r.plans(&s)
	if err != nil {
		return nil
	}
	for _, p := range slices.Compact(plans[:]) {
		for _, specs := range p.replays {
			replay := Replay{Key: strconv.FormatUint(uint64(keyOf(specs...)), 16)}
			if p.reading != r.central {
				replay.Key = "pessimistic " + replay.Key
			}
			for _, reservation := range withJobs(specs) {
				replay.Effort += r.central.window.Period.Seconds() / history.Minute
				for _, w := range reservation.workloads {
					replay.Effort += r.efforts[w]
				}
			}
			if !slices.Contains(replays, replay) {
				replays = append(replays, replay)
			}
		}
	}
	return replays
}

// SelfCheck takes the name of a real reservation, or history.OnDemand. It is zero for one without jobs.
func (r *Replayer) SelfCheck(reservation string) SelfCheck {
	if place := r.central.places[reservation]; place != nil {
		return r.central.checks[place].SelfCheck
	}
	return SelfCheck{}
}
