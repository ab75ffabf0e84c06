package report

import (
	"slices"
	"strings"
)

const (
	// summaryWidth leaves four of 100 columns for Indent and for Terraform's rule beside a warning.
	summaryWidth = 96
	gap          = "  "
	bullet       = "- "
	// A table's cells wrap at this width, so that any two columns fit side by side.
	textCellWidth = (summaryWidth - len(gap)) / 2
)

// Summary returns plain text, with the decision on its first line.
func (d Document) Summary() string {
	lines := slices.Concat(wrap(d.Headline, summaryWidth), paragraph(d.Notice))
	for _, s := range d.opening {
		lines = append(lines, s.lines()...)
	}
	lines = append(lines, "")
	labelWidth := d.labelWidth()
	for _, f := range d.factsIn(inSummary) {
		label := terminal.FillRight(f.Label, labelWidth) + gap
		if f.Value != "" {
			lines = append(lines, hanging(label, f.Value)...)
			label = blank(label)
		}
		for _, entry := range f.List {
			lines = append(lines, hanging(label+bullet, entry)...)
			label = blank(label)
		}
	}
	for _, s := range d.sectionsIn(inSummary) {
		lines = append(lines, s.lines()...)
	}
	return strings.Join(lines, "\n")
}

func (d Document) labelWidth() (width int) {
	for _, f := range d.factsIn(inSummary) {
		width = max(width, terminal.StringWidth(f.Label))
	}
	return width
}

// lines lays a section out, after an empty line.
func (s section) lines() []string {
	lines := slices.Concat([]string{""}, paragraph(s.Title), s.Table.lines())
	for _, entry := range s.Items {
		lines = append(lines, hanging(bullet, joined(": ", entry.Label, entry.Value))...)
	}
	for _, note := range s.allNotes() {
		lines = append(lines, paragraph(note)...)
	}
	return lines
}

// paragraph wraps text, and takes no line if there is none.
func paragraph(text string) []string {
	if text == "" {
		return nil
	}
	return wrap(text, summaryWidth)
}

func blank(text string) string { return strings.Repeat(" ", terminal.StringWidth(text)) }

// Indent prepares a summary for a Terraform warning, which rewraps every line that is not indented.
func Indent(summary string) string { return gap + strings.ReplaceAll(summary, "\n", "\n"+gap) }

// wrap breaks text between words, and within those that are longer than a line.
func wrap(text string, width int) []string {
	if terminal.StringWidth(text) <= width {
		return []string{text}
	}
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && terminal.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(terminal.Wrap(word, width), "\n")...)
		}
	}
	return lines
}

// hanging wraps text to the right of a label.
func hanging(label, text string) []string {
	lines := wrap(text, summaryWidth-terminal.StringWidth(label))
	for i := range lines {
		lines[i], label = label+lines[i], blank(label)
	}
	return lines
}

// lines lays a table out. One that is too wide continues below, with its first column repeated.
func (t table) lines() []string {
	if len(t.Rows) == 0 {
		return nil
	}
	columns := t.paddedColumns(summaryWidth)
	if len(columns) == 1 {
		return columns[0]
	}
	if i := slices.IndexFunc(t.Columns, func(c column) bool { return c.Wraps }); i >= 0 {
		columns = t.paddedColumns(max(textCellWidth, summaryWidth-widthOf(columns...)+widthOf(columns[i])))
	} else if slices.ContainsFunc(columns[1:], func(c []string) bool { return widthOf(columns[0], c) > summaryWidth }) {
		columns = t.paddedColumns(textCellWidth)
	}
	var lines []string
	for rest := columns[1:]; len(rest) > 0; {
		block := [][]string{columns[0], rest[0]}
		for rest = rest[1:]; len(rest) > 0 && widthOf(append(block, rest[0])...) <= summaryWidth; rest = rest[1:] {
			block = append(block, rest[0])
		}
		for i := range columns[0] {
			var cells []string
			for _, c := range block {
				cells = append(cells, c[i])
			}
			lines = append(lines, strings.TrimRight(strings.Join(cells, gap), " "))
		}
		lines = append(lines, "")
	}
	return lines[:len(lines)-1]
}

func widthOf(columns ...[]string) int {
	width := len(gap) * (len(columns) - 1)
	for _, c := range columns {
		width += terminal.StringWidth(c[0])
	}
	return width
}

// paddedColumns returns each column as lines of one width: its title, a rule and its cells.
func (t table) paddedColumns(cellWidth int) [][]string {
	columns := make([][]string, len(t.Columns))
	addRow := func(cells []string) {
		height := 0
		for i, cell := range cells {
			columns[i] = append(columns[i], wrap(cell, cellWidth)...)
			height = max(height, len(columns[i]))
		}
		for i := range columns {
			columns[i] = append(columns[i], make([]string, height-len(columns[i]))...)
		}
	}
	addRow(t.titles())
	rule := len(columns[0])
	addRow([]string{""})
	for _, r := range t.Rows {
		if r.Detail {
			r.Cells = slices.Concat([]string{gap + r.Cells[0]}, r.Cells[1:])
		}
		addRow(r.Cells)
	}
	for i, lines := range columns {
		width, fill := 0, terminal.FillLeft
		for _, line := range lines {
			width = max(width, terminal.StringWidth(line))
		}
		lines[rule] = strings.Repeat("-", width)
		if t.Columns[i].Text {
			fill = terminal.FillRight
		}
		for k := range lines {
			lines[k] = fill(lines[k], width)
		}
	}
	return columns
}
