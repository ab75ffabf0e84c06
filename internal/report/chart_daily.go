package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// maxLegendWidth cuts long names, such as hashes.
const maxLegendWidth = 24

// dayStarts returns the first second of each day.
func dayStarts(days []result.Day) (starts []int64) {
	for _, day := range days {
		start, _ := time.Parse(time.RFC3339, day.StartTime)
		starts = append(starts, start.Unix())
	}
	return starts
}

// maxColumns is the most days that are drawn with gaps between them.
const maxColumns = 62

// dailyCostSection charts each day's cost as a stack, with the costliest band at the bottom.
func dailyCostSection(r *result.Utilization) section {
	if len(r.CostBands) == 0 {
		return section{}
	}
	days := slices.Sorted(maps.Keys(r.CostBands[0].Spent))
	// A column stands over the tick of its day's start.
	period := history.Period{Start: days[0] - history.Day/2, End: days[len(days)-1] + history.Day/2}
	tops, layers := make([]float64, period.Seconds()/history.Day), []layer{}
	for i, band := range r.CostBands {
		l := layer{name: fitted(band.Name, maxLegendWidth), class: fmt.Sprint("band", i), mark: area}
		switch band.Name {
		case result.Others:
			l.name, l.class = "All others", "others"
		case result.Unused:
			l.name, l.class = "Idle slots", "idle"
		}
		for day, spent := range band.Spent {
			tops[(day-days[0])/history.Day] += spent
		}
		l.paths = [][]point{columns(period, tops)}
		layers = slices.Insert(layers, 0, l) // Each reaches down to the axis, behind those below it.
	}
	return section{
		media: inHTML, Title: "Cost by day and " + groupNoun(r.GroupBy),
		Chart: &chart{func(width int) plot {
			p := plot{x: timeAxis(period, min(width/80, len(tops))), y: numberAxis(r.Currency, "", 0, highest(tops), 6)}
			p.layers, p.stacked = layers, true
			return p
		}},
		Notes: []string{"Days are UTC, and one that the window cuts has only its part." +
			when(r.PreviousMonthlyCost != nil, " The days before "+instant(r.WindowStart)+" are the window before.")},
	}
}

// columns outlines a column for each day of a period.
func columns(period history.Period, heights []float64) (path []point) {
	for k, height := range heights {
		left := float64(period.Start + int64(k)*history.Day)
		if len(heights) > maxColumns {
			path = append(path, point{left, height}, point{left + history.Day, height})
			continue
		}
		left, right := left+history.Day/12, left+history.Day*11/12
		path = append(path, point{left, 0}, point{left, height}, point{right, height}, point{right, 0})
	}
	return slices.Concat([]point{{float64(period.Start), 0}}, path, []point{{float64(period.End), 0}})
}

// costSparkline is the same in text, without the bands.
func costSparkline(r *result.Utilization) section {
	if len(r.Daily) < 2 || r.MonthlyCost == nil {
		return section{}
	}
	starts := dayStarts(r.Daily)
	days := (starts[len(starts)-1]-starts[0])/history.Day + 1
	perMark := (days + sparklineMarks - 1) / sparklineMarks
	marks, costliest := slices.Repeat([]float64{math.NaN()}, int((days+perMark-1)/perMark)), r.Daily[0]
	for k, day := range r.Daily {
		mark := &marks[(starts[k]-starts[0])/history.Day/perMark]
		*mark = highest([]float64{*mark, orZero(day.Cost)})
		if orZero(day.Cost) > orZero(costliest.Cost) {
			costliest = day
		}
	}
	s := section{media: inText, Title: "Cost by day"}
	s.Table = newTable(2, "From", "Each mark is "+counted(perMark, "day"), "Costliest day")
	s.Table.add(instant(r.Daily[0].StartTime), sparkline(marks),
		cost(orZero(costliest.Cost))+" "+r.Currency+" on "+instant(costliest.StartTime))
	return s
}
