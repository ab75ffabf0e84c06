package bigquery

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

func TestAWindowAndTheOneBeforeReadEachDayOnce(t *testing.T) {
	t.Parallel()
	const middle = start + 2*history.Day
	for _, budget := range []history.Budget{history.DefaultBudget, smallBudget} {
		recorded := randomHistory(90, 200)
		short := changing("short", sized(end-history.Hour, 0, 50), deletedAt(end-60, sized(0, 0, 50)))
		recorded.Capacity.Reservations = append(recorded.Capacity.Reservations, short)
		service := serve(t, recorded, fake.Options{Prepared: true})
		live := open(t, configFor(service))
		live.budget, live.memoryBytes = budget, 0
		if _, err := live.Inventory(t.Context(), end); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			for _, period := range []history.Period{{Start: middle, End: end}, {Start: start, End: middle}} {
				request := history.Request{
					Window: history.NewWindow(period), Reservations: []string{history.OnDemand, "bi", "etl", "short"},
				}
				totals, err := live.Totals(t.Context(), request)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := live.Jobs(t.Context(), request, budget.Sample(totals)); err != nil {
					t.Fatal(err)
				}
			}
		}
		reads := map[int64]int{}
		for _, query := range queriesNamed("jobs", service.Queries()) {
			for _, day := range query.Days {
				reads[day]++
			}
		}
		for day, times := range reads {
			// Jobs of the day before a window run into it, and each window of a large history has its own sample.
			if isShared := budget == smallBudget && day == dayOf(middle)-1; times > 1 && !isShared || times > 2 {
				t.Errorf("with %+v, day %d was scanned %d times", budget, day-dayOf(start), times)
			}
		}
		changes := len(queriesNamed("changes", service.Queries()))
		if changes != 1 || service.Calls(fake.ListReservations) != 1 {
			t.Errorf("the changes were read %d times, or other locations were searched", changes)
		}
	}
}

func TestManyWindowsKeepABoundedNumberOfDays(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(91, 200)
	live := open(t, configFor(serve(t, recorded, fake.Options{Prepared: true})))
	live.budget, live.memoryBytes = smallBudget, 1
	for i := range int64(10) {
		request := history.Request{
			Window:       history.NewWindow(wholeWindow.Period, history.Period{Start: start + i, End: end - 1 - i}),
			Reservations: everything.Reservations,
		}
		if _, err := live.Totals(t.Context(), request); err != nil {
			t.Fatal(err)
		}
		if kept := len(live.jobs.days); kept > 2*3 {
			t.Fatalf("after %d windows of at most three days, %d days are kept", i+1, kept)
		}
	}
}
