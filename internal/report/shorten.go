package report

import (
	"slices"
	"strings"
)

// summaryLines is the height of a terminal, which a recommendation's summary fits.
const summaryLines = 25

// importance says which facts a summary gives up when it is short of lines. Reports keep them all.
type importance uint8

const (
	essential importance = iota
	useful
	optionalFact
)

// A table gives up rows before the summary gives up facts, but only down to these counts.
const (
	rowsBeforeOptionalFacts = 5
	rowsBeforeUsefulFacts   = 3
)

// shortened opens the summary with as many rows of its tables as fit beside its facts.
func (d Document) shortened(opening func(rows int, brief bool) []section) Document {
	d.Facts = slices.Clone(d.Facts)
	brief := false
	fits := func() bool { return strings.Count(d.Summary(), "\n") < summaryLines }
	// Each call starts from the most rows, since a fact that was given up may have made room.
	fitRows := func(least int) bool {
		for rows := summaryLines / 2; rows >= least; rows-- {
			d.opening = finishedSections(opening(rows, brief)...)
			if fits() {
				return true
			}
		}
		return false
	}
	fitFacts := func(rank importance, leastRows int) bool {
		for i := range d.Facts {
			if d.Facts[i].importance != rank {
				continue
			}
			d.Facts[i].media &^= inSummary
			if fitRows(leastRows) {
				return true
			}
		}
		return false
	}
	if fitRows(rowsBeforeOptionalFacts) || fitFacts(optionalFact, rowsBeforeOptionalFacts) ||
		fitRows(rowsBeforeUsefulFacts) || fitFacts(useful, rowsBeforeUsefulFacts) {
		return d
	}
	brief = true
	fitRows(1)
	return d
}

// leastNameWidth leaves enough of a name to tell it from others.
const leastNameWidth = 16

// narrowed cuts the middle out of the names in a table's first column, where they would break it in two.
func (t table) narrowed() table {
	if len(t.Rows) == 0 {
		return t
	}
	t = t.finished()
	width := max(leastNameWidth, summaryWidth-len(gap)-widthOf(t.paddedColumns(summaryWidth)[1:]...))
	for _, r := range t.Rows {
		if name := r.Cells[0]; terminal.StringWidth(name) > width {
			end := terminal.TruncateLeft(name, terminal.StringWidth(name)-width/2, "")
			r.Cells[0] = terminal.Truncate(name, width-width/2, "…") + end
		}
	}
	return t
}
