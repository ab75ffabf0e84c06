package replay

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// reservationSpec is what one reservation serves in a replay.
type reservationSpec struct {
	*grouping       // nil until the replay is about to run
	workloads []int // none if it only lends
	place     int   // its index in the scenario or the real pool, or OnDemand
	index     int   // its index in the replay's pool
	growth    float64
	onDemand  bool
	surplusOf string // the real reservation whose usage beyond its capacity it is granted too
	surplus   []usage.Surplus

	workingProjects *history.Series // grouping.projectCounts, where idle slots are shared by them
}

// spec is all that decides one replay: reservations between which idle slots pass, or one on its own.
type spec struct {
	reservations []reservationSpec
	epochs       []capacity.Epoch // by reservation; Concurrency is the limit that applies
	// standing is the slots taken out of the baseline of a reservation on its own. How much of its reach
	// is baseline changes only the bill, so one replay serves every baseline.
	standing int64

	lenders []lender // see shortcut_lenders.go
	mayLend bool     // it is on its own beside borrowers, so what it is served is worth keeping
}

func (s *spec) shared() bool { return len(s.reservations) > 1 }

// split divides a pool's reservations, which are in the order of the epochs' settings, into replays.
func split(reservations []reservationSpec, epochs []capacity.Epoch) (specs []spec) {
	var borrowers, lenders, grouped, alone []reservationSpec
	for i, one := range reservations {
		one.index = i
		ever := func(holds func(history.Settings) bool) bool {
			return slices.ContainsFunc(epochs, func(e capacity.Epoch) bool { return holds(e.Reservations[i]) })
		}
		lends := ever(func(s history.Settings) bool { return s.Baseline > 0 })
		switch {
		case len(one.workloads) > 0 && ever(capacity.Borrows):
			borrowers = append(borrowers, one)
		case lends && ever(func(s history.Settings) bool { return s.Group != "" }):
			grouped = append(grouped, one) // Its group has first call on its baseline.
		case len(one.workloads) == 0: // Its baseline is as good as unallocated.
		case lends:
			lenders = append(lenders, one)
		default:
			alone = append(alone, one)
		}
	}
	hasNoJobs := func(one reservationSpec) bool { return len(one.workloads) == 0 }
	working := slices.DeleteFunc(slices.Concat(borrowers, grouped), hasNoJobs)
	anyIdle := slices.ContainsFunc(epochs, func(e capacity.Epoch) bool { return e.Standing() > 0 })
	if len(borrowers) > 0 && len(working)+len(lenders) > 1 && anyIdle {
		shared := sharedSpec(slices.Concat(borrowers, grouped), epochs)
		shared.addLenders(lenders, epochs)
		specs, working = append(specs, shared), nil
	}
	for _, one := range slices.Concat(lenders, alone) {
		s := loneSpec(one, epochs)
		s.mayLend = len(borrowers) > 0
		specs = append(specs, s)
	}
	for _, one := range working {
		specs = append(specs, loneSpec(one, epochs))
	}
	return specs
}

func sharedSpec(reservations []reservationSpec, epochs []capacity.Epoch) spec {
	s := spec{reservations: reservations}
	for _, epoch := range epochs {
		pool := capacity.Pool{Committed: epoch.Standing(), ReservationFairness: epoch.SharesByReservation()}
		for _, one := range reservations {
			settings := epoch.Reservations[one.index]
			settings.Fluid = settings.Fluid && len(epochs) > 1
			pool.Reservations = append(pool.Reservations, settings)
		}
		s.epochs = append(s.epochs, capacity.Epoch{Period: epoch.Period, Pool: pool})
	}
	for i := range reservations {
		reservations[i].index = i
	}
	return s
}

func loneSpec(one reservationSpec, epochs []capacity.Epoch) spec {
	var s spec
	for _, epoch := range epochs {
		reach, standing := epoch.Alone(one.index)
		if len(epochs) == 1 {
			s.standing = history.FloorTo(standing, capacity.Step)
		}
		own := epoch.Reservations[one.index]
		s.epochs = append(s.epochs, epochOf(epoch.Period, history.Settings{
			Baseline: standing - s.standing, MaxSlots: reach, IgnoreIdle: true,
			Fluid: own.Fluid && len(epochs) > 1, Concurrency: own.Concurrency,
		}))
	}
	one.index = 0
	s.reservations = []reservationSpec{one}
	return s
}

func epochOf(period history.Period, settings ...history.Settings) capacity.Epoch {
	return capacity.Epoch{Period: period, Pool: capacity.Pool{Reservations: settings}}
}

// onDemandSpec returns the replay of some workloads on demand.
func (r *record) onDemandSpec(workloads []int, growth float64) spec {
	one := reservationSpec{workloads: workloads, place: scenario.OnDemand, growth: cmp.Or(growth, 1), onDemand: true}
	settings := history.Settings{MaxSlots: r.onDemandSlots, IgnoreIdle: true}
	return loneSpec(one, []capacity.Epoch{epochOf(r.window.Period, settings)})
}

// unlimitedSpec returns a replay in which some workloads are never short.
func (r *record) unlimitedSpec(workloads []int) spec {
	const slots = 1 << 40
	settings := history.Settings{Baseline: slots, MaxSlots: slots, IgnoreIdle: true}
	return spec{
		reservations: []reservationSpec{{workloads: workloads, growth: 1}},
		epochs:       []capacity.Epoch{epochOf(r.window.Period, settings)},
	}
}

// newReservationSpec returns a reservation of a pool. One that really existed keeps its unbilled surplus.
func (r *record) newReservationSpec(name string, place int, workloads []int, growth float64) reservationSpec {
	one := reservationSpec{workloads: workloads, place: place, growth: cmp.Or(growth, 1)}
	if real := r.places[name]; real != nil && real.account.Surplus != nil {
		one.surplusOf, one.surplus = name, real.account.Surplus
	}
	return one
}

// surplusAt returns the slots that the reservation was seen to get beyond its capacity
// at this time, on top of the slots now open to it. A smaller reservation gets fewer.
func (one *reservationSpec) surplusAt(now int, open float64) float64 {
	minute := now / history.Minute
	if minute >= len(one.surplus) {
		return 0
	}
	surplus := one.surplus[minute]
	if open < float64(surplus.Open) {
		return float64(surplus.Slots) * open / float64(surplus.Open)
	}
	return float64(surplus.Slots)
}

// withoutUnseen takes a reservation's baseline out of a pool, and lets it autoscale instead.
func withoutUnseen(pool capacity.Pool, index int) capacity.Pool {
	s := pool.Reservations[index]
	pool.Committed = max(0, pool.Committed-s.Baseline)
	s.Baseline, s.IgnoreIdle, s.Mode = 0, !capacity.Borrows(s), history.NoScalingMode
	return pool.With(index, s)
}

// key identifies the replay under one reading.
func (s *spec) key() string {
	var key []byte
	for _, epoch := range s.epochs {
		key = fmt.Append(key, epoch.Period, epoch.Committed, epoch.ReservationFairness)
		for _, settings := range epoch.Reservations {
			key = fmt.Appendf(key, "%#v", settings)
		}
	}
	for _, one := range s.reservations {
		workloads := groupingKey(one.workloads)
		key = fmt.Appendf(key, "|%v %t %q %d:%s", one.growth, one.onDemand, one.surplusOf, len(workloads), workloads)
	}
	for _, l := range s.lenders {
		key = fmt.Appendf(key, "|%v %q", l.baselines, l.alone.key())
	}
	return string(key)
}

// replay runs a spec, unless it is remembered, and returns the results by reservation.
func (r *reading) replay(ctx context.Context, s *spec) ([]*placeResult, error) {
	return r.replays.Get(ctx, s.key(), func() (results []*placeResult, err error) {
		err = r.prepareAndSimulate(ctx, *s, func(done *simulation) {
			results = done.results()
			r.keepServed(ctx, s, done)
		})
		return results, err
	})
}

// prepareAndSimulate works on a copy of a spec, since outcomes keep specs and must not keep groupings with them.
func (r *reading) prepareAndSimulate(ctx context.Context, s spec, use func(*simulation)) error {
	if err := r.prepare(ctx, &s); err != nil {
		return err
	}
	return r.simulate(ctx, &s, use)
}

// prepare finds the reservations' groupings, and what the lenders use.
func (r *reading) prepare(ctx context.Context, s *spec) (err error) {
	s.reservations = slices.Clone(s.reservations)
	for i := range s.reservations {
		one := &s.reservations[i]
		if len(one.workloads) > 0 {
			one.grouping, err = r.grouping(ctx, one.workloads)
		}
		if err != nil {
			return err
		}
	}
	return r.prepareLenders(ctx, s)
}

// newSimulation starts the replay of a prepared spec.
func (r *reading) newSimulation(spec *spec, taken shortcuts) *simulation {
	s := &simulation{
		reading: r, shortcuts: taken, schedule: capacity.NewSchedule(spec.epochs),
		all: make([]*reservationState, len(spec.reservations)), claims: make(capacity.Claims, 0, len(spec.reservations)),
		progress: make([][]runProgress, len(r.workloads)), lending: lending{lenders: spec.lenders, epochs: spec.epochs},
	}
	var groupings []*grouping
	for i, one := range spec.reservations {
		if one.grouping == nil {
			continue
		}
		if spec.shared() && taken.skip {
			one.workingProjects = one.projectCounts()
		}
		state := &reservationState{
			reservationSpec: one, meters: newMeters(r.window, spec, i),
			perSlot: 1000 / one.growth, projects: make([]projectState, one.projectCount),
			limit: math.MaxInt64, freeSince: math.Inf(-1),
			hasQueue: slices.ContainsFunc(spec.epochs, func(e capacity.Epoch) bool {
				return e.Reservations[i].Concurrency > 0
			}),
		}
		for _, w := range one.workloads {
			limit := math.Inf(1)
			if one.onDemand {
				limit = r.observed[w].onDemandLimit / one.growth
			}
			state.projects[one.projectOf[w]].limit = limit
		}
		s.all[i], s.stepped, groupings = state, append(s.stepped, state), append(groupings, one.grouping)
	}
	s.effects = r.newEffects(groupings...)
	return s
}

// limitAt returns how many jobs a reservation may run at some time.
func (s *simulation) limitAt(r *reservationState, now int) int64 {
	return cmp.Or(s.schedule.Settings(s.window.Start+int64(now), r.index).Concurrency, math.MaxInt64)
}

// simulate runs a prepared spec on a core, and shows the finished simulation to a function that must not keep it.
func (r *reading) simulate(ctx context.Context, spec *spec, use func(*simulation)) error {
	return onCore(ctx, func() error {
		s := r.newSimulation(spec, allShortcuts)
		defer r.spare.Put(new(s.effects))
		if err := s.run(ctx); err != nil {
			return err
		}
		use(s)
		return nil
	})
}
