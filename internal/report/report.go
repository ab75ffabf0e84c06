// Package report presents results to people: as plain text, Markdown and HTML.
//
// Each kind of result is put into words once, as a Document. The three renderers
// know nothing of slots.
package report

import (
	"fmt"
	"slices"
)

// Document is one result, ready to render. All of its text has been through Clean.
type Document struct {
	Title    string
	Headline string // the decision, in one sentence
	Notice   string // a caveat that outranks the figures
	Facts    []fact
	Sections []section
}

type fact struct{ Label, Value string }

// media is a set of renderings.
type media uint8

const (
	inSummary media = 1 << iota
	inMarkdown
	inHTML

	inText     = inSummary | inMarkdown
	inReports  = inMarkdown | inHTML
	everywhere = inSummary | inReports
)

// section is a title over a chart, a table or a list, and then notes. One with none of them is dropped.
type section struct {
	media media
	Title string
	Chart *chart
	Table table
	Items []fact
	Notes []string
}

type table struct {
	Columns []column
	Rows    []row
}

type column struct {
	Title  string
	Text   bool // aligned left, unlike figures
	Marked bool
}

type row struct {
	Cells  []string
	Strong bool
	Detail bool // of the strong row above
}

// newTable returns a table whose first textColumns hold words, and the rest figures.
func newTable(textColumns int, titles ...string) (t table) {
	for i, title := range titles {
		t.Columns = append(t.Columns, column{Title: title, Text: i < textColumns})
	}
	return t
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, row{Cells: cells}) }

// These keep a page under 300 kB and a comment under GitHub's 65,536 characters.
const (
	maxRows      = 100
	maxItems     = 40
	maxCellWidth = 160
	maxTextWidth = 800
)

// finished drops what is empty, cuts what is too long and cleans the rest.
func (d Document) finished() Document {
	d.Title, d.Headline = fitted(d.Title, maxTextWidth), fitted(d.Headline, maxTextWidth)
	d.Facts = finishedFacts(d.Facts)
	d.Sections = slices.DeleteFunc(d.Sections, func(s section) bool {
		return s.Chart == nil && len(s.Table.Rows)+len(s.Items)+len(s.Notes) == 0
	})
	for i := range d.Sections {
		d.Sections[i].finish()
	}
	return d
}

func finishedFacts(facts []fact) (kept []fact) {
	for _, f := range facts {
		if f.Value != "" {
			kept = append(kept, fact{fitted(f.Label, maxCellWidth), fitted(f.Value, maxTextWidth)})
		}
	}
	return kept
}

func (s *section) finish() {
	s.limit(maxRows, maxItems)
	s.Title, s.Items = fitted(s.Title, maxTextWidth), finishedFacts(s.Items)
	for i, note := range s.Notes {
		s.Notes[i] = fitted(note, maxTextWidth)
	}
	for i, c := range s.Table.Columns {
		s.Table.Columns[i].Title = fitted(c.Title, maxCellWidth)
	}
	for _, r := range s.Table.Rows {
		for i, cell := range r.Cells {
			r.Cells[i] = fitted(cell, maxCellWidth)
		}
	}
}

// limit keeps the first rows and items, and says how many it left out.
func (s *section) limit(rows, items int) {
	if more := max(0, len(s.Table.Rows)-rows) + max(0, len(s.Items)-items); more > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("And %s more, which the data source's attributes list.", count(more)))
	}
	s.Table.Rows, s.Items = s.Table.Rows[:min(rows, len(s.Table.Rows))], s.Items[:min(items, len(s.Items))]
}

func (d Document) sectionsIn(medium media) []section {
	return slices.DeleteFunc(slices.Clone(d.Sections), func(s section) bool { return s.media&medium == 0 })
}
