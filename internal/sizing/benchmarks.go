package sizing

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// benchmarks are the outcomes that "no slower than before" refers to. They all assign the jobs as the
// problem's base does. None depends on the live sizes, so applying an answer does not change the rules.
type benchmarks struct {
	problem *Problem

	largest    *replay.Outcome // the free reservations at their largest sizes
	allLargest *replay.Outcome // every reservation at its largest size
	atEnd      *replay.Outcome // the sizes at the window's end
	observed   *replay.Outcome

	// targetsToo lets a job class miss its target if it is no slower than in largest.
	targetsToo bool
	// accepted are outcomes that every job class may match, whatever its target.
	accepted []*replay.Outcome
}

func (p *Problem) benchmarks(ctx context.Context) (*benchmarks, error) {
	b := &benchmarks{problem: p}
	group, ctx := errgroup.WithContext(ctx)
	run := func(setup scenario.Scenario, into **replay.Outcome) {
		group.Go(func() (err error) {
			*into, err = p.Location.Evaluator.Run(ctx, setup.WithoutGrowth())
			return err
		})
	}
	run(p.largest(), &b.largest)
	run(p.Base, &b.atEnd)
	if len(p.Free()) < len(p.Reservations) {
		run(p.sized(func(r Reservation) *scenario.Size { return r.Largest }), &b.allLargest)
	}
	if slices.ContainsFunc(p.Reservations, Reservation.ranElsewhere) {
		group.Go(func() (err error) {
			b.observed, err = p.Location.Evaluator.Observed(ctx, p.Base)
			return err
		})
	}
	return b, group.Wait()
}

func (r Reservation) ranElsewhere() bool { return r.Free && (r.Largest == nil || len(r.TakenIn) > 0) }

// origin returns the reservation of a place in the base setup. On-demand work is like one that is not free.
func (b *benchmarks) origin(place int) Reservation {
	if place == scenario.OnDemand {
		return Reservation{}
	}
	return b.problem.Reservations[place]
}

// targetOf returns the target of a place in the base setup.
func (b *benchmarks) targetOf(place int) Target {
	if r := b.origin(place); r.Free {
		return r.Target
	}
	return Target{}
}

// bars returns the outcomes that a job class of the base setup may be as slow as, where it has no target.
func (b *benchmarks) bars(class JobClass) []*replay.Outcome {
	place := class.Places[0]
	r := b.origin(place)
	switch {
	case place == scenario.OnDemand || len(class.Places) > 1:
		return []*replay.Outcome{b.largest}
	case !r.Free:
		return []*replay.Outcome{b.allLargest, b.atEnd}
	case !r.ranElsewhere():
		return []*replay.Outcome{b.largest}
	}
	// Work that moves in must not slow down, nor slow the reservation's own work.
	observed, _ := class.read(b.observed)
	largest, _ := class.read(b.largest)
	if r.Largest == nil || observed.central.total < largest.central.total {
		return []*replay.Outcome{b.observed}
	}
	return []*replay.Outcome{b.largest}
}

// similarTo returns the limits of being no slower than some outcomes. A job class may also lose under a minute.
func similarTo(class JobClass, outcomes []*replay.Outcome) (limits []reading) {
	for _, outcome := range outcomes {
		bar, unthrottled := class.read(outcome)
		if class.Kind == AllJobs || class.Kind == CrowdedJobs {
			limits = append(limits, bar.noSlower(noSlowerPercent))
			continue
		}
		limits = append(limits, bar.noSlower(classNoSlowerPercent))
		if unthrottled > 0 {
			limits = append(limits, bar.losingAtMost(100*ExemptSeconds/unthrottled))
		}
	}
	return limits
}

// targeted returns the limits of a job class that has a target.
func (b *benchmarks) targeted(class JobClass, target reading) []reading {
	limits := []reading{target}
	if b.targetsToo {
		limits = append(limits, similarTo(class, b.bars(class))...)
	}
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
func (b *benchmarks) similar(class JobClass, slowdownPercent float64) []reading {
	return append([]reading{limitOf(&slowdownPercent, nil)}, similarTo(class, append(b.bars(class), b.accepted...))...)
}

// reservationLimits returns the limits of all the jobs of a place in the base setup.
func (b *benchmarks) reservationLimits(place int) []reading {
	class := JobClass{Places: []int{place}}
	if target := b.targetOf(place); target.Given() {
		return b.targeted(class, limitOf(target.SlowdownPercent, target.P95Seconds))
	}
	return b.similar(class, SimilarPercent)
}

// classLimits returns the limits of a project, a pipeline or a day, whose slowdown an average could hide.
func (b *benchmarks) classLimits(class JobClass) (limits []reading) {
	target := b.targetOf(class.Places[0])
	if target.SlowdownPercent == nil {
		limits = b.similar(class, ClassAllowance*SimilarPercent)
	} else {
		limits = b.targeted(class, limitOf(new(ClassAllowance**target.SlowdownPercent), nil))
	}
	if target.SlowdownPercent == nil && target.P95Seconds != nil && class.Kind == ProjectJobs {
		limits = append(limits, limitOf(nil, new(ClassAllowance**target.P95Seconds)))
	}
	if _, unthrottled := class.read(b.largest); unthrottled > 0 {
		limits = append(limits, reading{}.losingAtMost(100*ExemptSeconds/unthrottled))
	}
	return limits
}
