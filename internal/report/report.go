// Package report presents results to people: as plain text, Markdown and HTML, and a chargeback as CSV.
//
// Each kind of result is put into words once, as a Document. The renderers
// know nothing of slots.
package report

import (
	"fmt"
	"slices"
	"strings"
)

// Document is one result, ready to render. All of its text has been through Clean.
type Document struct {
	Title    string
	Headline string // what to do or what would happen, then the money, then the speed
	Notice   string // a caveat that outranks the figures
	Facts    []fact
	Sections []section

	// A summary prints these between the headline and the facts. Reports have longer versions among Sections.
	opening []section
	records [][]string // the rows of its CSV
}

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

// fact is a sentence or two under a label, and then a list. One with neither is dropped.
type fact struct {
	media        media
	importance   importance
	Label, Value string
	List         []string
}

func newFact(label, value string, list ...string) fact {
	return fact{media: everywhere, Label: label, Value: value, List: list}
}

func (f fact) only(in media) fact {
	f.media = in
	return f
}

func (f fact) ranked(i importance) fact {
	f.importance = i
	return f
}

// section is a title over a chart, a table or a list, and then notes. One with none of them is dropped.
type section struct {
	media   media
	folded  bool // Markdown hides it until the reader asks
	leading bool // it comes before the facts, and needs no title
	Title   string
	Chart   *chart
	Table   table
	Items   []item
	Notes   []string

	omitted int // rows and items that did not fit
}

// item is an entry of a section's list. All but its value may be empty.
type item struct {
	Label, Value string
	Code         string // lines to copy, which only reports show
	Remark       string // follows the code
}

// folded marks sections as the detail that would bury the rest of a pull request's comment.
func folded(sections ...section) []section {
	for i := range sections {
		sections[i].folded = true
	}
	return sections
}

// These keep a page under 400 kB.
const (
	maxRows      = 100
	maxItems     = 40
	maxCellWidth = 160
	maxTextWidth = 800
	maxCodeBytes = 12_000
)

// finished drops what is empty, cuts what is too long and cleans the rest.
func (d Document) finished() Document {
	d.Title, d.Headline = fitted(d.Title, maxTextWidth), fitted(d.Headline, maxTextWidth)
	d.Facts = slices.DeleteFunc(d.Facts, func(f fact) bool { return f.Value == "" && len(f.List) == 0 })
	for i := range d.Facts {
		f := &d.Facts[i]
		f.Value, f.List = fitted(f.Value, maxTextWidth), allFitted(f.List, maxTextWidth)
	}
	d.opening, d.Sections = finishedSections(d.opening...), finishedSections(d.Sections...)
	return d
}

func finishedSections(sections ...section) (kept []section) {
	for _, s := range sections {
		if s.Chart == nil && len(s.Table.Rows)+len(s.Items)+len(s.Notes) == 0 {
			continue
		}
		s = s.limited(maxRows, maxItems)
		s.Title, s.Notes = fitted(s.Title, maxTextWidth), allFitted(s.Notes, maxTextWidth)
		s.Table, s.Items = s.Table.finished(), slices.Clone(s.Items)
		for i, entry := range s.Items {
			s.Items[i] = entry.finished()
		}
		kept = append(kept, s)
	}
	return kept
}

func (i item) finished() item {
	lines := strings.Split(strings.TrimRight(i.Code, "\n"), "\n")
	// Code that is cut short could still run, and do something else than the step.
	if len(i.Code) > maxCodeBytes {
		lines = []string{"(Too long to show here. The opportunities attribute has it.)"}
	}
	for k, line := range lines {
		lines[k] = Clean(line)
	}
	return item{
		Label: fitted(i.Label, maxCellWidth), Value: fitted(i.Value, maxTextWidth),
		Code: strings.Join(lines, "\n"), Remark: fitted(i.Remark, maxTextWidth),
	}
}

// limited keeps the first rows and items.
func (s section) limited(rows, items int) section {
	s.omitted += max(0, len(s.Table.Rows)-rows) + max(0, len(s.Items)-items)
	s.Table.Rows, s.Items = first(rows, s.Table.Rows), first(items, s.Items)
	return s
}

// allNotes returns the notes, after a count of what was left out.
func (s section) allNotes() []string {
	if s.omitted == 0 {
		return s.Notes
	}
	return slices.Concat([]string{fmt.Sprintf("And %s more.", count(s.omitted))}, s.Notes)
}

func first[T any](n int, list []T) []T { return list[:min(n, len(list))] }

func (d Document) factsIn(medium media) []fact {
	return slices.DeleteFunc(slices.Clone(d.Facts), func(f fact) bool { return f.media&medium == 0 })
}

// sectionsIn returns the sections that follow the facts.
func (d Document) sectionsIn(medium media) []section {
	return slices.DeleteFunc(slices.Clone(d.Sections), func(s section) bool { return s.media&medium == 0 || s.leading })
}

func (d Document) leadingTables() (tables []table) {
	for _, s := range d.Sections {
		if s.leading {
			tables = append(tables, s.Table)
		}
	}
	return tables
}
