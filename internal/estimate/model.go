package estimate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Model replays a reservation's jobs at other sizes, or the whole location's after a change.
func (e *Estimator) Model(ctx context.Context, query ModelQuery) (*result.Model, error) {
	q := question{scope: query.Scope, change: query.Plan}
	if query.Proposal != nil {
		q.change = changeOf(query.Proposal)
	}
	return remembered(ctx, e, q, query, func(l *loaded) (*result.Model, error) {
		if err := cmp.Or(l.unusable, l.missing(), l.withoutSettings()); err != nil {
			return nil, err
		}
		if q.change != nil {
			return e.modelChange(ctx, l, query, q.change)
		}
		return e.modelSizes(ctx, l, query)
	})
}

// sizeModel is one reservation, ready to be tried at other sizes beside its neighbors.
type sizeModel struct {
	sim     *simulation
	target  int
	today   scenario.Scenario // before the scope's projects have moved in
	current *sizing.Trial
	live    history.Settings // of a schedule, its lowest baseline and its highest maximum
	span    sizeRange
	keys    map[string]string // of its projects
}

func newSizeModel(ctx context.Context, l *loaded, sim *simulation, growthPercent float64) (m *sizeModel, err error) {
	today, planned := sim.today.ForScope(l.Scope, growthFactor(growthPercent), nil)
	m = &sizeModel{sim: sim, today: today, target: planned.Index(l.Reservation)}
	planned = planned.WithStandIn(l.Scope, m.target)
	m.live = planned.Reservations[m.target].Settings
	if schedule := planned.Reservations[m.target].Schedule; schedule != nil {
		_, m.live.MaxSlots = schedule.Range()
		for _, resize := range schedule.Resizes {
			m.live.Baseline = min(m.live.Baseline, resize.Baseline)
		}
	}
	m.span = modelledRange(l.Single(), m.live)
	if m.current, err = sim.Try(ctx, planned); err == nil {
		m.keys = projectKeys(planned, m.current.Outcome.Reservations[m.target].Projects, l.Projects)
	}
	return m, err
}

// at returns the current scenario with the reservation at one size all the time.
func (m *sizeModel) at(size scenario.Size) scenario.Scenario {
	return m.current.Scenario.WithFixedSize(m.target, size)
}

func (e *Estimator) modelSizes(ctx context.Context, l *loaded, query ModelQuery) (*result.Model, error) {
	sim, err := e.simulate(ctx, l, l.today.StreamsFor(l.Scope), nil, false)
	if err != nil {
		return nil, err
	}
	m, err := newSizeModel(ctx, l, sim.only(l.Pool.Edition), query.GrowthPercent)
	if err != nil {
		return nil, err
	}
	candidates, err := m.candidates(query)
	if err != nil {
		return nil, err
	}
	today := &sizing.Trial{Scenario: m.today, Outcome: m.current.Outcome}
	lastResize := begin(func() (*result.Resized, error) { return e.lastResize(ctx, l) })
	faster := begin(func() (*result.Scenario, error) { return m.faster(ctx) })
	trials, trialsErr := m.sim.TryAll(ctx, candidates...)
	buckets, bucketsErr := m.buckets(ctx)
	resized, resizeErr := lastResize()
	raise, raiseErr := faster()
	if err := cmp.Or(trialsErr, bucketsErr, resizeErr, raiseErr); err != nil {
		return nil, err
	}
	model := &result.Model{
		Buckets: buckets, Scenarios: []result.Scenario{}, Current: new(m.describe(m.current)), LastResize: resized,
		Performance: raise, SelfCheck: sim.selfCheck(l.Streams), SizesAsked: query.CandidateMaxSlots != nil,
		BaselineAsked: query.BaselineSlots, Scheduled: m.current.Scenario.Reservations[m.target].Schedule != nil,
	}
	if raise != nil {
		model.PerformanceMaxSlots = &raise.MaxSlots
	}
	report := l.trust.Noting(trust.Pressure(l.Scope, nil)...).Replayed(l.Scope, sim.today, sim.replayer.SelfCheck)
	for _, t := range trials {
		model.Scenarios = append(model.Scenarios, m.describe(t))
		if model.SizesAsked || t == trials[len(trials)-1] { // The smaller default sizes only show a trend.
			report = report.Noting(failures(today, t)...)
		}
		if model.Scenarios[len(model.Scenarios)-1].Extrapolated {
			report = report.Noting(finding.Extrapolated(m.span.low, m.span.high))
		}
	}
	model.Common = l.common(query.GrowthPercent, report)
	return model, nil
}

// faster returns the smallest raise that makes the jobs notably faster, or nil.
func (m *sizeModel) faster(ctx context.Context) (*result.Scenario, error) {
	raises, _, err := m.sim.Raises(ctx, m.current, []int{m.target})
	if raises[m.target] == nil {
		return nil, err
	}
	return new(m.describe(raises[m.target])), nil
}

func bucketName(i int) string { return fmt.Sprint("p", replay.BucketEnds[i]) }

func (m *sizeModel) buckets(ctx context.Context) ([]result.Bucket, error) {
	observed, err := m.sim.replayer.Observed(ctx, m.current.Scenario)
	if err != nil {
		return nil, err
	}
	buckets := []result.Bucket{}
	for i, bucket := range observed.Reservations[m.target].Buckets {
		if jobs := float64(bucket.Jobs); jobs > 0 {
			buckets = append(buckets, result.Bucket{
				Percentile: bucketName(i), JobCount: bucket.Jobs, AverageDurationSeconds: result.Round(bucket.Seconds / jobs),
				PeakJobPercent: result.Round(usage.Percent(float64(bucket.AtPeak), jobs)),
			})
		}
	}
	return buckets, nil
}

// describe compares a trial with the current one. A change costs what it
// costs the pool: commitments stay, and neighbors may have to autoscale.
func (m *sizeModel) describe(t *sizing.Trial) result.Scenario {
	outcome, r := t.Outcome.Reservations[m.target], t.Scenario.Reservations[m.target]
	if r.Schedule != nil {
		r.Settings = m.live
	}
	now, slots := m.current.Outcome.Reservations[m.target].Seconds, float64(r.MaxSlots)
	cost := m.current.Cost(m.target) + t.Bill.Total() - m.current.Bill.Total()
	out := result.Scenario{
		Size:                   result.SizeOf(r.Settings),
		AverageDurationSeconds: map[string]float64{},
		JobDurationSeconds:     result.Durations(outcome.Percentiles),
		JobHoursChange:         result.Round((outcome.Seconds - now) / history.Hour),
		JobHoursChangePercent:  changePercent(now, outcome.Seconds),
		AutoscaleSlotHours:     result.Round(outcome.Autoscaled * float64(m.sim.Tariff.Window.Seconds()) / history.Hour),
		MonthlyCost:            result.MoneyIf(m.sim.priced(t.Scenario), cost),
		ByProject:              projectSpeeds(outcome.Projects, m.keys),
		Extrapolated:           slots < m.span.low-1e-6 || slots > m.span.high,
		FreedSlots:             freedSlots(m.current.Scenario.Pool(r.Edition), t.Scenario.Pool(r.Edition)),
	}
	out.TotalJobHours, out.TotalJobHoursLow, out.TotalJobHoursHigh = jobTime{}.plus(&outcome.Performance).hours()
	for i, bucket := range outcome.Buckets {
		if bucket.Jobs > 0 {
			out.AverageDurationSeconds[bucketName(i)] = result.Round(bucket.Seconds / float64(bucket.Jobs))
		}
	}
	return out
}
