package report

import (
	"slices"
	"strconv"
)

type table struct {
	Columns []column
	Rows    []row
	Legend  []barStyle // of the rows' bars, which only a page draws
}

type column struct {
	Title  string
	Text   bool // aligned left, unlike figures
	Marked bool
	Wraps  bool // it holds sentences, and a summary gives it the width that the other columns leave
}

type row struct {
	Cells  []string
	Bars   []bar
	Strong bool
	Detail bool // of the strong row above
}

// barStyle is what a bar means, and its class in page.css.
type barStyle struct{ Name, Class string }

// bar spans two values on a scale that all rows share.
type bar struct {
	barStyle
	from, to float64

	Left, Width string // in percent of the scale, once the table is finished
}

func newBar(style barStyle, from, to float64) bar { return bar{barStyle: style, from: from, to: to} }

// newTable returns a table whose first textColumns hold words, and the rest figures.
func newTable(textColumns int, titles ...string) (t table) {
	for i, title := range titles {
		t.Columns = append(t.Columns, column{Title: title, Text: i < textColumns})
	}
	return t
}

// add appends a row, and returns it for the caller to style before the next is added.
func (t *table) add(cells ...string) *row {
	t.Rows = append(t.Rows, row{Cells: cells})
	return &t.Rows[len(t.Rows)-1]
}

func (t table) titles() (titles []string) {
	for _, c := range t.Columns {
		titles = append(titles, c.Title)
	}
	return titles
}

// finished drops the columns that say nothing, cleans the text and scales the bars.
func (t table) finished() table {
	done := table{Rows: slices.Clone(t.Rows)}
	for i := range done.Rows {
		done.Rows[i].Cells = nil
	}
	for k, c := range t.Columns {
		hasValue := func(r row) bool { return r.Cells[k] != "" && r.Cells[k] != unknown }
		if k > 0 && !slices.ContainsFunc(t.Rows, hasValue) {
			continue
		}
		c.Title = fitted(c.Title, maxCellWidth)
		done.Columns = append(done.Columns, c)
		width := maxCellWidth
		if c.Wraps {
			width = maxTextWidth
		}
		for i, r := range t.Rows {
			done.Rows[i].Cells = append(done.Rows[i].Cells, fitted(r.Cells[k], width))
		}
	}
	done.scaleBars()
	return done
}

func (t *table) scaleBars() {
	var top float64
	for _, r := range t.Rows {
		for _, b := range r.Bars {
			top = max(top, b.from, b.to)
		}
	}
	if top == 0 {
		return
	}
	scaled := func(value float64) string { return strconv.FormatFloat(100*value/top, 'f', 1, 64) }
	for _, r := range t.Rows {
		for i, b := range r.Bars {
			low, high := max(0, min(b.from, b.to)), max(0, b.from, b.to)
			r.Bars[i].Left, r.Bars[i].Width = scaled(low), scaled(high-low)
			if !slices.Contains(t.Legend, b.barStyle) {
				t.Legend = append(t.Legend, b.barStyle)
			}
		}
	}
}
