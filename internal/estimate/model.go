package estimate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// Model replays a reservation's jobs at other sizes, or the whole location's under a proposal.
func (e *Estimator) Model(ctx context.Context, query ModelQuery) (*result.Model, error) {
	return remembered(ctx, e, question{scope: query.Scope}, query, func(s *subject) (*result.Model, error) {
		if err := cmp.Or(s.unusable, s.missing(), s.withoutSettings()); err != nil {
			return nil, err
		}
		if query.Proposal != nil {
			return e.modelProposal(ctx, s, query)
		}
		return e.modelSizes(ctx, s, query)
	})
}

// sizeModel is one reservation, ready to be tried at other sizes beside its neighbors.
type sizeModel struct {
	sim     *simulation
	target  int
	live    history.Settings
	current *sizing.Trial
	keys    map[string]string // of its projects

	scheduled bool // a timer resizes it, and live stands for that
}

func (e *Estimator) sizeModel(ctx context.Context, s *subject, growthPercent float64) (*sizeModel, error) {
	sim, err := e.simulate(ctx, s.poolLayout(growthPercent, nil))
	if err != nil {
		return nil, err
	}
	m := &sizeModel{sim: sim, target: indexOf(sim.base, s.scope.Reservation)}
	m.live, m.keys = sim.base.Reservations[m.target].Settings, sim.projectKeys(sim.base, []int{m.target}, s.scope.Projects)
	_, m.scheduled = sim.location.Schedules[s.edition].Timers[m.target]
	// A deleted reservation has its last size, and one that has never existed has enough for its projects' peak.
	switch r := s.reservation(); {
	case r == nil:
		m.live.MaxSlots = max(capacity.Step, capacity.RoundUp(s.peakSlots()))
	case r.Live != nil && !m.scheduled:
		m.live = *r.Live
	}
	m.current, err = m.try(ctx, scenario.SizeOf(m.live))
	return m, err
}

func (m *sizeModel) try(ctx context.Context, size scenario.Size) (*sizing.Trial, error) {
	return m.sim.location.Try(ctx, m.sim.base.WithSize(m.target, size))
}

func (e *Estimator) modelSizes(ctx context.Context, s *subject, query ModelQuery) (*result.Model, error) {
	m, err := e.sizeModel(ctx, s, query.GrowthPercent)
	if err != nil {
		return nil, err
	}
	span := modelledRange(s.reservation(), m.live)
	sizes, err := m.candidates(query, span)
	if err != nil {
		return nil, err
	}
	model := &result.Model{
		Scenarios:     make([]result.Scenario, len(sizes)),
		Current:       new(m.scenario(m.current, span)),
		SelfCheck:     m.sim.selfCheck(s.origins()),
		SizesAsked:    query.CandidateMaxSlots != nil,
		BaselineAsked: query.BaselineSlots,
		Scheduled:     m.scheduled,
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		model.Buckets, err = m.buckets(groupCtx)
		return err
	})
	group.Go(func() error {
		raises, _, err := m.sim.location.Raises(groupCtx, m.current, []int{m.target})
		if raise := raises[m.target]; raise != nil {
			model.Performance = new(m.scenario(raise, span))
			model.PerformanceMaxSlots = &model.Performance.MaxSlots
		}
		return err
	})
	group.Go(func() (err error) {
		model.LastResize, err = e.lastResize(groupCtx, s)
		return err
	})
	for k, size := range sizes {
		group.Go(func() error {
			trial, err := m.try(groupCtx, size)
			if err == nil {
				model.Scenarios[k] = m.scenario(trial, span)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	findings := slices.Concat(e.historyFindings(s), s.readings(nil), m.sim.findings(s.origins()))
	if slices.ContainsFunc(model.Scenarios, func(s result.Scenario) bool { return s.Extrapolated }) {
		findings = append(findings, finding.Extrapolated(span.low, span.high))
	}
	model.Common = s.common(query.GrowthPercent, findings)
	return model, nil
}

func bucketName(i int) string { return fmt.Sprint("p", replay.BucketEnds[i]) }

func (m *sizeModel) buckets(ctx context.Context) ([]result.Bucket, error) {
	observed, err := m.sim.replayer.Observed(ctx, m.sim.base)
	if err != nil {
		return nil, err
	}
	buckets := []result.Bucket{}
	for i, bucket := range observed.Reservations[m.target].Buckets {
		if jobs := float64(bucket.Jobs); jobs > 0 {
			buckets = append(buckets, result.Bucket{
				Percentile: bucketName(i), JobCount: bucket.Jobs, AverageDurationSeconds: result.Round(bucket.Seconds / jobs),
				PeakJobPercent: result.Round(percent(float64(bucket.AtPeak), jobs)),
			})
		}
	}
	return buckets, nil
}

// cost returns the reservation's monthly cost in a trial. A change costs what it
// costs the pool: commitments stay, and neighbors may have to autoscale.
func (m *sizeModel) cost(t *sizing.Trial) float64 {
	return m.current.Cost(m.target) + t.Bill.Total() - m.current.Bill.Total()
}

func (m *sizeModel) scenario(t *sizing.Trial, span sizeRange) result.Scenario {
	outcome, settings := t.Outcome.Reservations[m.target], t.Setup.Reservations[m.target].Settings
	now, slots := m.current.Outcome.Reservations[m.target].Seconds, float64(settings.MaxSlots)
	edition := t.Setup.Reservations[m.target].Edition
	out := result.Scenario{
		Size:                   result.SizeOf(settings),
		AverageDurationSeconds: map[string]float64{},
		JobDurationSeconds:     result.Durations(outcome.Percentiles),
		JobHoursChange:         result.Round((outcome.Seconds - now) / history.Hour),
		JobHoursChangePercent:  result.Round(percent(outcome.Seconds-now, now)),
		AutoscaleSlotHours:     result.Round(outcome.Autoscaled * float64(m.sim.data.window().Seconds()) / history.Hour),
		MonthlyCost:            moneyIf(m.sim.priced(t.Setup), m.cost(t)),
		ByProject:              m.sim.projectSpeeds(t.Outcome, []int{m.target}, m.keys),
		Extrapolated:           slots < span.low-1e-6 || slots > span.high,
		FreedSlots:             freedSlots(m.current.Setup.Pool(edition), t.Setup.Pool(edition)),
	}
	total := jobTime{}.plus(&outcome.Performance)
	out.TotalJobHours, out.TotalJobHoursLow, out.TotalJobHoursHigh = total.hours()
	for i, bucket := range outcome.Buckets {
		if bucket.Jobs > 0 {
			out.AverageDurationSeconds[bucketName(i)] = result.Round(bucket.Seconds / float64(bucket.Jobs))
		}
	}
	return out
}
