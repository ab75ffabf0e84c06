package sizing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Problem is some reservations to size.
type Problem struct {
	Simulator *Simulator
	// Base has the sizes at the window's end. A search for sizes changes nothing else in it.
	Base           scenario.Scenario
	Reservations   []Reservation // as in Base
	ProjectTargets map[string]Target
	Contingencies  []scenario.Contingency

	Edition history.Edition // of the reservations that are sized
	Pending []history.CommitmentChange
	// MaybeCommitted is the baseline that unknown commitments may cover already, and that is never bought.
	MaybeCommitted int64
	RenewalDue     bool // one of the edition's commitments ends soon
	Trend          Trend

	Quota             *int64 // on the summed maximums of Base
	MinSavingsPercent float64
}

// Reservation is what a search must know of one reservation.
type Reservation struct {
	Free      bool                // the search may change it
	Live      *scenario.Size      // nil if there are no settings to keep
	Yardstick *scenario.Yardstick // nil if it is new, or of another edition
	Target    Target
	Bounds    Bounds
	// Open is the most slots that were once open to it. Without a target, its maximum stays within that.
	// Zero sets no such limit.
	Open int64

	OutOfBounds bool // Live may not be kept
	Raised      bool // since the window's end, so Live is not undercut
	Resized     bool // within the retained history, so its maximum is cut again only with a margin
	Pinned      bool // it must stay in use and in its edition, whatever the levers
}

// Bounds beat every rule. One that keeps a live figure need not be a whole step.
type Bounds struct{ Floor, Ceiling, BaselineFloor int64 }

// Target is how fast some jobs must be. The zero value keeps performance similar.
type Target struct{ SlowdownPercent, P95Seconds, PipelineMinutes *float64 }

// Given reports whether there is a target.
func (t Target) Given() bool { return t != Target{} }

// Nearest returns the size nearest to another that the bounds and the service allow. The baseline is
// whole steps unless it is at its floor, and the maximum is always whole steps above the baseline.
func (b Bounds) Nearest(size scenario.Size, edition history.Edition, mode history.ScalingMode) scenario.Size {
	b.Ceiling = min(b.Ceiling, scenario.MostSlots(edition))
	if !capacity.HasBaselines(edition) {
		b.BaselineFloor, size.Baseline = 0, 0
	}
	leastAbove := func(baseline int64) int64 {
		return history.CeilTo(max(headroom(mode), b.Floor-baseline, capacity.Step-baseline), capacity.Step)
	}
	fits := func(baseline int64) bool { return baseline+leastAbove(baseline) <= b.Ceiling }
	baseline := max(history.FloorTo(size.Baseline, capacity.Step), b.BaselineFloor)
	if !fits(baseline) {
		most := history.FloorTo(max(0, b.Ceiling-headroom(mode)), capacity.Step)
		baseline = min(history.CeilTo(baseline, capacity.Step), most)
	}
	if baseline < b.BaselineFloor && fits(b.BaselineFloor) { // No whole step lies between the floor and the ceiling.
		baseline = b.BaselineFloor
	}
	above := max(history.FloorTo(size.Max-baseline, capacity.Step), leastAbove(baseline))
	above = min(above, history.FloorTo(b.Ceiling-baseline, capacity.Step))
	return scenario.Size{Baseline: baseline, Max: baseline + above}
}

// Caps reports whether the ceiling leaves no room for another step above a maximum.
func (b Bounds) Caps(maxSlots int64) bool { return maxSlots+capacity.Step > b.Ceiling }

func (b Bounds) contain(size scenario.Size) bool {
	return size.Baseline >= b.BaselineFloor && size.Max >= max(b.Floor, capacity.Step) && size.Max <= b.Ceiling
}

// headroom returns how far the maximum must be above the baseline.
func headroom(mode history.ScalingMode) int64 {
	if mode == history.NoScalingMode {
		return 0
	}
	return capacity.Step
}

// Targeted reports whether a free reservation has a target, of its own or for one of its projects.
func (p *Problem) Targeted(reservation int) bool {
	r := &p.Reservations[reservation]
	return r.Free && (r.Target.Given() || slices.ContainsFunc(p.Base.WorkloadsIn(reservation), func(workload int) bool {
		return p.ProjectTargets[p.Base.Work.Workloads[workload].Project].Given()
	}))
}

// bounds returns each reservation's bounds, with the limit of the slots that were once open to it.
func (p *Problem) bounds() []Bounds {
	all := make([]Bounds, len(p.Reservations))
	for i, r := range p.Reservations {
		all[i] = r.Bounds
		if r.Open > 0 && !p.Targeted(i) {
			// The floors win, and must be within reach of the least baseline and of any in whole steps.
			least := r.Bounds.Nearest(scenario.Size{}, p.Base.Reservations[i].Edition, p.Base.Reservations[i].Mode)
			all[i].Ceiling = min(r.Bounds.Ceiling, max(r.Open, least.Max, history.CeilTo(r.Bounds.Floor, capacity.Step)))
		}
	}
	return all
}

// Free returns the reservations that a search may change.
func (p *Problem) Free() (free []int) {
	for i, r := range p.Reservations {
		if r.Free {
			free = append(free, i)
		}
	}
	return free
}

// Current returns the free reservations at their live sizes, beside the others at the window's end.
func (p *Problem) Current() scenario.Scenario {
	sizes := p.Base.Sizes()
	for _, i := range p.Free() {
		if live := p.Reservations[i].Live; live != nil {
			sizes[i] = *live
		}
	}
	return p.Base.Resized(sizes)
}

// start returns the sizes from which a search begins, which are likely to keep the rules.
func (p *Problem) start() []scenario.Size {
	sizes := p.Base.Sizes()
	for _, i := range p.Free() {
		if yardstick := p.Reservations[i].Yardstick; yardstick != nil {
			sizes[i].Max = max(sizes[i].Max, yardstick.Max)
		}
	}
	return sizes
}

func (p *Problem) clone() *Problem {
	clone := *p
	clone.Reservations = slices.Clone(p.Reservations)
	return &clone
}
