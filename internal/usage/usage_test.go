package usage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func TestRankedAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var values, weights, repeated []uint32
		for range 1 + random.IntN(200) {
			value, weight := []uint32{0, 3_000_000, math.MaxUint32}[random.IntN(3)]^random.Uint32()>>random.IntN(33), 1+random.IntN(3)
			values, weights = append(values, value), append(weights, uint32(weight))
			repeated = append(repeated, slices.Repeat([]uint32{value}, weight)...)
		}
		var ranks []int64
		for rank := range repeated {
			ranks = append(ranks, int64(rank+1))
		}
		weighted, plain := Weighted{values, weights}.Ranked(ranks...), Weighted{Values: repeated}.Ranked(ranks...)
		if slices.Sort(repeated); !slices.Equal(weighted, repeated) || !slices.Equal(plain, repeated) {
			t.Fatalf("got %v and %v, want %v", weighted, plain, repeated)
		}
	}
}

func TestSecondsCountsAnyPeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	set := NewSeconds(history.Period{Start: 1000, End: 1300})
	var added []int64
	for second := int64(1000); second < 1300; second += 1 + random.Int64N(4) {
		set.Add(second)
		added = append(added, second)
	}
	if got := slices.Collect(set.All); !slices.Equal(got, added) {
		t.Fatalf("got %v, want %v", got, added)
	}
	for range 300 {
		period := history.Period{Start: 950 + random.Int64N(400), End: 950 + random.Int64N(400)}
		want := slices.DeleteFunc(slices.Clone(added), func(second int64) bool { return !period.Contains(second) })
		if got := set.Count(period); got != int64(len(want)) {
			t.Fatalf("%v has %d, want %d", period, got, len(want))
		}
	}
}

func TestIntervalsFollowUTCHoursAndSkipExcludedSeconds(t *testing.T) {
	// From 00:30 to 03:30, without 01:00 to 02:45; 100 slots from 02:45 to 02:54.
	at := func(minutes int64) int64 { return history.Day + minutes*history.Minute }
	window := history.NewWindow(history.Period{Start: at(30), End: at(210)}, history.Period{Start: at(60), End: at(165)})
	load := history.NewSeries(window.Period)
	for second := at(165); second < at(174); second++ {
		load.Add(second, 100_000)
	}
	hours := NewProfile(window, load).Intervals(history.Hour, Limits{{Period: window.Period, MaxSlots: 200}}, func() *Seconds { return nil })
	if len(hours) != 3 || hours[1].StartTime != "1970-01-02T02:00:00Z" {
		t.Fatalf("got %+v", hours)
	}
	if got := hours[1]; got.AverageSlots != 60 || got.P50Slots != 100 || *got.UtilizationPercent != 30 || hours[2].PeakSlots != 0 {
		t.Errorf("9 busy minutes of 15 gave %+v", got)
	}
}
