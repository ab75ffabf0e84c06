package billing

import (
	"math"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

func TestProjectCostsOfAScenario(t *testing.T) {
	const payAsYouGo, annual = 0.06 * 730, 0.048 * 730
	// Projects a and b use 100 and 300 slots all the time, and really ran together.
	source := sketch.New(history.Day).Reserve("etl", sketch.Alone(0, 1000)).
		Run(sketch.Jobs{In: "etl", Project: "a", Every: 600, Seconds: 600, Slots: 100}).
		Run(sketch.Jobs{In: "etl", Project: "b", Every: 600, Seconds: 600, Slots: 300}).Source()
	window := history.NewWindow(source.Capacity.JobSpan)
	request := history.Request{Window: window, Reservations: []string{"etl"}}
	totals, err := source.Totals(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	location := usage.NewLocation(source.From, &source.Capacity, request, totals, nil)
	work := scenario.Divide(request, totals, &source.Set, history.Sampling{}, scenario.Division{})
	tariff := Tariff{Prices: pricing.Contract{}.Resolve("US"), Window: window}

	for name, c := range map[string]struct {
		baselines  [2]int64
		committed  int64
		places     []int
		autoscaled float64 // by the second reservation
		want       map[string]float64
	}{
		"b borrows committed slots": {
			[2]int64{800, 0}, 800, []int{0, 1}, 0, map[string]float64{"a": 200 * annual, "b": 600 * annual},
		},
		"b borrows what there is, and autoscales": {
			[2]int64{200, 0}, 0, []int{0, 1}, 200, map[string]float64{"a": 100 * payAsYouGo, "b": 300 * payAsYouGo},
		},
		"an idle baseline is nobody's": {
			[2]int64{100, 400}, 0, []int{1, 1}, 0,
			map[string]float64{"a": 100 * payAsYouGo, "b": 300 * payAsYouGo, Unused: 100 * payAsYouGo},
		},
		"work that is left out pays nothing": {
			[2]int64{200, 0}, 0, []int{0, scenario.LeftOut}, 0, map[string]float64{"a": 200 * payAsYouGo},
		},
	} {
		s := scenario.Scenario{Places: c.places}.WithCommitments(
			history.Enterprise, history.CommitmentChange{Slots: c.committed, Plan: history.Annual})
		for i, name := range []string{"x", "y"} {
			s.Reservations = append(s.Reservations, scenario.Reservation{
				Name: name, Edition: history.Enterprise, Settings: sketch.Sharing(c.baselines[i], 1000),
			})
		}
		bill := tariff.Bill([]Pool{{
			Edition: history.Enterprise, Epochs: s.Epochs(history.Enterprise, window.Period),
			Reservations: []Slots{{Name: "x"}, {Name: "y", Autoscaled: c.autoscaled}},
		}}, 123)
		got := tariff.ProjectCosts(location, work, s, bill, slices.Repeat([]int64{history.Day}, 2))
		for id, want := range c.want {
			if len(got) != len(c.want) || math.Abs(got[id]-want) > 0.01 {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
			}
		}
	}
}
