package estimate

import (
	"reflect"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

const (
	gib = 1 << 30
	tib = 1 << 40
	// gibAnHour is the monthly cost of that on demand.
	gibAnHour = 730 * 6.25 / 1024
)

func labelled(model string) history.Labels {
	return history.LabelsOf(map[string]string{"model": model})
}

// hourlyQuery is a query of the project dbt that averages 50 slots.
func hourlyQuery(hash string, at, bytes int64) sketch.Jobs {
	return sketch.Jobs{
		In: "etl", Project: "dbt", At: at, Every: history.Hour, Seconds: 360, Slots: 500, Bytes: bytes, QueryHash: hash,
	}
}

// computeAndScan has a query that is cheaper on demand, and one that is cheaper on slots.
func computeAndScan(edit func(compute *sketch.Jobs)) *sketch.History {
	compute := hourlyQuery("compute", 0, 10*gib)
	edit(&compute)
	return week(sketch.Alone(0, 500)).Assign("etl", "dbt").Run(compute).Run(hourlyQuery("scan", 1800, 4*tib))
}

func asItIs(*sketch.Jobs) {}

func routing(t *testing.T, h *sketch.History) *result.Recommendation {
	t.Helper()
	query := asking(enterprise, Limits{})
	query.Levers = []Lever{Routing}
	return recommend(t, h, query)
}

func TestAQueryThatReadsLittleIsRoutedOnDemand(t *testing.T) {
	h := computeAndScan(asItIs)
	got := routing(t, h)
	want := []result.Route{{Reservation: "none", QueryHashes: []string{"compute"}}}
	if !reflect.DeepEqual(got.Best.Proposal.Routes, want) {
		t.Fatalf("got %+v", got.Best.Proposal)
	}
	step := got.Opportunities[0]
	expect(t, "the route's savings", step.Routes[0].MonthlySavings, 50*payAsYouGo-10*gibAnHour)
	expect(t, "the model's cost", *propose(t, h, got.Best.Proposal).After.MonthlyCost, 50*payAsYouGo+10*gibAnHour)
	for _, words := range []string{"SET @@reservation", "reservation_override_mode", "config(reservation="} {
		if !strings.Contains(step.How, words) {
			t.Errorf("the step does not say %q:\n%s", words, step.How)
		}
	}
}

func TestALabelStandsForTheQueryThatAloneHasIt(t *testing.T) {
	h := computeAndScan(func(j *sketch.Jobs) { j.Labels = labelled("orders") })
	want := []result.Route{{Reservation: "none", Labels: map[string]string{"model": "orders"}}}
	if got := routing(t, h).Best.Proposal.Routes; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsNotRouted(t *testing.T) {
	forbidden := computeAndScan(asItIs)
	forbidden.Inventory().OnDemandDisabled = []string{"projects/dbt"}
	committed := computeAndScan(asItIs).Change("etl", -history.Day, sketch.Alone(500, 500)).Commit("c", 500, -history.Day)
	for name, h := range map[string]*sketch.History{
		"a query that stopped in the first half": computeAndScan(func(j *sketch.Jobs) { j.Until = 3 * history.Day }),
		// It has 176 CPU seconds for each MiB, of the 256 that are allowed.
		"one that is near the CPU limit":      computeAndScan(func(j *sketch.Jobs) { j.Bytes = gib }),
		"one whose slots are committed":       committed,
		"one that may not be billed by bytes": forbidden,
	} {
		if got := routing(t, h).Best.Proposal.Routes; len(got) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAJobFollowsTheFirstRouteThatItMatchesInEveryPart(t *testing.T) {
	h := computeAndScan(func(j *sketch.Jobs) { j.Labels = labelled("orders") })
	orders := map[string]string{"model": "orders"}
	for name, c := range map[string]struct {
		routes []result.Route
		cost   float64
	}{
		"a label": {[]result.Route{{Reservation: "none", Labels: orders}}, 50*payAsYouGo + 10*gibAnHour},
		"a label and another query's hash": {
			[]result.Route{{Reservation: "none", Labels: orders, QueryHashes: []string{"scan"}}}, 100 * payAsYouGo,
		},
		"a label in another project": {
			[]result.Route{{Reservation: "none", Labels: orders, Project: new("other")}}, 100 * payAsYouGo,
		},
		"an exception before its project": {
			[]result.Route{{Reservation: "etl", Labels: orders}, {Reservation: "none", Project: new("dbt")}},
			50*payAsYouGo + 4096*gibAnHour,
		},
	} {
		expect(t, name, *propose(t, h, result.Proposal{Routes: c.routes}).After.MonthlyCost, c.cost)
	}
}

func TestOneQueryComesOffOnDemandWithoutItsProject(t *testing.T) {
	scan, rest := hourlyQuery("scan", 0, 4*tib), hourlyQuery("", 1800, 10*gib)
	scan.In, rest.In = history.OnDemand, history.OnDemand
	h := week(sketch.Alone(0, 500)).Run(spiky("etl", 1)).Run(scan).Run(rest)
	query := asking(enterprise, Limits{})
	query.Levers = []Lever{Assignments, Routing}
	got := recommend(t, h, query).Best.Proposal
	if want := []result.Route{{Reservation: "etl", QueryHashes: []string{"scan"}}}; !reflect.DeepEqual(got.Routes, want) {
		t.Errorf("got %+v", got)
	}
}
