package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// benchmarks are the outcomes that "no slower than before" refers to. They all place the jobs as one base
// does. None depends on the live sizes, so applying an answer does not change the rules.
type benchmarks struct {
	problem *Problem
	base    scenario.Scenario

	yardsticks []*replay.Outcome // by reservation; atEnd for one that has none
	atEnd      *replay.Outcome   // the sizes at the window's end
	observed   *replay.Outcome   // nil unless work has moved into a free reservation

	// accepted are outcomes that every job class may match, whatever its target.
	accepted []*replay.Outcome
}

// benchmarks replays a base and its yardsticks. Similar performance means that
// of the window's load, or any slowdown that growth brings would pass for it.
func (p *Problem) benchmarks(ctx context.Context, base scenario.Scenario) (*benchmarks, error) {
	// Most reservations have their yardstick at the same time.
	distinct, indexes := []scenario.Scenario{base.WithoutGrowth()}, make([]int, len(p.Reservations))
	for i, r := range p.Reservations {
		if r.Yardstick == nil || len(base.WorkloadsIn(i)) == 0 {
			continue
		}
		then := r.Yardstick.Capacity(base).WithoutGrowth()
		indexes[i] = slices.IndexFunc(distinct, func(other scenario.Scenario) bool {
			return slices.Equal(other.Reservations, then.Reservations) && other.Committed(p.Edition) == then.Committed(p.Edition)
		})
		if indexes[i] < 0 {
			indexes[i], distinct = len(distinct), append(distinct, then)
		}
	}
	outcomes, err := eachAtOnce(ctx, distinct, p.Simulator.Evaluator.Run)
	if err != nil {
		return nil, err
	}
	b := &benchmarks{problem: p, base: base, atEnd: outcomes[0]}
	for _, index := range indexes {
		b.yardsticks = append(b.yardsticks, outcomes[index])
	}
	if slices.ContainsFunc(p.Free(), b.takesIn) {
		b.observed, err = p.Simulator.Evaluator.Observed(ctx, base)
	}
	return b, err
}

// takesIn reports whether a reservation runs work that really ran elsewhere.
func (b *benchmarks) takesIn(place int) bool { return len(b.base.TakenIn(place)) > 0 }

// origin returns the reservation of a place. On-demand work is like one that is not free.
func (b *benchmarks) origin(place int) Reservation {
	if place == scenario.OnDemand {
		return Reservation{}
	}
	return b.problem.Reservations[place]
}

// references returns the outcomes that a job class of the base may be as slow as, where it has no target.
func (b *benchmarks) references(class JobClass) []*replay.Outcome {
	place := class.Places[0]
	switch r := b.origin(place); {
	case place == scenario.OnDemand:
		return []*replay.Outcome{b.atEnd}
	case !r.Free:
		return []*replay.Outcome{b.yardsticks[place], b.atEnd}
	case b.takesIn(place): // Work that moves in must not slow down, nor slow the reservation's own work.
		observed, _ := class.read(b.observed)
		then, _ := class.read(b.yardsticks[place])
		if r.Yardstick == nil || observed.central.total < then.central.total {
			return []*replay.Outcome{b.observed}
		}
	}
	return []*replay.Outcome{b.yardsticks[place]}
}

// similarTo returns the limits of being no slower than some outcomes. A job class may also lose under a minute.
func similarTo(class JobClass, outcomes []*replay.Outcome) (limits []speeds) {
	for _, outcome := range outcomes {
		got, unthrottled := class.read(outcome)
		if class.Kind == AllJobs || class.Kind == CrowdedJobs {
			limits = append(limits, got.noSlower(noSlowerPercent))
			continue
		}
		limits = append(limits, got.noSlower(classNoSlowerPercent))
		if unthrottled > 0 {
			limits = append(limits, got.losingAtMost(100*ExemptSeconds/unthrottled))
		}
	}
	return limits
}

// targeted returns the limits of a job class that has a target.
func (b *benchmarks) targeted(class JobClass, target speeds) []speeds {
	limits := []speeds{target}
	for _, outcome := range b.accepted {
		got, _ := class.read(outcome)
		limit := got.noSlower(noSlowerPercent)
		limit.central.seconds = max(target.central.seconds, got.central.seconds)
		limit.pessimistic.seconds = max(target.pessimistic.seconds, got.pessimistic.seconds)
		limits = append(limits, limit)
	}
	return limits
}

// similar returns the limits of a job class without a target: a small slowdown, or none beyond what it had.
func (b *benchmarks) similar(class JobClass, slowdownPercent float64) []speeds {
	asBefore := similarTo(class, append(b.references(class), b.accepted...))
	return append([]speeds{limitOf(&slowdownPercent, nil)}, asBefore...)
}

// reservationLimits returns the limits of all the jobs of a place in the base.
func (b *benchmarks) reservationLimits(place int) []speeds {
	class := JobClass{Places: []int{place}}
	if target := b.origin(place).Target; target.Given() {
		return b.targeted(class, limitOf(target.SlowdownPercent, target.P95Seconds))
	}
	return b.similar(class, SimilarPercent)
}

// classLimits returns the limits of a project, a pipeline or a day, whose slowdown an average could hide.
func (b *benchmarks) classLimits(class JobClass) (limits []speeds) {
	target := b.origin(class.Places[0]).Target
	if target.SlowdownPercent == nil {
		limits = b.similar(class, ClassAllowance*SimilarPercent)
	} else {
		limits = b.targeted(class, limitOf(new(ClassAllowance**target.SlowdownPercent), nil))
	}
	if target.SlowdownPercent == nil && target.P95Seconds != nil && class.Kind == ProjectJobs {
		limits = append(limits, limitOf(nil, new(ClassAllowance**target.P95Seconds)))
	}
	if _, unthrottled := class.read(b.atEnd); unthrottled > 0 {
		limits = append(limits, speeds{}.losingAtMost(100*ExemptSeconds/unthrottled))
	}
	return limits
}
