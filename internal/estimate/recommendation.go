package estimate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// Recommendation sizes a scope.
func (e *Estimator) Recommendation(ctx context.Context, query RecommendationQuery) (*result.Recommendation, error) {
	sub := subject{query.Scope, query.TargetEdition, slices.Sorted(maps.Keys(query.Overrides))}
	return remembered(ctx, e, sub, query, func(s *study) (*result.Recommendation, error) {
		r := &recommender{study: s, query: query, out: &result.Recommendation{
			CommittedSlots: s.committedSlots(), Current: map[string]result.Size{},
			Options: map[string]result.Option{}, Renewals: map[string]result.Renewal{}, ProjectCosts: []result.ProjectCost{},
		}}
		if err := r.recommend(ctx); err != nil {
			return nil, err
		}
		r.out.Common = s.common(query.GrowthPercent, r.found...)
		return r.out, nil
	})
}

type recommender struct {
	*study
	query   RecommendationQuery
	sized   []member
	problem *sizing.Problem
	advice  *sizing.Advice
	live    *sizing.Trial // the scope's reservations as they are today
	leans   bool          // on its neighbours' baselines, at the recommended settings
	out     *result.Recommendation
	found   []finding.Finding
}

func (r *recommender) recommend(ctx context.Context) (err error) {
	if r.sized, err = r.members(); err != nil {
		return err
	}
	answer := make([]history.Settings, len(r.Reservations))
	for _, m := range r.sized {
		answer[m.lane] = m.settings
		if reservation := r.Reservations[m.lane]; reservation.Live != nil {
			r.out.Current[reservation.Name] = result.SizeOf(*reservation.Live)
		}
	}
	if r.canReplay() {
		if err := r.search(ctx); err != nil {
			return err
		}
		answer = r.advice.Chosen.Lanes
	}
	r.out.Size, r.out.Reservations = r.sizes(answer)
	r.out.Changed = !maps.Equal(r.out.Reservations, r.out.Current)
	r.decide()
	r.explainQuota(answer)
	return nil
}

// canReplay reports whether there is anything to estimate, be it only what the kept settings cost.
func (r *recommender) canReplay() bool {
	return slices.ContainsFunc(r.sized, func(m member) bool {
		return m.held == "" || r.Reservations[m.lane].Live != nil && r.accounts()[m.lane].Used > 0 && r.prices.PayAsYouGo > 0
	})
}

func (r *recommender) memberLanes(wanted func(member) bool) (lanes []int) {
	for _, m := range r.sized {
		if wanted == nil || wanted(m) {
			lanes = append(lanes, m.lane)
		}
	}
	return lanes
}

// sizes returns the members' summed size, and each one's by name.
func (r *recommender) sizes(lanes []history.Settings) (sum result.Size, byName map[string]result.Size) {
	byName = map[string]result.Size{}
	for _, m := range r.sized {
		size := result.SizeOf(lanes[m.lane])
		sum = result.Size{
			BaselineSlots: sum.BaselineSlots + size.BaselineSlots, MaxSlots: sum.MaxSlots + size.MaxSlots,
			AutoscaleMaxSlots: sum.AutoscaleMaxSlots + size.AutoscaleMaxSlots,
		}
		if !r.OnDemand {
			byName[r.Reservations[m.lane].Name] = size
		}
	}
	return sum, byName
}

func (r *recommender) search(ctx context.Context) (err error) {
	if r.prices.PayAsYouGo == 0 {
		return fmt.Errorf("no price of %s slots is known for %q in %s, and a recommendation compares costs: set the provider's prices",
			r.edition, r.location(), r.prices.Currency)
	}
	if r.problem, err = r.study.problem(ctx, r.query.GrowthPercent); err != nil {
		return err
	}
	r.problem.Quota, r.problem.MinSavingsPercent, r.problem.Alone = r.query.SlotQuota, r.query.MinSavingsPercent, r.target != noLane
	for _, m := range r.sized {
		if m.held == "" {
			r.free(r.problem, m)
		} else {
			r.problem.Lanes[m.lane].Settings = m.settings
		}
	}
	if r.advice, err = r.problem.Advise(ctx); err != nil {
		return err
	}
	if starved := r.memberLanes(func(m member) bool { return m.held == "" && r.advice.Chosen.Outcome[m.lane].Starved }); len(starved) > 0 {
		return &ArgumentError{"max_slots_ceiling", fmt.Sprintf(
			"Within the bounds, %s could get no slots at all, because it does not autoscale. Raise max_slots_ceiling or slot_quota, or change its scaling mode.", r.named(starved[:1]))}
	}
	if r.leans, err = r.problem.Leans(ctx, r.advice.Chosen); err != nil {
		return err
	}
	var raises []*sizing.Trial
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		raises, err = r.addPerformance(ctx)
		return err
	})
	group.Go(func() (err error) {
		if r.live, err = r.tryLive(ctx); err == nil && r.edition != history.Standard && len(r.advice.Tried) > 0 {
			r.out.CommitmentCost, err = r.problem.CommitmentCosts(ctx, r.advice)
		}
		return err
	})
	var renewals []finding.Finding
	group.Go(func() (err error) {
		renewals, err = r.addRenewals(ctx)
		return err
	})
	r.out.AllHours = r.hours()
	if err := group.Wait(); err != nil {
		return err
	}
	r.addCosts()
	r.addJobTime(raises)
	r.addOptions()
	r.found = slices.Concat(r.found, renewals, r.replayFindings(r.problem.Replayer, r.memberLanes(nil)))
	return nil
}

// tryLive replays the pool as it is today. A member that does not exist has no
// slots, and work that has yet to move stays where it ran.
func (r *recommender) tryLive(ctx context.Context) (_ *sizing.Trial, err error) {
	today, lanes := *r.problem, r.problem.Current()
	if r.yetToMove() {
		if today.Replayer, err = r.replayer(ctx, noLane, nil); err != nil {
			return nil, err
		}
	}
	for _, m := range r.sized {
		live := cmp.Or(r.Reservations[m.lane].Live, &history.Settings{})
		lanes[m.lane].Baseline, lanes[m.lane].MaxSlots = live.Baseline, live.MaxSlots
		lanes[m.lane].IgnoreIdle = lanes[m.lane].IgnoreIdle || r.Reservations[m.lane].Live == nil
	}
	return today.Try(ctx, lanes)
}

// yetToMove reports whether some of the scope's work still runs elsewhere.
func (r *recommender) yetToMove() bool {
	if r.isMove() || !r.movesWork() {
		return r.isMove()
	}
	reservation := r.Reservations[r.target]
	unassigned := func(project string) bool {
		return !slices.ContainsFunc(reservation.Assignments, func(a history.Assignment) bool { return a.Assignee == "projects/"+project })
	}
	_, existed := reservation.At(r.window().End - 1)
	return existed && slices.ContainsFunc(r.Projects, unassigned) &&
		slices.ContainsFunc(r.own, func(s history.Stream) bool { return s.Reservation != reservation.Name && r.ranLately(s) })
}

// isMove reports whether the scope's work has no reservation of its own today.
func (r *recommender) isMove() bool { return r.movesWork() && r.Reservations[r.target].Live == nil }

// addPerformance offers the raises that make jobs faster than both today's and the recommended settings.
func (r *recommender) addPerformance(ctx context.Context) ([]*sizing.Trial, error) {
	from, lanes := r.advice.Chosen, r.memberLanes(func(m member) bool { return m.held == "" })
	if len(r.sized) == 1 && !r.isMove() && r.advice.Current.Lanes[r.sized[0].lane].MaxSlots > from.Lanes[r.sized[0].lane].MaxSlots {
		from = r.advice.Current
	}
	raises, tried, err := r.problem.Raises(ctx, from, lanes)
	if err != nil || slices.Max(raises) == 0 {
		return tried, err
	}
	var sum int64
	for _, m := range r.sized {
		sum += cmp.Or(raises[m.lane], from.Lanes[m.lane].MaxSlots)
	}
	r.out.PerformanceMaxSlots = &sum
	if faster := slices.DeleteFunc(lanes, func(lane int) bool { return raises[lane] == 0 }); r.target == noLane {
		r.found = append(r.found, finding.Note("faster_available",
			"%s would run its jobs at least %d%% faster with a higher maximum. Model it with slotestimate_model, or give it a target in overrides.",
			r.named(faster), sizing.FasterPercent))
	}
	return tried, nil
}

func (r *recommender) addCosts() {
	growth, cost := growthFactor(r.query.GrowthPercent), r.advice.Chosen.Bill.Total()
	_, all := r.projects(r.own)
	r.out.MonthlyCost, r.out.OnDemandMonthlyCost = new(result.Money(cost)), r.onDemandCost(all, growth)
	r.found = append(r.found, onDemandFindings(all)...)
	bytesCost := new(0.0)
	if work := r.onDemandWork(); r.yetToMove() && work.Jobs > 0 {
		bytesCost = r.onDemandCost(work, growth)
	}
	if bytesCost != nil && (r.isMove() || len(r.out.Current) > 0) {
		r.out.CurrentMonthlyCost = new(result.Money(r.live.Bill.Total() + *bytesCost))
	}
	if r.out.CurrentMonthlyCost != nil {
		r.out.MonthlySavings = new(result.Money(*r.out.CurrentMonthlyCost - *r.out.MonthlyCost))
	}
	if r.OnDemand || len(r.Projects) > 0 {
		r.out.ProjectCosts = r.projectCosts(r.advice.Chosen.Cost(r.target, r.prices.Rates), growth)
	}
}

const sizeCurvePoints = 12

func (r *recommender) addJobTime(raises []*sizing.Trial) {
	chosen, facts := r.advice.Chosen, r.problem.Replayer.Lanes
	var now, then, low, high, slowdown float64
	for _, lane := range r.memberLanes(nil) {
		from := &r.live.Outcome[lane]
		if r.Reservations[lane].Live == nil || r.yetToMove() {
			from = facts[lane].AsObserved()
		}
		least, most := facts[lane].Change(from, &chosen.Outcome[lane])
		now, then, low, high = now+from.Times.Total, then+chosen.Outcome[lane].Times.Total, low+least, high+most
		if central, _ := r.problem.Slowdown(chosen, lane); !chosen.Outcome[lane].Starved {
			slowdown = max(slowdown, central)
		}
	}
	r.out.JobHoursChangePercent, r.out.SlowdownPercent = new(result.Round(percent(then-now, now))), new(result.Round(slowdown))
	r.out.JobHoursChangePercentLow, r.out.JobHoursChangePercentHigh = new(result.RoundDown(percent(low, now))), new(result.RoundUp(percent(high, now)))
	r.out.SelfCheck = new(r.selfCheck(r.problem.Replayer, r.memberLanes(nil)))

	// The curve shows maximums, so it leaves out the trials of other baselines.
	trials := slices.DeleteFunc(slices.Concat(raises, r.advice.Tried), func(t *sizing.Trial) bool {
		return t.Pool().Baseline() != min(chosen.Pool().Baseline(), t.Pool().MaxSlots())
	})
	if len(r.out.Current) > 0 && !r.yetToMove() {
		trials = slices.Insert(trials, 0, r.live)
	}
	for _, t := range slices.Insert(trials, 0, chosen) {
		size, _ := r.sizes(t.Lanes)
		point := result.SizePoint{MaxSlots: size.MaxSlots, MonthlyCost: t.Bill.Total()}
		for _, m := range r.sized {
			point.TotalJobHours += t.Outcome[m.lane].Times.Total / history.Hour
		}
		if len(r.out.SizeCurve) < sizeCurvePoints && !slices.ContainsFunc(r.out.SizeCurve, func(p result.SizePoint) bool { return p.MaxSlots == size.MaxSlots }) {
			r.out.SizeCurve = append(r.out.SizeCurve, point)
		}
	}
	slices.SortFunc(r.out.SizeCurve, func(a, b result.SizePoint) int { return cmp.Compare(a.MaxSlots, b.MaxSlots) })
}
