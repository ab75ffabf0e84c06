package usage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func TestSecondsFromAnySecondAreThoseThatItHas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	set := NewSeconds(history.Period{Start: 1000, End: 1300})
	for second := int64(1000); second < 1300; second += 1 + random.Int64N(4) {
		set.Add(second)
	}
	for from := int64(900); from < 1400; from++ {
		for k := range int64(64) {
			if got := set.From(from)>>k&1 == 1; got != set.Has(from+k) {
				t.Fatalf("bit %d from second %d is %v", k, from, got)
			}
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

func TestSecondsSumAnyJobsWork(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	set := NewSeconds(history.Period{Start: 1000, End: 1300})
	for second := int64(1000); second < 1300; second += 1 + random.Int64N(4) {
		set.Add(second)
	}
	for range 300 {
		job, want := history.Job{FirstSecond: 900 + random.Int64N(450)}, int64(0)
		for i := range random.Int64N(300) {
			used, second := random.Uint32N(1000), job.FirstSecond+i
			job.Timeline.SlotMs = append(job.Timeline.SlotMs, used)
			want += int64(used) * set.Count(history.Period{Start: second, End: second + 1})
		}
		if got := set.SlotMsOf(&job); got != want {
			t.Fatalf("%v has %d, want %d", job.Span(), got, want)
		}
	}
}

func TestAnHourSkipsExcludedSeconds(t *testing.T) {
	// The window is from 00:30 to 03:30 without 01:00 to 02:45, and has 100 slots from 02:45 to 02:54.
	at := func(minutes int64) int64 { return history.Day + minutes*history.Minute }
	window := history.NewWindow(history.Period{Start: at(30), End: at(210)}, history.Period{Start: at(60), End: at(165)})
	load := history.NewSeries(window.Period)
	for second := at(165); second < at(174); second++ {
		load.Add(second, 100_000)
	}
	hour := history.Period{Start: at(120), End: at(180)}
	got := NewProfile(window, load).Over(hour)
	_, slotSeconds := Limits{{Period: window.Period, MaxSlots: 200}}.Over(window, hour)
	if got.AverageSlots() != 60 || !slices.Equal(got.Percentiles(40, 41), []float64{0, 100}) || slotSeconds != 200*900 {
		t.Errorf("9 busy minutes of 15 gave %+v, of %d slot-seconds", got, slotSeconds)
	}
}

func TestDurationsAreNearestRank(t *testing.T) {
	var durations history.Durations
	if got := DurationPercentiles(durations, 50); got != nil {
		t.Errorf("no jobs have the median %v", got)
	}
	durations.Add(1000, 50)
	durations.Add(123_450, 5)
	durations.Add(2000, 45)
	if got := DurationPercentiles(durations, 50, 51, 95, 96); !slices.Equal(got, []float64{1, 2, 2, 123.5}) {
		t.Errorf("got %v", got)
	}
}

func TestWhatJobsCauseAddsUpToTheAutoscalersBill(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	window := history.NewWindow(history.Period{Start: history.Day, End: history.Day + history.Hour})
	for range 100 {
		settings := history.Settings{Baseline: 50 * random.Int64N(3), MaxSlots: 5000, Fluid: random.IntN(3) == 0}
		load, jobs := history.NewSeries(window.Period), make([]history.Job, 1+random.IntN(60))
		for i := range jobs {
			jobs[i].FirstSecond = window.Start + random.Int64N(history.Hour-100)
			for range 1 + random.IntN(90) {
				jobs[i].Timeline.SlotMs = append(jobs[i].Timeline.SlotMs, uint32(random.IntN(200_000)))
			}
			jobs[i].AddTo(load, &window)
		}
		epochs := []capacity.Epoch{{Period: window.Period, Pool: capacity.Pool{Reservations: []history.Settings{settings}}}}
		draw, caused := Draws(window, epochs, []Demand{{Load: load, Growth: 1}})[0], 0.0
		for i := range jobs {
			_, slotMs := draw.Of(&jobs[i])
			caused += slotMs / 1000
		}
		if billed := Settle(window, epochs, []Reservation{{Load: load}})[0].Metered; math.Abs(caused-billed) > 1e-4*billed {
			t.Fatalf("the jobs caused %v slot-seconds of %v", caused, billed)
		}
	}
}
