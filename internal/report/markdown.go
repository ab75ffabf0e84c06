package report

import (
	"regexp"
	"strings"
	"unicode"
)

// Markdown returns a pull request comment.
func (d Document) Markdown() string {
	blocks := []string{"### " + literal(d.Title), strong(literal(d.Headline))}
	if d.Notice != "" {
		blocks = append(blocks, "> "+literal(d.Notice))
	}
	blocks = append(blocks, markdownList(d.Facts))
	for _, s := range d.sectionsIn(inMarkdown) {
		body := []string{s.Table.markdown(), markdownList(s.Items)}
		for _, note := range s.Notes {
			body = append(body, literal(note))
		}
		blocks = append(blocks, "#### "+literal(s.Title), joined("\n\n", body...))
	}
	return joined("\n\n", blocks...) + "\n"
}

func markdownList(items []fact) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+strong(literal(item.Label))+": "+literal(item.Value))
	}
	return strings.Join(lines, "\n")
}

func (t table) markdown() string {
	if len(t.Rows) == 0 {
		return ""
	}
	line := func(r row) string {
		text := "|"
		for i, cell := range r.Cells {
			// A table is split at its bars before code spans are read.
			if cell = strings.ReplaceAll(literal(cell), "|", `\|`); r.Strong || t.Columns[i].Marked {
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
	// A backslash is enough for the marks in a table of sizes.
	sizeMark = regexp.MustCompile(`^(\*|~[0-9,]+)$`)
)

// literal puts every other word in a code span. Backslashes would not do: GitHub
// finds mentions and links in the text that is left once they are gone.
func literal(text string) string {
	words := strings.FieldsFunc(text, unicode.IsSpace)
	for i, word := range words {
		opened := strings.TrimLeft(word, "(")
		core := strings.TrimRight(opened, ".,;:)")
		if inert.MatchString(core) && !issue.MatchString(core) {
			continue
		}
		if sizeMark.MatchString(word) {
			words[i] = `\` + word
			continue
		}
		fence, padded := "`", core
		for strings.Contains(core, fence) {
			fence, padded = fence+"`", " "+core+" "
		}
		words[i] = word[:len(word)-len(opened)] + fence + padded + fence + opened[len(core):]
	}
	return strings.Join(words, " ")
}
