package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// sizePoint is a size that may be the live one or the advised one.
type sizePoint struct {
	result.SizePoint
	current, advised bool
}

func (p sizePoint) differsFrom(other sizePoint) bool {
	const visible = 0.001
	return math.Abs(p.MonthlyCost-other.MonthlyCost) > visible*other.MonthlyCost ||
		math.Abs(p.TotalJobHours-other.TotalJobHours) > visible*other.TotalJobHours
}

// tradeOffSection charts cost against job time, with a point for each of the ascending sizes.
func tradeOffSection(sizes []sizePoint, advisedName, currency string) section {
	s := section{media: inHTML, Title: "Cost against job time, by maximum slots"}
	// Sizes that starve the jobs would squeeze the useful ones into a corner.
	var reference float64
	for _, size := range sizes {
		if size.current || size.advised {
			reference = max(reference, size.TotalJobHours)
		}
	}
	shown := slices.DeleteFunc(slices.Clone(sizes), func(p sizePoint) bool {
		return reference > 0 && p.TotalJobHours > 2*reference
	})
	if len(shown) < 2 {
		return section{}
	}
	if !slices.ContainsFunc(shown, func(p sizePoint) bool { return p.differsFrom(shown[0]) }) {
		s.Notes = []string{fmt.Sprintf("Every maximum from %s to %s slots gives the same cost and job time.",
			count(shown[0].MaxSlots), count(shown[len(shown)-1].MaxSlots))}
		return s
	}
	s.Notes = []string{"Each point is labelled with its maximum slots. Lower is cheaper, and further left is faster. " +
		"The line joins the sizes that no other beats on both."}
	if len(shown) < len(sizes) {
		s.Notes[0] += " Sizes that more than double job time are left out."
	}

	var curve []point
	current := layer{name: "Today", class: "current", mark: bigDots}
	advised := layer{name: advisedName, class: "advised", mark: bigDots}
	var marked, rest []label
	for _, size := range shown {
		at := point{size.TotalJobHours, size.MonthlyCost}
		curve = append(curve, at)
		l := label{at, count(size.MaxSlots)}
		switch {
		case size.advised:
			advised.paths, marked = [][]point{{at}}, append(marked, l)
		case size.current:
			current.paths, marked = [][]point{{at}}, append(marked, l)
		default:
			rest = append(rest, l)
		}
	}
	s.Chart = costChart("job hours in the window", currency, append(marked, rest...),
		layer{class: "curve", paths: [][]point{frontier(curve)}},
		layer{"Other sizes", "curve", dots, [][]point{curve}}, current, advised)
	return s
}

// frontier returns, from the left, the points that are lower than all before them.
func frontier(points []point) (lowest []point) {
	fromTheLeft := func(a, b point) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) }
	for _, p := range slices.SortedFunc(slices.Values(points), fromTheLeft) {
		if len(lowest) == 0 || p.y < lowest[len(lowest)-1].y {
			lowest = append(lowest, p)
		}
	}
	return lowest
}

// commitmentCurve charts cost against the slots committed, for each term. The bill has some other costs too.
func commitmentCurve(r *result.Recommendation, others float64) section {
	if len(r.CommitmentCost) < 2 {
		return section{}
	}
	var annual, threeYear []point
	for _, c := range r.CommitmentCost {
		annual = append(annual, point{float64(c.Slots), c.Annual + others})
		threeYear = append(threeYear, point{float64(c.Slots), c.ThreeYear + others})
	}
	// Far past its lowest point, a curve is a straight line that would hide the dip.
	shown := len(annual)
	for shown > 3 && min(annual[shown-2].y, threeYear[shown-2].y) > 1.25*annual[0].y {
		shown--
	}
	layers := []layer{
		{"No new commitment", "reference", line, [][]point{{annual[0], {annual[shown-1].x, annual[0].y}}}},
		{"One year", "curve", line, [][]point{annual[:shown]}},
		{"Three years", "second-curve", line, [][]point{threeYear[:shown]}},
		{name: "Cheapest", class: "advised", mark: bigDots},
	}
	var labels []label
	for _, plan := range []history.Plan{history.Annual, history.ThreeYear} {
		if o := r.Options[string(plan)]; o.AdditionalCommitmentSlots > 0 {
			at := point{float64(o.CommitmentSlots), o.MonthlyCost + others}
			layers[3].paths = append(layers[3].paths, []point{at})
			labels = append(labels, label{at, count(o.CommitmentSlots)})
		}
	}
	return section{
		media: inHTML, Title: "Cost against commitment",
		Chart: costChart("committed slots, with those already owned", r.Currency, labels, layers...),
	}
}

func costChart(across, currency string, labels []label, layers ...layer) *chart {
	low, high := extent(layers)
	return &chart{func(width int) plot {
		return plot{
			x:      numberAxis(across, "", low.x, high.x, width/110+1),
			y:      numberAxis(currency+" a month", "", low.y, high.y, 6),
			layers: layers, labels: labels,
		}
	}}
}
