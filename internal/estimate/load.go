package estimate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// question is a scope, with what else decides which history is read for it.
type question struct {
	scope      Scope
	newEdition history.Edition  // of work that has no reservation yet
	newNames   []string         // of an edition: reservations that need not exist
	change     *scenario.Change // that is to be modelled
	details    history.Details  // beyond those that the assignments and the change need
	advises    bool             // the answer also depends on the trend of the load
}

// loaded is what is known of a scope before any job is read. It does not change.
type loaded struct {
	*usage.Scope
	asked    Scope
	tariff   billing.Tariff
	today    scenario.Scenario // without work
	trust    trust.Report
	unusable error // why the window can describe no usage
}

func (e *Estimator) load(ctx context.Context, q question) (*loaded, error) {
	q.scope.Reservation = strings.ToLower(q.scope.Reservation)
	at, err := e.locate(ctx, q.scope)
	if err != nil {
		return nil, err
	}
	l, err := e.loadIn(ctx, q, at)
	if err != nil {
		return nil, err
	}
	// Without a known creation time, only the jobs tell that a scope is younger than the window.
	window := l.Location.Window()
	if at.period.Start = scenario.FirstSeen(l.Scope); at.period.Start > window.Start && window.SecondsOf(at.period) > 0 {
		return e.loadIn(ctx, q, at)
	}
	return l, nil
}

// loadIn reads the totals of the whole location in a period, and finds the scope in it.
func (e *Estimator) loadIn(ctx context.Context, q question, at timeframe) (*loaded, error) {
	request, named := requestFor(q, at), append(lowered(q.newNames), q.scope.Reservation)
	if request.Window.Seconds() == 0 {
		return nil, &ArgumentError{"exclude", fmt.Sprintf(
			"The periods cover the whole window, from %s to %s. Exclude less, or raise days.",
			history.Format(at.period.Start), history.Format(at.period.End))}
	}
	location, err := e.locations.Get(ctx, fmt.Sprintf("%#v", request), func() (*usage.Location, error) {
		totals, err := e.config.Source.Totals(ctx, request)
		if err != nil {
			return nil, err
		}
		return usage.NewLocation(e.config.Source.Traits(), at.inventory, request, totals, e.config.FluidReservations), nil
	})
	if err != nil {
		return nil, err
	}
	l := &loaded{
		Scope: location.Scope(q.scope.selector(), q.newEdition), asked: q.scope, unusable: at.unusable,
		tariff: billing.Tariff{Prices: e.config.Prices.Resolve(location.Name()), Window: request.Window},
	}
	l.trust = trust.Examine(l.Scope, l.tariff.Prices, trust.Question{
		Days: q.scope.Days, Accepted: q.scope.AcceptFindings,
		UnknownFluid: where(e.config.FluidReservations, func(name string) bool {
			return at.inventory.Reservation(name) == nil && !slices.Contains(named, name)
		}),
	})
	l.today = l.trust.Distrusting(scenario.Today(location))
	return l, nil
}

// requestFor also names reservations that need not exist, for which a live source looks in other locations.
func requestFor(q question, at timeframe) history.Request {
	request := history.Request{
		Window:       history.NewWindow(at.period, q.scope.Exclude...),
		Chosen:       slices.Sorted(slices.Values(q.scope.Projects)),
		Reservations: append(lowered(q.newNames), history.OnDemand, q.scope.Reservation),
	}
	for i := range at.inventory.Reservations {
		if r := &at.inventory.Reservations[i]; r.Live != nil || usage.Lifetime(r, at.period).Seconds() > 0 {
			request.Reservations = append(request.Reservations, r.Name)
		}
	}
	slices.Sort(request.Reservations)
	request.Reservations = slices.Compact(request.Reservations)
	needed := scenario.DivisionFor(at.inventory, q.change).Details()
	request.Details = history.Details{
		Queries: needed.Queries || q.details.Queries, Labels: needed.Labels || q.details.Labels,
		Users: needed.Users || q.details.Users,
	}
	return request
}

// missing returns why the scope cannot be described, if it names something that does not exist.
func (l *loaded) missing() error {
	inventory := l.Location.Inventory
	ofEdition := func(r history.Reservation) bool { return usage.EditionOf(r.Edition) == l.Edition }
	switch {
	case l.OnDemand, l.WholeLocation(), len(l.Projects) > 0, inventory.Reservation(l.Reservation) != nil:
		return nil
	case l.Edition != "" && (len(l.Pool.Owned.Commitments) > 0 || slices.ContainsFunc(inventory.Reservations, ofEdition)):
		return nil
	}
	var existing []string
	for _, r := range inventory.Reservations {
		existing = append(existing, fmt.Sprintf("%q (%s)", r.Name, usage.EditionOf(r.Edition)))
	}
	message := "There are none. Check the provider's project and location."
	if len(existing) > 0 {
		message = "These exist: " + strings.Join(existing, ", ") + "."
	}
	if l.Edition != "" {
		return &ArgumentError{"edition", fmt.Sprintf(
			"No reservation in %s is of the %s edition. %s", l.Location.Name(), l.Edition, message)}
	}
	return &ArgumentError{"reservation", fmt.Sprintf(
		"No reservation in %s is named %q. %s To plan one that does not exist yet, name its projects in projects, "+
			"or give a recommendation a fallback.", l.Location.Name(), l.Reservation, message)}
}

// withoutSettings returns an error if the scope's reservation is known only from its jobs.
func (l *loaded) withoutSettings() error {
	if !l.Location.SettingsUnknown(l.Reservation) {
		return nil
	}
	return &ArgumentError{"reservation", scenario.SettingsUnknown(l.Reservation)}
}

// named returns some reservations as the subject of a sentence.
func (l *loaded) named(names ...string) finding.Subject {
	if l.OnDemand {
		return nil
	}
	return names
}

// common returns what every result has.
func (l *loaded) common(growthPercent float64, report trust.Report) result.Common {
	findings := []result.Finding{}
	for _, f := range report.Findings() {
		findings = append(findings, result.Finding{Code: string(f.Code), Message: f.Message, Gravity: f.Gravity})
	}
	window := l.Location.Window()
	return result.Common{
		WindowStart: history.Format(window.Start), WindowEnd: history.Format(window.End),
		Currency: l.tariff.Prices.Currency, Findings: findings,
		Scope: result.Scope{
			Source: l.Location.Source, Location: l.Location.Name(), Reservation: l.Reservation, Edition: l.Pool.Edition,
			OnDemand: l.OnDemand, WholeLocation: l.WholeLocation(), Projects: l.Projects,
			Days: l.Location.Days(), Jobs: l.Streams.Work().Jobs, GrowthPercent: growthPercent,
		},
	}
}
