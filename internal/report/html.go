package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"sync"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed chart.css
	chartStyle string
)

// page is parsed on first use, because most plans render none.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":    func() template.CSS { return template.CSS(chartStyle + pageStyle) },
		"leading":  Document.leadingTables,
		"facts":    func(d Document) []fact { return d.factsIn(inHTML) },
		"sections": func(d Document) []section { return d.sectionsIn(inHTML) },
		"notes":    section.allNotes,
		"wide":     func(c *chart) (template.HTML, error) { return inline(c, wideChart) },
		"narrow":   func(c *chart) (template.HTML, error) { return inline(c, narrowChart) },
	}).Parse(pageSource))
})

// inline trusts the plotting library to escape a chart's labels.
func inline(c *chart, size chartSize) (template.HTML, error) {
	svg, err := c.svg(size, "")
	return template.HTML(svg), err
}

// HTML returns one page that loads nothing and runs no script.
func (d Document) HTML() (string, error) {
	var html strings.Builder
	if err := page().Execute(&html, d); err != nil {
		return "", fmt.Errorf("drawing the report: %w", err)
	}
	return html.String(), nil
}
