package history

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAllAreSelectedOnlyIfEachIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := JobSet{Projects: []string{"a", "b"}, Reservations: []string{"bi", "etl"}}
		for range rapid.IntRange(0, 3).Draw(t, "jobs") {
			job := Job{
				CreatedMs: rapid.Int64Range(5000, 15_000).Draw(t, "created"),
				Project:   rapid.Uint32Range(0, 1).Draw(t, "project"), Reservation: rapid.Uint32Range(0, 1).Draw(t, "place"),
			}
			job.Spread(10_000, job.CreatedMs+2000, new([]uint32))
			set.Jobs = append(set.Jobs, job)
		}
		set.Sort()
		second := rapid.Int64Range(0, 10)
		whole := Period{second.Draw(t, "start"), 20 - second.Draw(t, "end")}
		request := Request{
			Window:       NewWindow(whole, Period{8, 4 + second.Draw(t, "end of the gap")}),
			Reservations: set.Reservations[rapid.IntRange(0, 1).Draw(t, "first named"):],
			Chosen:       set.Projects[:rapid.IntRange(0, 1).Draw(t, "chosen")],
		}
		selected := 0
		for range set.Selected(request) {
			selected++
		}
		if got := set.IsAllSelected(request); got != (selected == len(set.Jobs)) {
			t.Fatalf("got %t, with %d of %d selected", got, selected, len(set.Jobs))
		}
	})
}
