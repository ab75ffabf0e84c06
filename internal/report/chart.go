package report

import (
	"math"
	"slices"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"
)

// chartSize is in pixels. A page holds each chart in both sizes, so that its text is legible on a phone.
type chartSize struct{ width, height int }

var (
	wideChart   = chartSize{880, 320}
	narrowChart = chartSize{360, 320}
)

// chart draws itself for a width.
type chart struct{ plot func(width int) plot }

// plot is layers between two axes. Its looks are the classes of chart.css.
type plot struct {
	x, y   axis
	layers []layer // back to front
	labels []label // the more important first

	stacked bool // the legend starts with the layer in front
}

type point struct{ x, y float64 }

type mark uint8

const (
	line mark = iota
	area
	dots
	bigDots
)

type layer struct {
	name, class string // a layer without a name is not in the legend
	mark        mark
	paths       [][]point
}

type label struct {
	at   point
	text string
}

const (
	fontPoints   = 10.5 // a little over the style sheet's size, because browsers' fonts differ
	legendHeight = 20
)

func styled(class string) chartdraw.Style {
	font := chartdraw.FontStyle{FontSize: fontPoints, Font: chartdraw.GetDefaultFont()}
	return chartdraw.Style{ClassName: class, FontStyle: font}
}

// svg returns the chart, with a style sheet unless that is empty.
func (c *chart) svg(size chartSize, css string) (string, error) {
	p := c.plot(size.width)
	legend, legendBottom := p.legend(size.width)
	top := legendBottom + 12
	if p.y.title != "" {
		top += legendHeight
	}
	picture := chartdraw.Chart{
		Width: size.width, Height: size.height + legendBottom - legendHeight,
		Background: chartdraw.Style{ClassName: "paper", Padding: chartdraw.NewBox(top, 6, 14, 6)},
		Canvas:     styled("paper"),
		XAxis: chartdraw.XAxis{
			Name: Clean(p.x.title), NameStyle: styled("axis"), Style: styled("axis"), Range: &p.x,
			GridMajorStyle: chartdraw.Hidden(), GridMinorStyle: chartdraw.Hidden(),
		},
		YAxis: chartdraw.YAxis{
			AxisType: chartdraw.YAxisSecondary, // on the left
			Style:    styled("axis"), Range: &p.y, Zero: chartdraw.GridLine{Style: chartdraw.Hidden()},
			GridLines: p.y.gridLines(), GridMinorStyle: chartdraw.Hidden(),
			GridMajorStyle: chartdraw.Style{StrokeColor: drawing.Color{R: 128, G: 128, B: 128, A: 50}, StrokeWidth: 1},
		},
		YAxisSecondary: chartdraw.HideYAxis(),
		Elements: []chartdraw.Renderable{p.drawLabels, func(r chartdraw.Renderer, _ chartdraw.Box, _ chartdraw.Style) {
			for _, entry := range legend {
				entry.draw(r)
			}
			chartdraw.Draw.Text(r, Clean(p.y.title), 2, legendBottom+legendHeight-4, styled("axis"))
		}},
	}
	for _, l := range p.layers {
		picture.Series = append(picture.Series, l.series()...)
	}
	var svg strings.Builder
	err := picture.Render(chartdraw.SVGWithCSS(css, ""), &svg)
	return svg.String(), err
}

func (l layer) radius() float64 {
	switch l.mark {
	case dots:
		return 3
	case bigDots:
		return 6
	default:
		return 0
	}
}

// series returns an outline for each path. An area is an outline that its class fills.
func (l layer) series() (series []chartdraw.Series) {
	for _, path := range l.paths {
		s := chartdraw.ContinuousSeries{Style: chartdraw.Style{ClassName: l.class, DotWidth: l.radius()}}
		if l.radius() > 0 {
			s.Style.StrokeWidth = chartdraw.Disabled
		}
		for _, p := range path {
			s.XValues, s.YValues = append(s.XValues, p.x), append(s.YValues, p.y)
		}
		series = append(series, s)
	}
	return series
}

type legendEntry struct {
	layer
	x, y int
}

// legend sets the layers' names out in rows, and returns where they end.
func (p *plot) legend(width int) (entries []legendEntry, bottom int) {
	const swatch, space = 24, 6
	ruler, x := chartdraw.SVG(width, 0), 2
	bottom = legendHeight
	layers := slices.Clone(p.layers)
	if p.stacked {
		slices.Reverse(layers)
	}
	for _, l := range layers {
		if l.name == "" || len(l.paths) == 0 {
			continue
		}
		needed := swatch + chartdraw.Draw.MeasureText(ruler, l.name, styled("")).Width()
		if x+needed > width {
			x, bottom = 2, bottom+legendHeight
		}
		entries = append(entries, legendEntry{l, x, bottom - legendHeight/2})
		x += needed + space
	}
	return entries, bottom
}

func (e legendEntry) draw(r chartdraw.Renderer) {
	r.SetClassName(e.class)
	switch e.mark {
	case area:
		swatch := chartdraw.Box{Left: e.x + 6, Top: e.y - 6, Right: e.x + 18, Bottom: e.y + 6}
		chartdraw.Draw.Box(r, swatch, styled(e.class))
	case line:
		r.MoveTo(e.x, e.y)
		r.LineTo(e.x+19, e.y)
		r.Stroke()
	default:
		r.Circle(e.radius(), e.x+12, e.y)
		r.Fill()
	}
	chartdraw.Draw.Text(r, e.name, e.x+23, e.y+4, styled("label"))
}

// drawLabels writes each label beside its point, unless an earlier one is in the way.
func (p *plot) drawLabels(r chartdraw.Renderer, canvas chartdraw.Box, _ chartdraw.Style) {
	var taken []chartdraw.Box
	for _, l := range p.labels {
		width := chartdraw.Draw.MeasureText(r, l.text, styled("")).Width()
		left := min(canvas.Left+p.x.Translate(l.at.x)+6, canvas.Right-width+10)
		bottom := canvas.Bottom - p.y.Translate(l.at.y) - 9
		box := chartdraw.Box{Left: left, Right: left + width, Top: bottom - 14, Bottom: bottom}
		if !slices.ContainsFunc(taken, func(b chartdraw.Box) bool {
			return b.Left < box.Right && box.Left < b.Right && b.Top < box.Bottom && box.Top < b.Bottom
		}) {
			taken = append(taken, box)
			chartdraw.Draw.Text(r, l.text, left, bottom, styled("label"))
		}
	}
}

// extent returns the corners of the box around the layers' points.
func extent(layers []layer) (low, high point) {
	low, high = point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, l := range layers {
		for _, path := range l.paths {
			for _, p := range path {
				low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
			}
		}
	}
	return low, high
}
