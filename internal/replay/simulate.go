package replay

import (
	"context"
	"slices"
)

// replay runs some specs together, unless that is remembered. The results are
// those of the reservations that have jobs, in the order of the specs.
func (r *reading) replay(ctx context.Context, specs []spec) ([]*placeResult, error) {
	return r.replays.Get(ctx, keyOf(specs...), func() (results []*placeResult, err error) {
		for _, s := range specs {
			for _, l := range s.lenders { // The scenario needs these anyway, and they leave behind what was served.
				if _, err := r.replay(ctx, []spec{l.alone}); err != nil {
					return nil, err
				}
			}
		}
		err = r.prepareAndSimulate(ctx, specs, func(done *simulation) {
			results = done.results()
			done.keepServed()
		})
		return results, err
	})
}

func (r *reading) prepareAndSimulate(ctx context.Context, specs []spec, use func(*simulation)) error {
	prepared, err := r.prepare(ctx, specs)
	if err != nil {
		return err
	}
	return r.simulate(ctx, prepared, use)
}

// prepare returns copies of some specs that have their groupings, and what their lenders use.
func (r *reading) prepare(ctx context.Context, specs []spec) (prepared []spec, err error) {
	for _, s := range specs {
		s.reservations = slices.Clone(s.reservations)
		for i := range s.reservations {
			one := &s.reservations[i]
			if len(one.workloads) > 0 {
				one.grouping, err = r.grouping(ctx, one.workloads)
			}
			if err != nil {
				return nil, err
			}
		}
		if err := r.prepareLenders(ctx, &s); err != nil {
			return nil, err
		}
		prepared = append(prepared, s)
	}
	return prepared, nil
}

// simulate runs prepared specs, and shows the finished simulation to a function that must not keep it.
func (r *reading) simulate(ctx context.Context, specs []spec, use func(*simulation)) error {
	return holding(ctx, jobsInProgress, replayWeight(len(r.jobs)), func() error {
		s := r.startReplay(specs)
		defer r.spareEffects.giveBack(s.effects)
		done, err := s.runInStretches(ctx, s.cuts(s.stretchSeconds()))
		if err != nil {
			return err
		}
		return onCore(ctx, func() error {
			use(done)
			return nil
		})
	})
}

// withJobs yields the reservations of some specs that have jobs, each with its spec.
func withJobs(specs []spec) func(yield func(*spec, *reservationSpec) bool) {
	return func(yield func(*spec, *reservationSpec) bool) {
		for i := range specs {
			for k := range specs[i].reservations {
				if one := &specs[i].reservations[k]; len(one.workloads) > 0 && !yield(&specs[i], one) {
					return
				}
			}
		}
	}
}
