package replay

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// realSpecs returns the replays of the real settings. Every workload is in one.
func (r *reading) realSpecs() (specs []spec) {
	for _, pool := range r.pools {
		reservations, epochs := make([]reservationSpec, len(pool.Reservations)), slices.Clone(pool.Epochs)
		for i, reservation := range pool.Reservations {
			if reservation.Name == history.OnDemand {
				continue
			}
			place := r.places[reservation.Name]
			reservations[i] = r.newReservationSpec(reservation.Name, i, place.workloads, 1)
			for k := range epochs {
				settings := epochs[k].Reservations[i]
				settings.Concurrency = place.queue.believed().limit(settings)
				epochs[k].Pool = epochs[k].With(i, settings)
				if r.pessimistic && reservation.Unseen {
					epochs[k].Pool = withoutUnseen(epochs[k].Pool, i)
				}
			}
		}
		specs = append(specs, split(reservations, epochs)...)
	}
	for name, place := range r.places {
		switch {
		case len(place.workloads) == 0 || place.epochs != nil:
		case name == history.OnDemand:
			specs = append(specs, r.onDemandSpec(place.workloads, 1))
		default:
			specs = append(specs, r.unlimitedSpec(place.workloads))
		}
	}
	return specs
}

// replayReal replays what really happened, and learns from the difference.
func (r *reading) replayReal(ctx context.Context) error {
	for _, place := range r.places {
		r.checks[place] = &placeCheck{}
	}
	specs := r.realSpecs()
	for _, borrowers := range []bool{false, true} { // Borrowers need the replays of their lenders.
		group, ctx := errgroup.WithContext(ctx)
		for i := range specs {
			if borrowers == (len(specs[i].lenders) > 0) {
				group.Go(func() error { return r.learnFrom(ctx, &specs[i]) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, s := range specs {
			for _, one := range s.reservations {
				r.realGroupings[groupingKey(one.workloads)] = one.grouping
			}
		}
	}
	return nil
}

// learnFrom replays one spec of the real settings. The first pass starts every job when it really did, which
// shows how well waiting for slots is reproduced. Where there are queues or pipelines, a second pass lets them
// decide the starts. What it then gets wrong is kept as residuals, so that the real settings give the real times.
func (r *reading) learnFrom(ctx context.Context, real *spec) error {
	if err := r.regroup(ctx, real, func(*reservationSpec) bool { return true }); err != nil {
		return err
	}
	if err := r.prepareLenders(ctx, real); err != nil {
		return err
	}
	asStarted := real.withoutQueues()
	startsMove := asStarted.key() != real.key() || slices.ContainsFunc(real.reservations, r.hasRuns)
	var ranked sync.WaitGroup
	defer ranked.Wait()
	for _, one := range real.reservations {
		if one.grouping != nil && !startsMove {
			ranked.Go(func() { one.ranking() })
		}
	}
	err := r.simulate(ctx, &asStarted, func(s *simulation) {
		ranked.Wait()
		for _, state := range s.stepped {
			r.calibrate(state.grouping, s.effects)
		}
		if !startsMove {
			r.conclude(ctx, real, s)
		}
	})
	if err != nil || !startsMove {
		return err
	}

	err = r.regroup(ctx, real, func(one *reservationSpec) (changed bool) {
		for _, w := range one.workloads {
			changed = r.unqueue(&r.workloads[w]) || changed
			r.linkRuns(w)
		}
		return changed || r.hasRuns(*one)
	})
	for _, one := range real.reservations {
		if err == nil && r.hasRuns(one) {
			err = r.unthrottleRuns(ctx, one)
		}
	}
	if err != nil {
		return err
	}
	return r.simulate(ctx, real, func(s *simulation) {
		for _, state := range s.stepped {
			for _, w := range state.workloads {
				r.keepResiduals(&r.workloads[w], s.effects, s.progress[w])
			}
		}
		r.conclude(ctx, real, s)
	})
}

func (r *reading) hasRuns(one reservationSpec) bool {
	return slices.ContainsFunc(one.workloads, func(w int) bool { return len(r.observed[w].runs) > 0 })
}

// regroup makes a new grouping for each reservation that has jobs and for which a function reports true.
func (r *reading) regroup(ctx context.Context, s *spec, needed func(*reservationSpec) bool) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range s.reservations {
		one := &s.reservations[i]
		goOnCore(ctx, group, func() {
			if len(one.workloads) > 0 && needed(one) {
				one.grouping = r.newGrouping(one.workloads)
			}
		})
	}
	return group.Wait()
}

func (s *spec) withoutQueues() spec {
	without := *s
	without.epochs = slices.Clone(s.epochs)
	for i := range without.epochs {
		settings := slices.Clone(s.epochs[i].Reservations)
		for k := range settings {
			settings[k].Concurrency = 0
		}
		without.epochs[i].Reservations = settings
	}
	return without
}

// unthrottleRuns finds when the steps of a reservation's pipelines run if they are never short.
func (r *reading) unthrottleRuns(ctx context.Context, one reservationSpec) error {
	unlimited := r.unlimitedSpec(one.workloads)
	unlimited.reservations[0].grouping = one.grouping
	return r.simulate(ctx, &unlimited, func(s *simulation) {
		for _, index := range one.workloads {
			w := &r.workloads[index]
			w.unthrottledRuns = s.progress[index]
			for _, step := range w.steps {
				w.unthrottledMoves = append(w.unthrottledMoves, s.effects[step.job].moved)
			}
		}
	})
}

func (r *reading) keepResiduals(w *workload, effects []effect, runs []runProgress) {
	w.hasResiduals = true
	for i, e := range w.own(effects) {
		j := &w.jobs[i]
		j.residual = w.change(j, e)
		w.realChange += float64(j.residual)
		w.unthrottledChange += float64(w.change(j, effect{}))
	}
	for i := range w.runs {
		w.runs[i].residual = runs[i].end - r.sinceStart(w.runs[i].EndMs)
	}
}

// conclude checks the last pass against the history, and remembers it for scenarios with the same settings.
func (r *reading) conclude(ctx context.Context, real *spec, s *simulation) {
	for _, state := range s.stepped {
		r.checkPlace(real, state)
	}
	r.keepServed(ctx, real, s)
	if len(real.epochs) == 1 {
		_, _ = r.replays.Get(ctx, real.key(), func() ([]*placeResult, error) { return s.results(), nil })
	}
}
