package replay

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// reservationSpec is what one reservation serves in a replay.
type reservationSpec struct {
	*grouping        // nil until the replay is about to run
	workloads  []int // none if it only lends
	place      int   // its index in the scenario or the real pool, or OnDemand
	index      int   // its index in the replay's pool
	growth     float64
	maxSlots   []int64    // by epoch: its own maximum, which the settings of one on its own do not show
	namesake   *realPlace // the real reservation whose caps and surplus it keeps; nil if that has neither
	onDemand   bool
	neverShort bool
	linked     bool // it shares a pipeline with another place
}

// spec is reservations between which idle slots pass, or one on its own.
// A replay is of one spec, or of several that pipelines link.
type spec struct {
	reservations []reservationSpec
	epochs       []capacity.Epoch // by reservation; Concurrency is the limit that applies
	// standing is the slots taken out of the baseline of a reservation on its own that keeps its settings.
	// How much of its reach is baseline changes only the bill, so one replay serves every baseline.
	standing  int64
	asStarted bool // no job is queued

	lenders []lender // see shortcut_lenders.go
	mayLend bool     // it is on its own beside borrowers, so what it is served is worth keeping
}

func (s *spec) shared() bool { return len(s.reservations) > 1 }

// keepsBaselines reports whether what its reservations autoscale is less than all that they are served.
func (s *spec) keepsBaselines() bool { return s.shared() || len(s.epochs) > 1 }

// hasQueue reports whether a reservation or any of its projects ever has a limit on running jobs.
func (s *spec) hasQueue(reservation int) bool {
	return !s.asStarted && limitsJobs(s.epochs, reservation, s.reservations[reservation].namesake)
}

// split divides a pool's reservations, which are in the order of the epochs' settings, into specs.
func split(reservations []reservationSpec, epochs []capacity.Epoch) (specs []spec) {
	var borrowers, lenders, tied, alone []reservationSpec
	for i, one := range reservations {
		one.index = i
		ever := func(holds func(history.Settings) bool) bool {
			return slices.ContainsFunc(epochs, func(e capacity.Epoch) bool { return holds(e.Reservations[i]) })
		}
		lends := ever(func(s history.Settings) bool { return s.Baseline > 0 })
		switch {
		case len(one.workloads) > 0 && ever(capacity.Borrows):
			borrowers = append(borrowers, one)
		case lends && (one.linked || ever(func(s history.Settings) bool { return s.Group != "" })):
			tied = append(tied, one) // Its group has first call on its baseline, or its jobs may wait for a borrower's.
		case len(one.workloads) == 0: // Its baseline is as good as unallocated.
		case lends:
			lenders = append(lenders, one)
		default:
			alone = append(alone, one)
		}
	}
	hasNoJobs := func(one reservationSpec) bool { return len(one.workloads) == 0 }
	working := slices.DeleteFunc(slices.Concat(borrowers, tied), hasNoJobs)
	anyIdle := slices.ContainsFunc(epochs, func(e capacity.Epoch) bool { return e.Standing() > 0 })
	if len(borrowers) > 0 && len(working)+len(lenders) > 1 && anyIdle {
		shared := sharedSpec(slices.Concat(borrowers, tied), epochs)
		shared.addLenders(lenders, epochs)
		specs, working = append(specs, shared), nil
	}
	for _, one := range slices.Concat(lenders, alone) {
		s := loneSpec(one, epochs)
		s.mayLend = len(borrowers) > 0 && !one.linked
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
		pool.Reservations = make([]history.Settings, len(reservations), len(reservations)+1)
		for i := range reservations {
			one, settings := &reservations[i], &pool.Reservations[i]
			*settings = epoch.Reservations[one.index]
			settings.Fluid, one.maxSlots = settings.Fluid && len(epochs) > 1, append(one.maxSlots, settings.MaxSlots)
		}
		s.epochs = append(s.epochs, capacity.Epoch{Period: epoch.Period, Pool: pool})
	}
	for i := range reservations {
		reservations[i].index = i
	}
	return s
}

// loneSpec has only the epochs that make a difference to the reservation.
func loneSpec(one reservationSpec, epochs []capacity.Epoch) spec {
	var s spec
	for _, epoch := range epochs {
		reach, standing := epoch.Alone(one.index)
		own := &epoch.Reservations[one.index]
		settings := history.Settings{
			Baseline: standing, MaxSlots: reach, IgnoreIdle: true,
			Fluid: own.Fluid && len(epochs) > 1, Concurrency: own.Concurrency, ProjectCap: own.ProjectCap,
		}
		last := len(s.epochs) - 1
		if last >= 0 && s.epochs[last].Reservations[0] == settings && one.maxSlots[last] == own.MaxSlots {
			s.epochs[last].End = epoch.End
			continue
		}
		s.epochs, one.maxSlots = append(s.epochs, epochOf(epoch.Period, settings)), append(one.maxSlots, own.MaxSlots)
	}
	if only := &s.epochs[0].Reservations[0]; len(s.epochs) == 1 {
		s.standing = history.FloorTo(only.Baseline, capacity.Step)
		only.Baseline -= s.standing
	}
	one.index = 0
	s.reservations = []reservationSpec{one}
	return s
}

func epochOf(period history.Period, settings ...history.Settings) capacity.Epoch {
	return capacity.Epoch{Period: period, Pool: capacity.Pool{Reservations: settings}}
}

func (r *record) onDemandSpec(workloads []int, growth float64, links links) spec {
	one := r.newReservationSpec("", scenario.OnDemand, workloads, growth, links)
	one.onDemand, one.namesake = true, nil
	settings := history.Settings{MaxSlots: r.onDemandSlots, IgnoreIdle: true}
	return loneSpec(one, []capacity.Epoch{epochOf(r.window.Period, settings)})
}

// neverShortSpec returns a spec in which only the caps on its projects hold a reservation's jobs back.
func (r *record) neverShortSpec(one reservationSpec, policy history.ProjectCap) spec {
	const slots = 1 << 40
	if one.namesake != nil && len(one.namesake.caps) == 0 {
		one.namesake = nil
	}
	if one.namesake == nil && policy.Slots == 0 {
		one.growth = 1 // It would change no job's time.
	}
	one.index, one.maxSlots, one.neverShort, one.onDemand = 0, []int64{slots}, true, false
	settings := history.Settings{Baseline: slots, MaxSlots: slots, IgnoreIdle: true, ProjectCap: policy}
	return spec{reservations: []reservationSpec{one}, epochs: []capacity.Epoch{epochOf(r.window.Period, settings)}}
}

func (r *record) newReservationSpec(
	name string, place int, workloads []int, growth float64, links links,
) reservationSpec {
	one := reservationSpec{workloads: workloads, place: place, growth: cmp.Or(growth, 1), linked: links.touch(workloads)}
	if real := r.places[name]; real != nil && (real.account.Surplus != nil || len(real.caps) > 0) {
		one.namesake = real
	}
	return one
}

// surplusAt returns the slots that the reservation was seen to get beyond its capacity
// at this time, on top of the slots now open to it. A smaller reservation gets fewer.
func (one *reservationSpec) surplusAt(now int, open float64) float64 {
	minute := now / history.Minute
	if one.namesake == nil || minute >= len(one.namesake.account.Surplus) {
		return 0
	}
	surplus := one.namesake.account.Surplus[minute]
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

// replayKey identifies a replay under one reading. It is a hash, and means nothing outside this process.
type replayKey uint64

var keySeed = maphash.MakeSeed()

func keyOf(specs ...spec) replayKey {
	var h maphash.Hash
	h.SetSeed(keySeed)
	for _, s := range specs {
		maphash.WriteComparable(&h, [...]int{len(s.epochs), len(s.reservations), len(s.lenders)})
		for _, epoch := range s.epochs {
			maphash.WriteComparable(&h, [...]int64{epoch.End, epoch.Committed})
			maphash.WriteComparable(&h, epoch.ReservationFairness)
			hashAll(&h, epoch.Reservations)
		}
		for _, one := range s.reservations {
			maphash.WriteComparable(&h, one.growth)
			maphash.WriteComparable(&h, one.namesake)
			maphash.WriteComparable(&h, [...]bool{one.onDemand, one.neverShort})
			hashAll(&h, one.workloads)
			hashAll(&h, one.maxSlots)
		}
		for _, l := range s.lenders {
			maphash.WriteComparable(&h, keyOf(l.alone))
			hashAll(&h, l.baselines)
		}
	}
	return replayKey(h.Sum64())
}

func hashAll[T comparable](h *maphash.Hash, values []T) {
	maphash.WriteComparable(h, len(values))
	for _, value := range values {
		maphash.WriteComparable(h, value)
	}
}
