package report

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// hourlySeries is one layer of an hourly chart.
type hourlySeries struct {
	name, class string
	mark        mark
	read        measure
}

func slots(n *int64) float64 {
	if n == nil || *n == 0 {
		return math.NaN()
	}
	return float64(*n)
}

func maximumSlots(h *result.Interval) float64   { return slots(h.MaxSlots) }
func baselineSlots(h *result.Interval) float64  { return slots(h.BaselineSlots) }
func committedSlots(h *result.Interval) float64 { return slots(h.CommittedSlots) }
func peakSeconds(h *result.Interval) float64    { return float64(h.PeakSeconds) }

func (t timeline) highest(read measure) float64 { return highest(t.grouped(1, read, highest)) }

// usageSeries returns usage and capacity, with notes on how to read them.
func (t timeline) usageSeries(scope result.Scope) (series []hourlySeries, notes []string) {
	series = []hourlySeries{
		{"P99", "p99", area, p99Slots},
		{"Average", "average", area, averageSlots},
		{"P50", "p50", line, p50Slots},
		{"Maximum", "maximum", line, maximumSlots},
		{"Baseline", "baseline", line, baselineSlots},
	}
	if scope.Reservation == "" {
		series[3].name, series[4].name = "Sum of maximums", "Sum of baselines"
	}
	// A small reservation in a large pool would be pressed flat under its commitments.
	committed := t.highest(committedSlots)
	if committed > 3*max(t.highest(maximumSlots), t.highest(p99Slots)) && scope.Reservation != "" {
		return series, []string{"The edition's " + count(int64(committed)) + " committed slots lie above the chart."}
	}
	return append(series, hourlySeries{"Committed", "commitment", line, committedSlots}), nil
}

// slotsSection charts each hour in slots, under the advised maximum if there is one.
func (t timeline) slotsSection(scope result.Scope, advised *int64) section {
	if len(t.hours) == 0 {
		return section{}
	}
	series, notes := t.usageSeries(scope)
	advisedSlots := func(*result.Interval) float64 { return slots(advised) }
	series = append(series, hourlySeries{"Recommended maximum", "advised", line, advisedSlots})
	notes = append(notes, joined(" ", "Each hour's figures are over its seconds, and days are UTC.", t.peakNote(scope),
		when(len(t.hours) > narrowChart.width, "Where several hours share a pixel, the highest is drawn.")))
	if t.highest(p99Slots) > slots(advised) {
		notes = append(notes, "Work above the recommended maximum would borrow idle slots or wait. "+
			"The figures for speed include that.")
	}
	return section{media: inHTML, Title: "Slots in use, by hour", Chart: t.chart("slots", "", series), Notes: notes}
}

// peakNote explains the marks for peaks, if the chart has any.
func (t timeline) peakNote(scope result.Scope) string {
	switch {
	case t.highest(peakSeconds) < history.Minute:
		return ""
	case scope.OnDemand || scope.WholeLocation:
		return "At peak means that usage was at or above the whole window's P99."
	default:
		return "At peak means that at least 95% of the available slots were in use."
	}
}

// percentSection charts each hour as a share of the maximum that it had. An edition has no such chart,
// because a small share of its summed maximums can hide a reservation that is full.
func (t timeline) percentSection(scope result.Scope) section {
	if scope.Reservation == "" || t.highest(maximumSlots) == 0 {
		return section{}
	}
	series, notes := t.usageSeries(scope)
	for i, s := range series {
		series[i].read = func(h *result.Interval) float64 { return 100 * s.read(h) / maximumSlots(h) }
	}
	if t.highest(series[0].read) > 100.5 {
		notes = append(notes, "Usage passes 100% when idle slots are borrowed.")
	}
	return section{media: inHTML, Title: "Share of the maximum, by hour", Chart: t.chart("", "%", series), Notes: notes}
}

func (t timeline) chart(title, unit string, series []hourlySeries) *chart {
	return &chart{func(width int) plot {
		// Of the hours that share a pixel, only the highest can be seen.
		hours := (len(t.hours) + width - 1) / width
		p := plot{x: timeAxis(history.Period{Start: t.start, End: t.at(len(t.hours))}, width/80)}
		for _, s := range series {
			paths := t.steps(hours, t.grouped(hours, s.read, highest), s.mark, 0)
			if 3*len(t.hours) > width {
				paths = withoutCorners(paths, float64(hours*history.Hour))
			}
			p.layers = append(p.layers, layer{s.name, s.class, s.mark, paths})
		}
		_, high := extent(p.layers)
		p.y = numberAxis(title, unit, 0, max(high.y, 0.1), 6)
		p.y.Max = max(p.y.Max, 1.08*high.y)

		// Peaks are a strip along the top.
		foot := 0.97 * p.y.Max
		peaks := t.grouped(hours, func(h *result.Interval) float64 {
			if h.PeakSeconds < history.Minute {
				return math.NaN()
			}
			return p.y.Max
		}, highest)
		p.layers = append(p.layers, layer{"A minute or more at peak", "peak", area, t.steps(hours, peaks, area, foot)})
		return p
	}}
}

// steps outlines values that each hold for so many hours. A line breaks where a
// value is NaN, and an area drops to its foot.
func (t timeline) steps(hours int, values []float64, m mark, foot float64) (paths [][]point) {
	var path []point
	for i, v := range append(values, math.NaN()) {
		x := float64(t.at(min(i*hours, len(t.hours))))
		if len(path) > 0 {
			if path[len(path)-1].y == v {
				continue
			}
			path = append(path, point{x, path[len(path)-1].y})
		}
		switch {
		case !math.IsNaN(v):
			if len(path) == 0 && m == area {
				path = append(path, point{x, foot})
			}
			path = append(path, point{x, v})
		case len(path) > 0:
			if m == area {
				path = append(path, point{x, foot})
			}
			paths, path = append(paths, path), nil
		}
	}
	if m == area && len(paths) > 1 {
		return [][]point{slices.Concat(paths...)} // they meet along the foot, and one path is smaller than many
	}
	return paths
}

// withoutCorners halves outlines whose steps are too narrow to see, by joining each to the next with a slope.
func withoutCorners(paths [][]point, step float64) [][]point {
	for i, path := range paths {
		kept := []point{path[0]}
		for k := 1; k < len(path); k++ {
			if p, before := path[k], path[k-1]; k == len(path)-1 || p.y != before.y || p.x-before.x > step {
				kept = append(kept, p)
			}
		}
		paths[i] = kept
	}
	return paths
}
