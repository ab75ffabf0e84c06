package explain

import (
	"math"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// A slot for a month, at Enterprise list prices in the US.
const (
	payAsYouGo = 0.06 * 730
	annual     = 0.048 * 730
)

var (
	etl        = usage.Selector{Reservation: "etl"}
	enterprise = usage.Selector{Edition: history.Enterprise}
	location   = usage.Selector{}
	firstWeek  = history.NewWindow(history.Period{Start: sketch.Start, End: sketch.Start + sketch.Week})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load reads a window of a whole source.
func load(
	t *testing.T, source *history.Recorded, selector usage.Selector, window history.Window, sampling history.Sampling,
) History {
	t.Helper()
	request := history.Request{Window: window, Reservations: []string{history.OnDemand}, Chosen: selector.Projects}
	for _, r := range source.Capacity.Reservations {
		request.Reservations = append(request.Reservations, r.Name)
	}
	totals, set := must(source.Totals(t.Context(), request)), must(source.Jobs(t.Context(), request, sampling))
	return History{
		Scope:        usage.NewLocation(source.From, &source.Capacity, request, totals, nil).Scope(selector, ""),
		Tariff:       billing.Tariff{Prices: pricing.Contract{}.Resolve("US"), Window: window},
		Jobs:         set,
		Sampling:     sampling,
		Dependencies: func() *pipeline.Dependencies { return pipeline.Infer(set, sampling) },
	}
}

func utilization(t *testing.T, h *sketch.History, selector usage.Selector) *result.Utilization {
	t.Helper()
	return Utilization(t.Context(), load(t, h.Source(), selector, firstWeek, history.Sampling{}))
}

// flat keeps a reservation at some slots all the time.
func flat(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: 600, Seconds: 600, Slots: slots}
}

func expect(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-4*math.Abs(want)+0.05 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// expectCosts checks every project's cost, and that they add up.
func expectCosts(t *testing.T, u *result.Utilization, want map[string]float64) {
	t.Helper()
	var total float64
	for id, project := range u.ByProject {
		expect(t, id, *project.MonthlyCost, want[id])
		total += want[id]
	}
	expect(t, "the bill", *u.MonthlyCost, total)
}
