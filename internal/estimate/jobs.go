package estimate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// jobs are those of some streams, as many of them as the budget allows. They do not change once they are loaded.
type jobs struct {
	key          string
	request      history.Request
	sampling     history.Sampling
	set          *history.JobSet
	dependencies func() *pipeline.Dependencies // inferred when they are first needed
}

// sampling returns how the jobs of some streams fit into the budget.
func (e *Estimator) sampling(streams usage.Streams) history.Sampling {
	var classes history.WorkClasses
	for _, stream := range streams {
		classes.Add(&stream.Classes)
	}
	return e.config.Budget.SampleClasses(&classes)
}

// widened returns more streams in place of some, unless they would be sampled more thinly.
func (e *Estimator) widened(streams, more usage.Streams) usage.Streams {
	if e.sampling(more).OneIn <= e.sampling(streams).OneIn {
		return more
	}
	return streams
}

// loadJobs loads the jobs of some streams, and those of the chosen projects wherever they ran.
func (e *Estimator) loadJobs(ctx context.Context, location *usage.Location, streams usage.Streams) (*jobs, error) {
	request := location.Request
	request.Reservations = streams.Where(func(s usage.Stream) bool { return !s.Chosen }).Reservations()
	key := fmt.Sprintf("%#v", request)
	return e.jobs.Get(ctx, key, func() (*jobs, error) {
		sampling := e.sampling(location.Streams.Where(func(s usage.Stream) bool { return request.Wants(s.Stream) }))
		set, err := e.config.Source.Jobs(ctx, request, sampling)
		infer := func() *pipeline.Dependencies { return pipeline.Infer(set, sampling) }
		return &jobs{key, request, sampling, set, sync.OnceValue(infer)}, err
	})
}

// divide returns some jobs as workloads.
func (e *Estimator) divide(
	ctx context.Context, location *usage.Location, j *jobs, by scenario.Division,
) (*scenario.Work, error) {
	return e.work.Get(ctx, fmt.Sprintf("%s %#v", j.key, by), func() (*scenario.Work, error) {
		return scenario.Divide(j.request, location.Totals, j.set, j.sampling, by), nil
	})
}

// replayer prepares some jobs for replays.
func (e *Estimator) replayer(
	ctx context.Context, l *loaded, j *jobs, by scenario.Division,
) (*replay.Replayer, *scenario.Work, error) {
	in := replay.Input{
		Request: j.request, Totals: l.Location.Totals,
		ReservationFairness: l.Location.Inventory.ReservationFairness,
		BurstsAccepted:      l.trust.Accepts(finding.NoTimelineCode),
		NoRunnableAccepted:  l.trust.Accepts(finding.NoRunnableUnitsCode),
	}
	go j.dependencies() // This is the longest step, so it starts first.
	var err error
	if in.Work, err = e.divide(ctx, l.Location, j, by); err != nil {
		return nil, nil, err
	}
	key := fmt.Sprintf("%s %#v %t %t", j.key, by, in.BurstsAccepted, in.NoRunnableAccepted)
	for _, pool := range l.Location.Pools {
		real, wanted := replay.RealPool{Edition: pool.Edition, Epochs: pool.Epochs}, false
		for _, r := range pool.Reservations {
			wanted = wanted || slices.ContainsFunc(r.Streams, func(s usage.Stream) bool { return j.request.Wants(s.Stream) })
		}
		for i := 0; wanted && i < len(pool.Reservations); i++ {
			r := pool.Reservations[i]
			one := replay.RealReservation{
				Name: r.Name, Account: r.Account(), JobsUnknown: l.trust.EffectOn(r.Name).LendsNothing, ProjectCaps: r.ProjectCaps,
			}
			if !scenario.IsTemporary(l.Location.Inventory, r.Reservation, pool.Window.Period) {
				one.Seconds = r.LifeSeconds()
			}
			real.Reservations, key = append(real.Reservations, one), fmt.Sprintf("%s %q %t", key, r.Name, one.JobsUnknown)
		}
		if wanted {
			in.Pools = append(in.Pools, real)
		}
	}
	replayer, err := e.replayers.Get(ctx, key, func() (*replay.Replayer, error) {
		in.Dependencies = j.dependencies()
		return replay.New(ctx, in)
	})
	return replayer, in.Work, err
}
