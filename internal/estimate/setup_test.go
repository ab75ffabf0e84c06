package estimate

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// A slot for a month, at Enterprise list prices in the US.
const (
	payAsYouGo = 0.06 * 730
	annual     = 0.048 * 730
	threeYear  = 0.036 * 730
)

var (
	etl        = Scope{Reservation: "etl", Days: 7}
	enterprise = Scope{Edition: history.Enterprise, Days: 7}
	onDemand   = Scope{OnDemand: true, Days: 7}
)

// week starts a history in which etl has some settings.
func week(settings history.Settings) *sketch.History {
	return sketch.New(sketch.Week).Reserve("etl", settings)
}

// flat keeps a reservation at some slots all the time.
func flat(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: 600, Seconds: 600, Slots: slots}
}

// hourly uses some slots for the first six minutes of each hour.
func hourly(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: history.Hour, Seconds: 360, Slots: slots}
}

// spiky uses some slots for six seconds in every five minutes.
func spiky(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: 300, Seconds: 6, Slots: slots}
}

func estimatorOf(h *sketch.History) *Estimator { return New(Config{Source: h.Source()}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asking(scope Scope, limits Limits) RecommendationQuery {
	return RecommendationQuery{
		Scope:             scope,
		Limits:            limits,
		MinDays:           DefaultMinDays,
		MinSavingsPercent: DefaultMinSavingsPercent,
	}
}

func slowdown(percent float64) Limits { return Limits{MaxSlowdownPercent: &percent} }

func recommend(t *testing.T, h *sketch.History, query RecommendationQuery) *result.Recommendation {
	t.Helper()
	return must(estimatorOf(h).Recommendation(t.Context(), query))
}

// smallest returns a recommendation in which a resize goes as low as the rules allow. The real one leaves a maximum
// alone where a cut saves nothing, as it seldom does for a sketch's even load, and so would not show which rule binds.
func smallest(t *testing.T, h *sketch.History, query RecommendationQuery) *result.Recommendation {
	t.Helper()
	e := estimatorOf(h)
	got := must(e.Recommendation(t.Context(), query))
	if got.Changed {
		l := must(e.load(t.Context(), questionOf(query)))
		s := must(e.solve(t.Context(), must(assess(l, query))))
		lowest := recommendationOf(&s.assessment, s.advice.Cheapest)
		got.Size, got.Reservations = lowest.Size, lowest.Reservations
	}
	return got
}

func expect(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-3*math.Abs(want)+0.005 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func expectAnswer(t *testing.T, got *result.Recommendation, status string, baseline, maxSlots int64) {
	t.Helper()
	if got.Status != status || got.BaselineSlots != baseline || got.MaxSlots != maxSlots {
		t.Errorf("got %s at %d/%d (%s), want %s at %d/%d",
			got.Status, got.BaselineSlots, got.MaxSlots, got.Reason, status, baseline, maxSlots)
	}
}

func has(findings []result.Finding, code string) bool {
	return slices.ContainsFunc(findings, func(f result.Finding) bool { return f.Code == code })
}

func expectFinding(t *testing.T, findings []result.Finding, code string, words ...string) {
	t.Helper()
	says := func(f result.Finding) bool {
		lacks := func(word string) bool { return !strings.Contains(f.Message, word) }
		return f.Code == code && !slices.ContainsFunc(words, lacks)
	}
	if !slices.ContainsFunc(findings, says) {
		t.Errorf("no %s with %q among %v", code, words, findings)
	}
}

func expectArgumentError(t *testing.T, err error, attribute string, words ...string) {
	t.Helper()
	wrong, ok := errors.AsType[*ArgumentError](err)
	if !ok || wrong.Attribute != attribute {
		t.Fatalf("got %v, want an error about %s", err, attribute)
	}
	for _, word := range words {
		if !strings.Contains(wrong.Message, word) {
			t.Errorf("%q does not say %q", wrong.Message, word)
		}
	}
}
