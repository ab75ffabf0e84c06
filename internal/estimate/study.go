package estimate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// subject is a scope, with what it takes to place work that has no reservation yet.
type subject struct {
	Scope
	newEdition history.Edition
	newNames   []string // of an edition: reservations that need not exist
}

// study is one scope's history.
type study struct {
	Scope
	*pool
	estate   *history.Estate
	prices   pricing.Prices
	target   int              // the scope's lane; noLane for an edition
	own      []history.Stream // the scope's
	unusable error            // why the window can describe no usage

	// Each of these is computed when it is first needed.
	ownLoad  func() *history.Series
	coverage func() []finding.Finding
	profile  func() *usage.Profile
	peaks    func() *usage.Seconds
	hours    func() []result.Interval
	findings func() []finding.Finding
}

func (e *Estimator) study(ctx context.Context, sub subject) (*study, error) {
	sub.newEdition = editionOf(sub.newEdition)
	return e.studies.Get(fmt.Sprintf("%#v", sub), func() (*study, error) {
		s := &study{Scope: sub.Scope}
		period, err := s.locate(ctx, &e.config)
		if err != nil {
			return nil, err
		}
		if err := s.read(ctx, e, sub, period); err != nil {
			return nil, err
		}
		// Without a known creation time, only the jobs tell that a scope is younger than the window.
		if start := s.firstSeen(); start > period.Start && s.window().SecondsOf(history.Period{Start: start, End: period.End}) > 0 {
			if err := s.read(ctx, e, sub, history.Period{Start: start, End: period.End}); err != nil {
				return nil, err
			}
		}
		s.prices = e.config.Prices.Resolve(s.location(), s.edition)
		s.ownLoad = sync.OnceValue(func() *history.Series { return s.load(s.own) })
		s.coverage = sync.OnceValue(s.coverageFindings)
		s.profile = sync.OnceValue(func() *usage.Profile { return usage.NewProfile(s.window(), s.ownLoad()) })
		s.peaks = sync.OnceValue(s.findPeaks)
		s.hours = sync.OnceValue(func() []result.Interval { return s.profile().Intervals(history.Hour, s.limits(), s.peaks()) })
		s.findings = sync.OnceValue(s.historyFindings)
		return s, nil
	})
}

// locate reads the estate, and returns the period to study.
func (s *study) locate(ctx context.Context, config *Config) (period history.Period, err error) {
	live, end := config.Source.Origin() == history.Live, s.EndTime
	if live {
		if end, err = s.liveEnd(config.Now); err != nil {
			return period, err
		}
		if period, err = s.livePeriod(end, config.Now); err != nil {
			return period, err
		}
	}
	if s.estate, err = config.Source.Estate(ctx, end); err != nil {
		return period, err
	}
	if !live {
		period, s.unusable = s.recordedPeriod(s.estate.JobSpan)
	}
	if s.OnDemand || len(s.Projects) > 0 {
		return period, nil
	}
	alive := history.Period{Start: period.End, End: period.Start}
	for i := range s.estate.Reservations {
		r := &s.estate.Reservations[i]
		if life := lifetime(r, period); life.Seconds() > 0 && (r.Name == s.Reservation || editionOf(r.Edition) == s.Edition) {
			alive = history.Period{Start: min(alive.Start, life.Start), End: max(alive.End, life.End)}
		}
	}
	if alive.Seconds() > 0 {
		return alive, nil
	}
	return period, nil
}

// read loads the pool of a period, and finds the scope in it.
func (s *study) read(ctx context.Context, e *Estimator, sub subject, period history.Period) (err error) {
	request := history.Request{Window: history.NewWindow(period, s.Exclude...), Chosen: slices.Sorted(slices.Values(s.Projects))}
	if request.Window.Seconds() == 0 {
		return &ArgumentError{"exclude", fmt.Sprintf("The periods cover the whole window, from %s to %s. Exclude less, or raise days.",
			history.Format(period.Start), history.Format(period.End))}
	}
	edition := cmp.Or(s.Edition, sub.newEdition)
	if r := s.estate.Reservation(s.Reservation); r != nil && s.Reservation != "" {
		edition = editionOf(r.Edition)
	}
	var owned capacity.Owned
	if s.OnDemand {
		owned = onDemandPool(s.estate, edition)
		if len(s.Projects) == 0 {
			request.Reservations = []string{history.OnDemand}
		}
	} else {
		owned, request.Reservations = s.editionPool(edition, period, append(slices.Clone(sub.newNames), s.Reservation))
	}
	if s.pool, err = e.pool(ctx, edition, owned, request); err != nil {
		return err
	}
	s.target = slices.IndexFunc(owned.Reservations, func(r *history.Reservation) bool { return r.Name == s.Reservation })
	s.own = s.streams(func(stream history.Stream) bool {
		if s.OnDemand {
			return stream.Reservation == history.OnDemand
		}
		return s.Edition != "" || stream.Chosen || stream.Reservation == s.Reservation
	})
	return nil
}

// editionPool returns the reservations that the scope shares slots with, those
// named included, and the names of all whose jobs count.
func (s *study) editionPool(edition history.Edition, period history.Period, named []string) (owned capacity.Owned, names []string) {
	owned.ReservationFairness = s.estate.ReservationFairness
	for i := range s.estate.Reservations {
		r := &s.estate.Reservations[i]
		shares := r.Live != nil || lifetime(r, period).Seconds() > 0
		if editionOf(r.Edition) == edition && (shares || slices.Contains(named, r.Name)) {
			names = append(names, r.Name)
			if len(r.Changes) > 0 || slices.Contains(named, r.Name) {
				owned.Reservations = append(owned.Reservations, r)
			}
		}
	}
	for _, name := range named {
		if name != "" && s.estate.Reservation(name) == nil {
			owned.Reservations = append(owned.Reservations, &history.Reservation{Name: name, Edition: edition})
			names = append(names, name) // so that a live source can look for it in other locations
		}
	}
	slices.SortFunc(owned.Reservations, func(a, b *history.Reservation) int { return cmp.Compare(a.Name, b.Name) })
	for i := range s.estate.Commitments {
		if c := &s.estate.Commitments[i]; editionOf(c.Edition) == edition {
			owned.Commitments = append(owned.Commitments, c)
		}
	}
	return owned, names
}

// firstSeen returns when the scope is first known to have existed in the window.
func (s *study) firstSeen() int64 {
	period := s.window().Period
	switch {
	case len(s.own) == 0 || s.Edition != "":
		return period.Start
	case !s.OnDemand && len(s.Projects) == 0:
		return firstSeen(s.Reservations[s.target], s.loads[s.target], period)
	case s.config.Source.Origin() == history.Live:
		return firstSeen(&history.Reservation{}, s.load(s.own), period)
	default:
		return period.Start
	}
}

// lanes returns the scope's reservations whose settings are known.
func (s *study) lanes() (lanes []int) {
	for i, r := range s.Reservations {
		if (i == s.target || s.target == noLane) && len(r.Changes) > 0 {
			lanes = append(lanes, i)
		}
	}
	return lanes
}

// defaultLocation prices files that name none.
const defaultLocation = "US"

func (s *study) location() string { return cmp.Or(s.estate.Location, defaultLocation) }

func (s *study) days() float64 { return float64(s.window().Seconds()) / history.Day }

// projects sums the projects of some streams.
func (s *study) projects(streams []history.Stream) (byID map[string]history.ProjectTotals, all history.ProjectTotals) {
	byID = map[string]history.ProjectTotals{}
	for _, stream := range streams {
		for id, project := range s.totals.Streams[stream].Projects {
			byID[id], all = byID[id].Plus(*project), all.Plus(*project)
		}
	}
	return byID, all
}

// missing returns why the scope cannot be described, if it names something that does not exist.
func (s *study) missing() error {
	ofEdition := func(r history.Reservation) bool { return editionOf(r.Edition) == s.Edition }
	if s.OnDemand || len(s.Projects) > 0 || s.estate.Reservation(s.Reservation) != nil ||
		s.Edition != "" && (len(s.Commitments) > 0 || slices.ContainsFunc(s.estate.Reservations, ofEdition)) {
		return nil
	}
	var existing []string
	for _, r := range s.estate.Reservations {
		existing = append(existing, fmt.Sprintf("%q (%s)", r.Name, editionOf(r.Edition)))
	}
	message := "There are none. Check the provider's project and location."
	if len(existing) > 0 {
		message = "These exist: " + strings.Join(existing, ", ") + "."
	}
	if s.Edition != "" {
		return &ArgumentError{"edition", fmt.Sprintf("No reservation in %s is of the %s edition. %s", s.location(), s.Edition, message)}
	}
	return &ArgumentError{"reservation", fmt.Sprintf(
		"No reservation in %s is named %q. %s To plan one that does not exist yet, name its projects in projects, or give a recommendation a fallback.", s.location(), s.Reservation, message)}
}

// common returns what every result has.
func (s *study) common(growthPercent float64, findings ...finding.Finding) result.Common {
	_, all := s.projects(s.own)
	findings = append(append([]finding.Finding{}, s.findings()...), findings...)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return result.Common{
		WindowStart: history.Format(s.window().Start), WindowEnd: history.Format(s.window().End),
		Currency: s.prices.Currency, Findings: findings,
		Subject: result.Subject{
			Origin: s.config.Source.Origin(), Location: s.location(), Reservation: s.Reservation, Edition: s.edition,
			OnDemand: s.OnDemand, Projects: s.Projects, Days: s.days(), Jobs: all.Jobs, GrowthPercent: growthPercent,
		},
	}
}
