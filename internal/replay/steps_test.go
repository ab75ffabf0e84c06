package replay

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func TestAChainStretchesAndDoesNotPileUp(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(100))
	h.addChain("r", "dbt", 600, 20)
	o := h.replayer(t).first(autoscaled(50))
	near(t, "job minutes", o.Seconds/60, 40, 0.01)
	p := o.Projects["dbt"].Pipelines
	near(t, "pipeline minutes", p.Minutes, 40+19.0/60, 0.01)
	near(t, "unthrottled minutes", p.UnthrottledSeconds/60, 20+19.0/60, 0.01)
	if p.LongestMinutes != p.Minutes || p.LongestMinutesAtWorst <= p.Minutes || p.LongestMinutesAtWorst > 1.15*p.Minutes {
		t.Errorf("got %+v", p)
	}
}

func TestThreadsStayAsManyAsTheyWere(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	for thread := range int64(4) {
		h.addChain("r", "dbt", 600+13*thread, 20)
	}
	o := h.replayer(t).first(autoscaled(200))
	near(t, "job minutes", o.Seconds/60, 160, 4)
	near(t, "pipeline minutes", o.Projects["dbt"].Pipelines.Minutes, 41, 1)
}

func TestAScriptRunsInOrderAtAnyDistance(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(100))
	h.add("r", "p", 0, 100, 600).Parent = 7
	h.add("r", "p", 900, 100, 600).Parent = 7
	o := h.replayer(t).first(autoscaled(50))
	near(t, "job minutes", o.Seconds/60, 40, 0.01)
	near(t, "pipeline minutes", o.Projects["p"].Pipelines.Minutes, 45, 0.01)
}

func TestARunCountsOnTheDayOnWhichItBegan(t *testing.T) {
	h := &testHistory{seconds: 2 * history.Day}
	h.reserve("r", autoscaled(100))
	h.addChain("r", "dbt", history.Day-300, 20)
	if days := h.replayer(t).first().Days; days[0].Jobs != 20 || days[1].Jobs != 0 {
		t.Errorf("the days have %d and %d jobs", days[0].Jobs, days[1].Jobs)
	}
}

func TestARunThatBeganBeforeTheWindowHasNoLengthButStillWaits(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(100))
	h.addChain("r", "dbt", -610, 30)
	o := h.replayer(t).first(autoscaled(50))
	near(t, "job minutes", o.Seconds/60, 40, 0.01)
	if o.Projects["dbt"].Pipelines != nil {
		t.Errorf("got %+v", o.Projects["dbt"].Pipelines)
	}
}

func TestARunThatOutlastsTheWindowIsDrained(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(50_000))
	for i := range int64(20) {
		h.add("r", "dbt", 61*i, 50_000, 60)
	}
	o := h.replayer(t).first(autoscaled(50))
	near(t, "job minutes", o.Seconds/60, 20_000, 1)
	near(t, "pipeline minutes", o.Projects["dbt"].Pipelines.Minutes, 20_000, 1)
}

// Twenty steps of a minute, a second apart, of which every fourth runs on demand.
func splitChain() *testHistory {
	h := &testHistory{}
	h.reserve("r", autoscaled(100))
	for i := range int64(20) {
		h.add([]string{"r", "r", "r", history.OnDemand}[i%4], "dbt", 600+61*i, 100, 60)
	}
	return h
}

func TestAStepWaitsForOthersWhereverTheyRun(t *testing.T) {
	r := splitChain().replayer(t)
	near(t, "real minutes", r.run(r.scenario()).Projects["dbt"].Pipelines.Minutes, 20+19.0/60, 1e-6)
	s := r.scenario(autoscaled(50))
	o := r.run(s)
	for name, p := range map[string]*ProjectOutcome{
		"in all": o.Projects["dbt"], "on demand": o.OnDemand.Projects["dbt"], "in r": o.Reservations[0].Projects["dbt"],
	} {
		near(t, "minutes "+name, p.Pipelines.Minutes, 15*2+5+19.0/60, 0.01)
		near(t, "the slowdown of all runs "+name, p.Pipelines.Central.FasterHalfPercent, 100*15/(20+19.0/60), 0.1)
	}
	near(t, "job minutes", o.Projects["dbt"].Seconds/60, 35, 0.01)

	onDemand := s.WorkloadsIn(scenario.OnDemand)
	leftOut := r.run(s.Assigning(onDemand, scenario.LeftOut)).Projects["dbt"]
	near(t, "minutes with five steps left out", leftOut.Pipelines.Minutes, 35+19.0/60, 0.01)
	near(t, "job minutes without them", leftOut.Seconds/60, 30, 0.01)
	s.Reservations = append(s.Reservations, scenario.Reservation{Edition: history.Standard, Settings: autoscaled(25)})
	moved := r.run(s.Assigning(onDemand, 1)).Projects["dbt"]
	near(t, "minutes with five steps in another edition", moved.Pipelines.Minutes, 15*2+5*4+19.0/60, 0.01)
}

func TestOnlyPlacesThatARunJoinsAreReplayedTogether(t *testing.T) {
	h := splitChain()
	h.reserve("other", autoscaled(100))
	h.add("other", "p", 0, 10, 10)
	r := h.replayer(t)
	before, after := r.Replays(r.scenario()), r.Replays(r.scenario(autoscaled(50)))
	if len(before) != 2 || len(slices.DeleteFunc(after, func(a Replay) bool { return slices.Contains(before, a) })) != 1 {
		t.Errorf("the replays are %v, and then %v", before, after)
	}
}

func TestARunInTwoPlacesIsDrained(t *testing.T) {
	h := &testHistory{}
	h.reserve("a", autoscaled(50_000))
	h.reserve("b", autoscaled(50_000))
	for i := range int64(20) {
		h.add([]string{"a", "b"}[i%2], "dbt", 61*i, 50_000, 60)
	}
	r := h.replayer(t)
	o := r.run(r.scenario(autoscaled(50), autoscaled(100)))
	near(t, "pipeline minutes", o.Projects["dbt"].Pipelines.Minutes, 10*1000+10*500, 1)
}
