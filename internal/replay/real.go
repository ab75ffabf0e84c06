package replay

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// realReplays returns the replays of the real settings. Every workload is in one.
func (r *reading) realReplays() [][]spec {
	places := make([]int, len(r.observed))
	for w, observed := range r.observed {
		places[w] = observed.place.number
	}
	links := r.linksBetween(places)
	var specs []spec
	for _, pool := range r.pools {
		reservations, epochs := make([]reservationSpec, len(pool.Reservations)), slices.Clone(pool.Epochs)
		for k := range epochs {
			epochs[k].Reservations = slices.Clone(epochs[k].Reservations)
		}
		for i, reservation := range pool.Reservations {
			if reservation.Name == history.OnDemand {
				continue
			}
			place := r.places[reservation.Name]
			reservations[i] = r.newReservationSpec(reservation.Name, i, place.workloads, 1, links)
			for k := range epochs {
				settings := &epochs[k].Reservations[i]
				settings.Concurrency = place.queue.believed().limit(*settings)
				if r.pessimistic && reservation.JobsUnknown {
					epochs[k].Pool = withoutUnseen(epochs[k].Pool, i)
				}
			}
		}
		specs = append(specs, split(reservations, epochs)...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.places)) {
		switch place := r.places[name]; {
		case len(place.workloads) == 0 || place.epochs != nil:
		case name == history.OnDemand:
			specs = append(specs, r.onDemandSpec(place.workloads, 1, links))
		default:
			one := r.newReservationSpec(name, 0, place.workloads, 1, links)
			specs = append(specs, r.neverShortSpec(one, history.ProjectCap{}))
		}
	}
	return links.join(specs)
}

// replayReal replays what really happened, and learns from the difference.
func (r *reading) replayReal(ctx context.Context) error {
	for _, place := range r.places {
		r.checks[place], r.overruns[place] = &placeCheck{}, new(0.0)
	}
	replays := r.realReplays()
	for _, borrowers := range []bool{false, true} { // Borrowers need the replays of their lenders.
		group, ctx := errgroup.WithContext(ctx)
		for _, specs := range replays {
			if borrowers == slices.ContainsFunc(specs, func(s spec) bool { return len(s.lenders) > 0 }) {
				group.Go(func() error { return r.learnFrom(ctx, specs) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, one := range withJobs(slices.Concat(replays...)) {
			r.realGroupings[groupingKey(one.workloads)] = one.grouping
		}
	}
	return nil
}

// learnFrom makes one replay of the real settings. The first pass starts every job when it really did, which
// shows how well waiting for slots is reproduced. Where there are queues or pipelines, a second pass lets them
// decide the starts. What it then gets wrong is kept as residuals, so that the real settings give the real times.
func (r *reading) learnFrom(ctx context.Context, real []spec) error {
	if err := r.regroup(ctx, real, func(*reservationSpec) bool { return true }); err != nil {
		return err
	}
	var workloads []int
	var startsMove bool
	for s, one := range withJobs(real) {
		workloads = append(workloads, one.workloads...)
		startsMove = startsMove || s.hasQueue(one.index) || len(one.runSets) > 0
	}
	asStarted := make([]spec, len(real))
	for i := range real {
		if err := r.prepareLenders(ctx, &real[i]); err != nil {
			return err
		}
		asStarted[i] = real[i]
		asStarted[i].asStarted = startsMove
	}
	err := r.simulate(ctx, asStarted, func(s *simulation) {
		for _, state := range s.all {
			r.calibrate(state.grouping, s.effects)
		}
		if !startsMove {
			s.conclude(real)
		}
	})
	if err != nil || !startsMove {
		return err
	}

	for _, set := range r.runSetsOf(workloads) {
		r.linkRuns(set)
	}
	err = r.regroup(ctx, real, func(one *reservationSpec) (changed bool) {
		for _, w := range one.workloads {
			changed = r.unqueue(&r.workloads[w]) || changed
		}
		return changed || len(one.runSets) > 0
	})
	if err != nil {
		return err
	}
	return r.simulate(ctx, real, func(s *simulation) {
		s.keepResiduals(workloads)
		s.conclude(real)
	})
}

// regroup makes a new grouping for each reservation that has jobs and for which a function reports true.
func (r *reading) regroup(ctx context.Context, specs []spec, needed func(*reservationSpec) bool) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, one := range withJobs(specs) {
		goOnCore(ctx, group, func() {
			if needed(one) {
				one.grouping = r.newGrouping(one.workloads)
			}
		})
	}
	return group.Wait()
}

func (s *simulation) keepResiduals(workloads []int) {
	for _, index := range workloads {
		w := &s.workloads[index]
		w.hasResiduals = true
		for i, e := range w.own(s.effects) {
			j := &w.jobs[i]
			j.residual = w.change(j, e)
			w.realChange += float64(j.residual)
			w.unthrottledChange += float64(w.change(j, effect{}))
		}
	}
	for set, runs := range s.progress {
		for i, run := range runs {
			s.linkedRuns[set][i].residual = run.end - s.sinceStart(s.runSets[set].runs[i].EndMs)
		}
	}
}

// conclude checks the last pass against the history, and remembers it for scenarios with the same settings.
func (s *simulation) conclude(real []spec) {
	for _, state := range s.all {
		s.checkPlace(state.pool.spec, state)
		*s.overruns[s.observed[state.workloads[0]].place] = state.overrun
	}
	s.keepServed()
	if !slices.ContainsFunc(real, func(s spec) bool { return len(s.epochs) > 1 }) {
		s.replays.Put(keyOf(real...), s.results())
	}
}
