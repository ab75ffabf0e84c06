package report

import (
	"regexp"
	"strings"
	"unicode"
)

// maxCommentBytes is under the 65,536 characters that GitHub accepts, with room for a workflow's own lines.
const maxCommentBytes = 60_000

// Markdown returns a pull request comment. It halves its tables and lists until it is short enough for one.
func (d Document) Markdown() string {
	for rows := maxRows; ; rows /= 2 {
		if text := d.markdown(rows); len(text) <= maxCommentBytes || rows == 1 {
			return text
		}
	}
}

func (d Document) markdown(rows int) string {
	blocks := []string{"### " + literal(d.Title), strong(literal(d.Headline))}
	if d.Notice != "" {
		blocks = append(blocks, "> "+literal(d.Notice))
	}
	for _, t := range d.leadingTables() {
		blocks = append(blocks, t.markdown())
	}
	var facts, details []string
	for _, f := range d.factsIn(inMarkdown) {
		facts = append(facts, strings.TrimSpace("- "+strong(literal(f.Label))+": "+literal(f.Value)))
		for _, entry := range f.List {
			facts = append(facts, "  - "+blockText(entry))
		}
	}
	blocks = append(blocks, strings.Join(facts, "\n"))
	for _, s := range d.sectionsIn(inMarkdown) {
		s = s.limited(rows, rows)
		if s.folded {
			details = append(details, s.markdown())
		} else {
			blocks = append(blocks, s.markdown())
		}
	}
	if len(details) > 0 {
		blocks = append(blocks, "<details><summary>More detail</summary>", joined("\n\n", details...), "</details>")
	}
	return joined("\n\n", blocks...) + "\n"
}

func (s section) markdown() string {
	var items []string
	for _, entry := range s.Items {
		items = append(items, "- "+joined(": ", strong(literal(entry.Label)), blockText(entry.Value)))
		if entry.Code != "" {
			fence := fenceFor(entry.Code, "```")
			items = append(items, "  "+strings.ReplaceAll(fence+"\n"+entry.Code+"\n"+fence, "\n", "\n  "))
		}
		if entry.Remark != "" {
			items = append(items, "  "+blockText(entry.Remark))
		}
	}
	blocks := []string{"#### " + literal(s.Title), s.Table.markdown(), strings.Join(items, "\n")}
	for _, note := range s.allNotes() {
		blocks = append(blocks, blockText(note))
	}
	return joined("\n\n", blocks...)
}

func (t table) markdown() string {
	if len(t.Rows) == 0 {
		return ""
	}
	line := func(r row) string {
		text := "|"
		for i, cell := range r.Cells {
			// A table is split at its bars before code spans are read.
			cell = strings.ReplaceAll(literal(cell), "|", `\|`)
			if r.Strong || t.Columns[i].Marked {
				cell = strong(cell)
			}
			if r.Detail && i == 0 {
				cell = "&emsp;" + cell
			}
			text += " " + cell + " |"
		}
		return text
	}
	rule := "|"
	for _, c := range t.Columns {
		if c.Text {
			rule += ":--|"
		} else {
			rule += "--:|"
		}
	}
	lines := []string{line(row{Cells: t.titles()}), rule}
	for _, r := range t.Rows {
		lines = append(lines, line(r))
	}
	return strings.Join(lines, "\n")
}

func strong(markdown string) string {
	if markdown == "" {
		return ""
	}
	return "**" + markdown + "**"
}

var (
	// inert matches words that no Markdown reads as markup, a link, a mention or an emoji.
	inert = regexp.MustCompile(`^([<>]?[-+]?[0-9][0-9.,:%-]*|[\pL\pN'%+=→×…·▁-█-]*)$`)
	// GitHub links these to its issues.
	issue = regexp.MustCompile(`(?i)\bgh-[0-9]`)
	// At the start of a line, these words would begin a quotation, a list or a rule.
	blockMarker = regexp.MustCompile(`^(>|[-+]+ |[0-9]+[.)] )`)
)

// literal puts every other word in a code span. Backslashes would not do: GitHub
// finds mentions and links in the text that is left once they are gone.
func literal(text string) string {
	words := strings.FieldsFunc(text, unicode.IsSpace)
	for i, word := range words {
		opened := strings.TrimLeft(word, `("`)
		core := strings.TrimRight(opened, `.,;:)"`)
		if inert.MatchString(core) && !issue.MatchString(core) {
			continue
		}
		fence := fenceFor(core, "`")
		padding := when(len(fence) > 1, " ")
		words[i] = word[:len(word)-len(opened)] + fence + padding + core + padding + fence + opened[len(core):]
	}
	return strings.Join(words, " ")
}

// fenceFor lengthens a run of backticks until the code cannot close it.
func fenceFor(code, fence string) string {
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence
}

// blockText is literal for text that starts a paragraph or an entry of a list.
func blockText(text string) string {
	text = literal(text)
	if marker := blockMarker.FindString(text + " "); marker != "" {
		last := len(strings.TrimSpace(marker)) - 1
		return text[:last] + `\` + text[last:]
	}
	return text
}
