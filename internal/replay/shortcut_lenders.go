package replay

import (
	"context"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Nothing in its pool affects a reservation that never borrows, and others notice only how much of its baseline
// it uses. So it is replayed on its own, once for all baselines and neighbors, and the borrowers are
// replayed beside what it used. All such lenders make one claim together, as the last reservation of the pool.

// lender is a reservation with jobs that lends idle slots, borrows none, and shares no pipeline with another place.
type lender struct {
	alone     spec
	baselines []int64   // by epoch
	served    lenderUse // nil until the replay is about to run
}

// lenderUse is the slot-milliseconds that a reservation is served, by minute of a replay. An idle minute is nil.
// The stretches of a replay share it, since a minute that is replayed again is set again.
type lenderUse []*[history.Minute]uint32

func (use lenderUse) set(start int, served *servedMinute) {
	var minute *[history.Minute]uint32
	if served.seconds != 0 {
		minute = new([history.Minute]uint32)
		for k, slotMs := range &served.all {
			minute[k] = uint32(min(slotMs, math.MaxUint32))
		}
	}
	use[start/history.Minute] = minute
}

func (use lenderUse) bytes() (bytes int) {
	for _, minute := range use {
		bytes += 8 + 4*history.Minute*oneIf(minute != nil)
	}
	return bytes
}

// addLenders adds the reservation that stands for some lenders to a shared spec. The epochs are the whole pool's.
func (s *spec) addLenders(lenders []reservationSpec, epochs []capacity.Epoch) {
	if len(lenders) == 0 {
		return
	}
	together := make([]int64, len(epochs))
	for _, one := range lenders {
		l := lender{alone: loneSpec(one, epochs)}
		l.alone.mayLend = true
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
		l.served, err = r.served.Get(ctx, keyOf(l.alone), func() (served lenderUse, err error) {
			err = r.prepareAndSimulate(ctx, []spec{l.alone}, func(s *simulation) { served = s.lenderUse })
			return served, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// keepServed remembers what a reservation on its own was served, if it may lend.
func (s *simulation) keepServed() {
	if s.lenderUse != nil {
		s.served.Put(keyOf(s.specs...), s.lenderUse)
	}
}

// lending is a pool's lenders during a replay.
type lending struct {
	used      [history.Minute]int64 // slot-milliseconds of their baselines, in one minute
	usedUntil int
}

// lendersUse returns what a pool's lenders use of their baselines in the minute that holds a second.
func (s *simulation) lendersUse(p *poolState, now int) *[history.Minute]int64 {
	if now >= p.usedUntil {
		s.sumLenders(p, now-now%history.Minute)
	}
	return &p.used
}

func (s *simulation) sumLenders(p *poolState, start int) {
	p.usedUntil = start + history.Minute
	if len(p.lenders) == 0 {
		return
	}
	clear(p.used[:])
	for from, epoch := 0, p.epoch; from < history.Minute; epoch++ {
		to := history.Minute
		if epoch+1 < len(p.epochs) {
			to = min(to, int(p.epochs[epoch].End-s.window.Start)-start)
		}
		for _, l := range p.lenders {
			if minute := l.served[start/history.Minute]; minute != nil {
				for k, baseline := from, 1000*l.baselines[epoch]; k < to; k++ {
					p.used[k] += min(int64(minute[k]), baseline)
				}
			}
		}
		from = to
	}
}

// shareBesideLenders hands out the slots to the claims, while the lenders use some of their own.
func (p *poolState) shareBesideLenders(slotMs int64) (rationed bool) {
	claims := p.claims
	if slotMs > 0 {
		claims.Add(len(p.reservations)-1, float64(slotMs)/1000, 1)
	}
	return p.sharer.Share(claims)
}
