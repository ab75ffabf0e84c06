package replay

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Nothing in its pool affects a reservation that never borrows, and others notice only how much of its baseline
// it uses. So it is replayed on its own, once for all baselines and neighbors, and the borrowers are
// replayed beside what it used. All such lenders make one claim together, as the last reservation of the pool.

// lender is a reservation with jobs that lends idle slots and never borrows any.
type lender struct {
	alone     spec
	baselines []int64         // by epoch
	served    *history.Series // nil until the replay is about to run
}

// addLenders adds the reservation that stands for some lenders to a shared spec. The epochs are the whole pool's.
func (s *spec) addLenders(lenders []reservationSpec, epochs []capacity.Epoch) {
	if len(lenders) == 0 {
		return
	}
	together := make([]int64, len(epochs))
	for _, one := range lenders {
		l := lender{alone: loneSpec(one, epochs)}
		for i, epoch := range epochs {
			baseline := epoch.Reservations[one.index].Baseline
			l.baselines, together[i] = append(l.baselines, baseline), together[i]+baseline
		}
		s.lenders = append(s.lenders, l)
	}
	for i, baseline := range together {
		settings := history.Settings{Baseline: baseline, MaxSlots: baseline, IgnoreIdle: true}
		s.epochs[i].Reservations = append(s.epochs[i].Reservations, settings)
	}
	s.reservations = append(s.reservations, reservationSpec{index: len(s.reservations)})
}

// prepareLenders finds what a spec's lenders were served. Their own replays leave
// that behind, so they are run again only if it has been forgotten since.
func (r *reading) prepareLenders(ctx context.Context, s *spec) (err error) {
	s.lenders = slices.Clone(s.lenders)
	for i := range s.lenders {
		l := &s.lenders[i]
		l.alone.mayLend = true
		if len(s.epochs) == 1 {
			if _, err := r.replay(ctx, &l.alone); err != nil {
				return err
			}
		}
		l.served, err = r.served.get(ctx, l.alone.key(), func() (served *history.Series, err error) {
			err = r.prepareAndSimulate(ctx, l.alone, func(s *simulation) { served = s.all[0].series })
			return served, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// keepServed remembers what a reservation on its own was served, if it may lend.
func (r *reading) keepServed(ctx context.Context, alone *spec, s *simulation) {
	if alone.mayLend {
		// This must not wait for a caller who is computing the same, since that one may need this core.
		ended, cancel := context.WithCancel(ctx)
		cancel()
		_, _ = r.served.get(ended, alone.key(), func() (*history.Series, error) { return s.all[0].series, nil })
	}
}

// lending is the lenders during a replay.
type lending struct {
	lenders []lender
	epochs  []capacity.Epoch
	epoch   int
	used    [history.Minute]int64 // slot-milliseconds of their baselines, in this minute
}

// sumLenders finds what the lenders use of their baselines in a minute.
func (s *simulation) sumLenders(start int) {
	if len(s.lenders) == 0 {
		return
	}
	second := s.window.Start + int64(start)
	var epochs [history.Minute]int
	for k := range epochs {
		for s.epoch+1 < len(s.epochs) && second+int64(k) >= s.epochs[s.epoch].End {
			s.epoch++
		}
		epochs[k], s.used[k] = s.epoch, 0
	}
	for _, l := range s.lenders {
		if minute := l.served.MinuteAt(second); minute != nil {
			for k, slotMs := range minute {
				s.used[k] += min(int64(slotMs), 1000*l.baselines[epochs[k]])
			}
		}
	}
}

// shareBesideLenders hands out the slots to the claims, while the lenders use some of their own.
func (s *simulation) shareBesideLenders(sharer *capacity.Sharer, slotMs int64) (rationed bool) {
	claims := s.claims
	if slotMs > 0 {
		claims.Add(len(s.all)-1, float64(slotMs)/1000, 1)
	}
	return sharer.Share(claims)
}
