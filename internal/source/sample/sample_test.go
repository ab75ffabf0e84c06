package sample

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

func TestSampleFillsThirtyDaysWithSampleNames(t *testing.T) {
	source := New()
	inventory, err := source.Inventory(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	start, span := Spec().Period.Start, inventory.JobSpan
	if (span.Start-start)/history.Hour != 0 || (span.End-1-start)/history.Hour != 30*24-1 {
		t.Errorf("jobs span %s to %s", history.Format(span.Start), history.Format(span.End))
	}
	places := []string{Congested, Oversized, history.OnDemand}
	request := history.Request{Window: history.NewWindow(inventory.JobSpan), Reservations: places}
	set, err := source.Jobs(t.Context(), request, history.Sampling{})
	if err != nil {
		t.Fatal(err)
	}
	seconds := 0
	for _, job := range set.Jobs {
		seconds += job.Timeline.Len()
	}
	if seconds > 1_500_000 {
		t.Errorf("%d job-seconds would make the demo slow", seconds)
	}
	names := append([]string{inventory.Project, inventory.Commitments[0].Name}, set.Projects...)
	for _, r := range inventory.Reservations {
		names = append(names, r.Name)
	}
	for _, name := range names {
		if !strings.HasPrefix(name, "sample-") {
			t.Errorf("%q could be taken for a real name", name)
		}
	}
}

func TestOneReservationIsCongestedAndTheOtherOversized(t *testing.T) {
	jobMs := func(spec synthetic.Spec, name string) (total float64) {
		spec.Period.End = spec.Period.Start + 3*history.Day
		set := synthetic.Run(spec).Set
		for _, job := range set.Jobs {
			if set.Reservations[job.Reservation] == name {
				total += float64(job.EndedMs - job.CreatedMs)
			}
		}
		return total
	}
	if ratio := jobMs(Spec().Resized(Congested, 100, 5000), Congested) / jobMs(Spec(), Congested); !(ratio < 0.9) {
		t.Errorf("with ample slots, %s keeps %.2f of its job time", Congested, ratio)
	}
	if ratio := jobMs(Spec().Resized(Oversized, 0, 600), Oversized) / jobMs(Spec(), Oversized); !(ratio < 1.05) {
		t.Errorf("at 600 slots, %s takes %.2f times as long", Oversized, ratio)
	}
}

func TestTheNightlyRunFollowsTheSize(t *testing.T) {
	minutes := func(maxSlots int64) float64 {
		spec := Spec().Resized(Congested, 100, maxSlots)
		spec.Period.End = spec.Period.Start + 3*history.Day
		average, _ := synthetic.Simulate(spec).PipelineMinutes(Warehouse)
		return average
	}
	if today, larger := minutes(600), minutes(1000); today < 45 || today > 65 || larger > 0.7*today {
		t.Errorf("it takes %.0f minutes, and %.0f with 1,000 slots", today, larger)
	}
}

func BenchmarkGenerate(b *testing.B) {
	for b.Loop() {
		synthetic.Run(Spec())
	}
}

func TestOneQueryIsNewInTheLastWeek(t *testing.T) {
	source := New()
	jobs := func(firstDay int64) map[string]int64 {
		week := history.Period{Start: start + firstDay*history.Day, End: start + (firstDay+7)*history.Day}
		groups, err := source.Groups(t.Context(), history.GroupRequest{
			Request: history.Request{Window: history.NewWindow(week), Reservations: []string{Congested, history.OnDemand}},
			By:      history.GroupBy{Kind: history.ByQuery},
		})
		if err != nil || !groups.Known {
			t.Fatal(groups, err)
		}
		byQuery := map[string]int64{}
		for key, work := range groups.Sums {
			byQuery[key.Value] += work.Jobs
			if !key.Other && !strings.HasPrefix(groups.Examples[key.Value], key.Project+":") {
				t.Fatalf("%+v has the example %q", key, groups.Examples[key.Value])
			}
		}
		return byQuery
	}
	before, added := jobs(16), []int64{}
	for query, count := range jobs(23) {
		if before[query] == 0 && count > 100 {
			added = append(added, count)
		}
	}
	if len(added) != 1 || added[0] != 7*144 {
		t.Errorf("the new queries ran %v times", added)
	}
}
