package history

import (
	"fmt"
	"testing"
)

func TestOnlyTheLargestGroupsAndThoseKeptAreListed(t *testing.T) {
	const count = 1000
	set := JobSet{Projects: []string{"p"}, Reservations: []string{"etl"}, Tags: Tags{Labels: []Labels{""}}}
	for i := range uint32(count) { // Job i is created in second i and uses i+1 slot-ms. Only one reads any bytes.
		set.Labels = append(set.Labels, LabelsOf(map[string]string{"run": fmt.Sprintf("%03d", i)}))
		set.Jobs = append(set.Jobs, &Job{
			CreatedMs: int64(i) * 1000, FirstSecond: int64(i), Timeline: Timeline{SlotMs: []uint32{i + 1}}, Labels: i + 1,
		})
	}
	set.Jobs[500].OnDemandBytes = 1
	groups := set.Groups(GroupRequest{
		Request: Request{Window: NewWindow(Period{0, Day}), Reservations: []string{"etl"}},
		By:      GroupBy{ByLabel, "run"}, Keep: []string{"600"},
	})
	var others ProjectTotals
	for i := range int64(count) {
		// The last are largest by slot time, and the first win the ties in jobs.
		want := i >= count-LargestGroups || i < LargestGroups || i == 500 || i == 600
		sum, listed := groups.Sums[GroupKey{Reservation: "etl", Project: "p", Value: fmt.Sprintf("%03d", i)}]
		if listed != want || listed && sum.SlotMs != i+1 {
			t.Errorf("value %d: listed %t with %+v", i, listed, sum)
		}
		if !want {
			others = others.Plus(ProjectTotals{Jobs: 1, SlotMs: i + 1})
		}
	}
	if got := groups.Sums[GroupKey{Reservation: "etl", Project: "p", Other: true}]; got != others {
		t.Errorf("the others are %+v, want %+v", got, others)
	}
}
