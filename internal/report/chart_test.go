package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func layerNamed(t *testing.T, p plot, name string) layer {
	t.Helper()
	i := slices.IndexFunc(p.layers, func(l layer) bool { return l.name == name })
	if i < 0 {
		t.Fatalf("the chart has no %s", name)
	}
	return p.layers[i]
}

func TestLinesBreakAtExcludedHours(t *testing.T) {
	hour := func(n int64, p50 float64, maxSlots int64) result.Interval {
		return result.Interval{
			StartTime: history.Format(n * history.Hour), Usage: result.Usage{P50Slots: p50}, Capacity: capacity(maxSlots),
		}
	}
	hours := newTimeline([]result.Interval{hour(0, 50, 100), hour(1, 50, 200), hour(3, 300, 200)})
	for _, c := range []struct {
		section section
		want    [][]point
	}{
		{hours.slotsSection(result.Scope{}, nil), [][]point{{{0, 50}, {7200, 50}}, {{10800, 300}, {14400, 300}}}},
		{hours.percentSection(result.Scope{Reservation: "etl"}), [][]point{
			{{0, 50}, {3600, 50}, {3600, 25}, {7200, 25}}, {{10800, 150}, {14400, 150}},
		}},
	} {
		got := layerNamed(t, c.section.Chart.plot(wideChart.width), "P50").paths
		if !slices.EqualFunc(got, c.want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", c.section.Title, got, c.want)
		}
	}
}

func TestOneBusyHourShowsInHalfAYear(t *testing.T) {
	intervals := fixture{"etl", 180 * 24}.allHours()
	intervals[1234].P99Slots = 5000
	p := newTimeline(intervals).slotsSection(result.Scope{}, nil).Chart.plot(narrowChart.width)
	if _, high := extent([]layer{layerNamed(t, p, "P99")}); high.y != 5000 || p.y.Max < 5000 {
		t.Errorf("P99 reaches %v, on an axis to %v", high.y, p.y.Max)
	}
}

func TestPeaksAreExplainedOnlyWhereTheyAreMarked(t *testing.T) {
	notes := func(peakSeconds int64) string {
		hours := newTimeline([]result.Interval{{StartTime: history.Format(june1), PeakSeconds: peakSeconds}})
		return strings.Join(hours.slotsSection(result.Scope{}, nil).Notes, " ")
	}
	expectAbsent(t, notes(59), "At peak")
	expectInOrder(t, notes(60), "At peak")
}

func TestOnlyAReservationIsChartedAsAShareOfItsMaximum(t *testing.T) {
	const title = "Share of the maximum"
	expectInOrder(t, html(t, Utilization(plain.utilization())), title)
	expectAbsent(t, html(t, Utilization(plain.pool(2))), title)
}

func TestHeatMapPutsAnHourInItsCell(t *testing.T) {
	tuesdayAtNine := result.Interval{StartTime: "2026-06-02T09:00:00Z", Usage: result.Usage{AverageSlots: 100}}
	p := newTimeline([]result.Interval{tuesdayAtNine}).weekSection().Chart.plot(wideChart.width)
	low, high := extent(p.layers)
	tuesday := p.y.ticks[1]
	if low.x != 9 || high.x != 10 || tuesday.Label != "Tue" || tuesday.Value != (low.y+high.y)/2 {
		t.Errorf("the cell is from %v to %v, and the second row is %v", low, high, tuesday)
	}
	if len(layerNamed(t, p, "80 to 100").paths) != 1 {
		t.Error("the busiest hour is not in the top level")
	}
}

func TestSparkline(t *testing.T) {
	if got := sparkline([]float64{0, 10, math.NaN(), 40, 70}); got != "▁▂·▅█" {
		t.Errorf("got %s", got)
	}
}

func TestTradeOffLineSkipsSizesThatAnotherBeats(t *testing.T) {
	sized := func(maxSlots int64, monthly, hours float64) sizePoint {
		return sizePoint{SizePoint: result.SizePoint{MaxSlots: maxSlots, MonthlyCost: monthly, TotalJobHours: hours}}
	}
	sizes := []sizePoint{sized(100, 10, 30), sized(200, 25, 25), sized(300, 20, 20)}
	p := tradeOffSection(sizes, "", "USD").Chart.plot(wideChart.width)
	if got, want := p.layers[0].paths[0], []point{{20, 20}, {30, 10}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s := tradeOffSection([]sizePoint{sized(100, 10, 30), sized(200, 10, 30)}, "", "USD")
	if s.Chart != nil || len(s.Notes) != 1 {
		t.Errorf("equal sizes get %+v, want a sentence and no chart", s)
	}
}
