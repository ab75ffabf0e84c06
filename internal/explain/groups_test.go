package explain

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

var (
	byQuery    = history.GroupBy{Kind: history.ByQuery}
	secondWeek = history.NewWindow(history.Period{Start: firstWeek.End, End: firstWeek.End + sketch.Week})
)

// hashed moves the name that each job was given as its project to its query hash, and puts all in one project.
func hashed(h *sketch.History) *history.Recorded {
	source := h.Source()
	set := &source.Set
	set.Queries, set.Projects, set.Known.Queries = append([]string{""}, set.Projects...), []string{"p"}, true
	for i := range set.Jobs {
		set.Jobs[i].Query, set.Jobs[i].Project = set.Jobs[i].Project+1, 0
	}
	return source
}

func grouped(t *testing.T, source *history.Recorded, h History) History {
	t.Helper()
	request := history.GroupRequest{Request: h.Scope.Location.Request, By: byQuery}
	h.GroupBy, h.Groups, h.Charted = byQuery, must(source.Groups(t.Context(), request)), true
	return h
}

// compared explains a second week by query, beside the first.
func compared(t *testing.T, h *sketch.History) *result.Utilization {
	t.Helper()
	source := hashed(h)
	now := grouped(t, source, load(t, source, location, secondWeek, history.Sampling{}))
	now.Previous = new(grouped(t, source, load(t, source, location, firstWeek, history.Sampling{})))
	return Utilization(t.Context(), now)
}

func TestEachCauseHasItsReason(t *testing.T) {
	const week, hour, tib = sketch.Week, history.Hour, 1 << 40
	scan := func(query string, from, until, every, bytes int64) sketch.Jobs {
		return sketch.Jobs{Project: query, At: from, Until: until, Every: every, Seconds: 5, Slots: 50, Bytes: bytes}
	}
	u := compared(t, sketch.New(2*week).Reserve("etl", sketch.Alone(0, 1000)).
		Run(sketch.Jobs{In: "etl", Project: "same", Every: hour, Seconds: 60, Slots: 300}).
		Run(sketch.Jobs{In: "etl", Project: "new", At: week + 300, Every: 600, Seconds: 5, Slots: 500}).
		Run(scan("often", 0, week, hour, tib/10)).Run(scan("often", week, 0, hour/3, tib/10)).
		Run(scan("larger", 0, week, hour, tib/10)).Run(scan("larger", week, 0, hour, tib/5)).
		Run(scan("gone", 0, week, hour, tib/20)))
	want := []result.Cause{
		{Name: "new", Reason: result.Started, MonthlyCost: 50 * payAsYouGo, Jobs: 1008},
		{
			Name: "often", Reason: result.Frequency,
			PreviousMonthlyCost: 456.25, MonthlyCost: 1368.75, PreviousJobs: 168, Jobs: 504,
		},
		{
			Name: "larger", Reason: result.CostPerJob,
			PreviousMonthlyCost: 456.25, MonthlyCost: 912.5, PreviousJobs: 168, Jobs: 168,
		},
		{Name: "gone", Reason: result.Stopped, PreviousMonthlyCost: 228.125, PreviousJobs: 168},
	}
	near := cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 0.02 })
	if diff := cmp.Diff(want, u.Causes, near); diff != "" {
		t.Error(diff)
	}
	expect(t, "the change", *u.MonthlyCost-*u.PreviousMonthlyCost, 2190+912.5+456.25-228.125)
	expect(t, "what has stopped, before", *u.ByGroup["gone"].PreviousMonthlyCost, 228.125)
	expect(t, "the project, before", *u.ByProject["p"].PreviousMonthlyCost, *u.PreviousMonthlyCost)
	if len(u.CostBands) != 5 || len(u.CostBands[0].Spent) != 14 {
		t.Errorf("the chart has %v", u.CostBands)
	}
}

func TestALargerBaselineIsNotBlamedOnAQuery(t *testing.T) {
	u := compared(t, sketch.New(2*sketch.Week).Reserve("etl", sketch.Alone(100, 100)).
		Change("etl", sketch.Week, sketch.Alone(300, 300)).Run(flat("etl", 50)))
	if len(u.Causes) != 1 || u.Causes[0].Reason != result.IdleSlots {
		t.Fatalf("got %+v", u.Causes)
	}
	expect(t, "the idle slots", u.Causes[0].MonthlyCost-u.Causes[0].PreviousMonthlyCost, 200*payAsYouGo)
}

func TestEachDayHasWhatWasSpentOnIt(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("etl", sketch.Alone(100, 500)).Change("etl", 5*history.Day, sketch.Alone(0, 500)).
		Run(sketch.Jobs{In: "etl", At: history.Day, Seconds: history.Hour, Slots: 400}).
		Run(sketch.Jobs{Project: "a", At: 3 * history.Day, Seconds: 10, Slots: 100, Bytes: 2 << 40})
	const baseline = 100 * 24 * 0.06
	for day, want := range []float64{baseline, baseline + 300*0.06, baseline, baseline + 12.5, baseline, 0, 0} {
		expect(t, fmt.Sprint("day ", day), *utilization(t, h, location).Daily[day].Cost, want)
	}
}

func TestASampleKeepsTheSumsOfGroupsExact(t *testing.T) {
	source := hashed(sketch.New(sketch.Week).Reserve("etl", sketch.Alone(0, 1000)).
		Run(sketch.Jobs{In: "etl", Project: "spiky", Every: 300, Seconds: 6, Slots: 1000}).
		Run(sketch.Jobs{In: "etl", Project: "steady", At: 100, Every: 300, Seconds: 120, Slots: 50}).
		Run(sketch.Jobs{Project: "scan", Every: 700, Seconds: 3, Slots: 10, Bytes: 1 << 35}).
		Run(sketch.Jobs{Project: "once", At: 5, Seconds: 3, Slots: 10, Bytes: 1 << 42}))
	explained := func(sampling history.Sampling) *result.Utilization {
		return Utilization(t.Context(), grouped(t, source, load(t, source, location, firstWeek, sampling)))
	}
	whole, sampled := explained(history.Sampling{}), explained(history.Sampling{HeavyClass: 60, OneIn: 16})
	expect(t, "the slots that a spike has held", *whole.ByGroup["spiky"].MonthlyCost, 200*payAsYouGo)
	for name, want := range whole.ByGroup {
		got := sampled.ByGroup[name]
		expect(t, name+"'s cost", *got.MonthlyCost, *want.MonthlyCost)
		if got.SlotHours != want.SlotHours || got.JobCount != want.JobCount {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}

func TestManyValuesAreSummed(t *testing.T) {
	h := sketch.New(sketch.Week)
	for i := range int64(1000) {
		h.Run(sketch.Jobs{Project: fmt.Sprint("q", i), At: 600 * i, Seconds: 1, Slots: float64(1000 - i), Bytes: i << 30})
	}
	source := hashed(h)
	u := Utilization(t.Context(), grouped(t, source, load(t, source, location, firstWeek, history.Sampling{})))
	if _, listed := u.ByGroup["q999"]; !listed || len(u.ByGroup) != result.MaxGroups+1 ||
		u.ByGroup[result.Others].JobCount != 1000-result.MaxGroups {
		t.Errorf("%d groups, and %+v", len(u.ByGroup), u.ByGroup[result.Others])
	}
}

func TestAValueIsOnlyAName(t *testing.T) {
	h := sketch.New(sketch.Week)
	for _, value := range []string{"(others)", "by ann@example.com", "caf\u00e9", "cafe\u0301", "\xff", "@all"} {
		h.Run(sketch.Jobs{Project: value, Seconds: 1, Slots: 1, Bytes: 1 << 40})
	}
	source := hashed(h)
	u := Utilization(t.Context(), grouped(t, source, load(t, source, location, firstWeek, history.Sampling{})))
	want := []string{`"(others)"`, "@all", "by (an address)", "caf\u00e9", "\ufffd"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(u.ByGroup))); diff != "" || u.ByGroup["caf\u00e9"].JobCount != 2 {
		t.Error(diff, u.ByGroup)
	}
}

func randomHistory(random *rand.Rand) *history.Recorded {
	h, places := sketch.New(3*history.Day), []string{"etl", "bi", "plus", history.OnDemand}
	size := func() history.Settings {
		baseline := 100 * random.Int64N(3)
		settings := sketch.Sharing(baseline, baseline+100*random.Int64N(5))
		settings.IgnoreIdle = random.IntN(3) == 0
		return settings
	}
	for _, name := range places[:3] {
		h.Reserve(name, size()).Change(name, random.Int64N(3*history.Day), size())
	}
	h.Inventory().Reservation("plus").Edition = history.EnterprisePlus
	h.Commit("c", 100*random.Int64N(6), random.Int64N(2*history.Day)-history.Day)
	for range random.IntN(8) {
		h.Run(sketch.Jobs{
			In: places[random.IntN(4)], Project: fmt.Sprint("q", random.IntN(9)), At: random.Int64N(history.Day),
			Every: 600 + random.Int64N(history.Day), Seconds: 1 + random.Int64N(900), Slots: float64(random.IntN(500)),
			Bytes: random.Int64N(1 << 40),
		})
	}
	return hashed(h)
}

func TestEveryViewOfABillAddsUp(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		source := randomHistory(random)
		start, cut := sketch.Start+random.Int64N(history.Day), sketch.Start+history.Day+random.Int64N(999)
		window := history.NewWindow(history.Period{Start: start, End: sketch.Start + 3*history.Day},
			history.Period{Start: cut, End: cut + random.Int64N(30*history.Hour)})
		selector := []usage.Selector{location, enterprise, etl, {OnDemand: true}}[seed%4]
		sampling := history.Sampling{HeavyClass: 26, OneIn: 1 + 3*random.Int64N(2)}
		h := grouped(t, source, load(t, source, selector, window, sampling))
		h.Tariff.Prices.Spend = pricing.SpendCommitment{HourlyAmount: 5 * float64(random.IntN(2)), DiscountPercent: 20}
		u, sums := Utilization(t.Context(), h), map[string]float64{"projects": 0, "groups": 0, "days": 0, "bands": 0}
		add := func(view string, cost float64) {
			if sums[view] += cost; !(cost >= 0) {
				t.Errorf("seed %d: one of the %s costs %v", seed, view, cost)
			}
		}
		months := billing.Spent(1, window.Seconds())
		for _, project := range u.ByProject {
			add("projects", *project.MonthlyCost)
		}
		for _, group := range u.ByGroup {
			add("groups", *group.MonthlyCost)
		}
		for _, day := range u.Daily {
			add("days", *day.Cost/months)
		}
		for _, band := range u.CostBands {
			for _, spent := range band.Spent {
				add("bands", spent/months)
			}
		}
		for view, total := range sums {
			expect(t, fmt.Sprintf("seed %d: the sum of the %s", seed, view), total, *u.MonthlyCost)
		}
	}
}
