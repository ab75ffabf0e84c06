package report

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	nethtml "golang.org/x/net/html"
	"pgregory.net/rapid"
)

var hostileNames = []string{
	`<script>alert(1)</script>`,
	`"><img src=x onerror=alert(1)></svg></title>`,
	"[link](https://example.com) ![i](x) www.example.com a@example.com",
	"a|b\\|c `d` ``e** _f_ ~~g~~ &amp; <!-- \\",
	"line\n# heading\r\n- item\tend",
	"\x1b[2J\x1b]0;title\a\u009b31m\x00\x7f",
	"evil\u202egpj.exe\u2066\u200b\u2028\ufeff",
	"cut\xff\xfe",
	"100%s %d {{.Title}}",
	strings.Repeat("予約", 40),
	strings.Repeat("x", 5000),
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"café 予約 it's \\n": "café 予約 it's \\n",
		"a\nb\tc\x1b[0m":   `a\nb\tc\x1b[0m`,
		"\u202ea\u200b":    `\u202ea\u200b`,
		"\u0085\u2028\xff": `\u0085\u2028` + "\ufffd",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

// parsed returns a page's elements with their attributes' names, and its text.
func parsed(t rapid.TB, page string) (elements []string, text string) {
	root, err := nethtml.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		switch node.Type {
		case nethtml.TextNode:
			text += node.Data
		case nethtml.ElementNode, nethtml.CommentNode:
			element := node.Data
			for _, attribute := range node.Attr {
				element += " " + attribute.Key
			}
			elements = append(elements, element)
		}
	}
	slices.Sort(elements) // rows are ordered by name
	return elements, text
}

// parsedMarkdown reads Markdown as GitHub does, and overlooks code spans.
func parsedMarkdown(t rapid.TB, markdown string) (elements []string, text string) {
	var page bytes.Buffer
	reader := goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := reader.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	elements, text = parsed(t, page.String())
	return slices.DeleteFunc(elements, func(e string) bool { return e == "code" }), text
}

func expectPrintable(t *testing.T, text string) {
	t.Helper()
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
		t.Errorf("a control character gets through: %q", text[max(0, i-20):min(len(text), i+20)])
	}
}

func TestNamesChangeNoMarkup(t *testing.T) {
	tame := fixture{"etl", 6}.documents()
	for _, name := range hostileNames {
		for kind, d := range (fixture{name, 6}).documents() {
			summary, markdown := d.Summary(), d.Markdown()
			expectPrintable(t, summary+markdown)
			expectNarrow(t, summary)

			got, text := parsedMarkdown(t, markdown)
			if want, _ := parsedMarkdown(t, tame[kind].Markdown()); !slices.Equal(got, want) {
				t.Errorf("%s: %.60q changes the Markdown's elements", kind, name)
			}
			if !slices.Contains(fullest, kind) {
				continue
			}
			page := html(t, d)
			got, pageText := parsed(t, page)
			if want, _ := parsed(t, html(t, tame[kind])); !slices.Equal(got, want) {
				t.Errorf("%s: %.60q changes the page's elements", kind, name)
			}
			expectPrintable(t, page)
			shown := Clean(name)
			if len(name) < 1000 && (!strings.Contains(text, shown) || !strings.Contains(pageText, shown)) {
				t.Errorf("%s: %q is not shown as it is", kind, name)
			}
		}
	}
}

// The currency is the only text from outside that reaches a chart.
func TestCurrencyStaysTextInCharts(t *testing.T) {
	r := adviceLike("resize")
	r.Currency = "</text><script>\x1b"
	page := html(t, Recommendation(r))
	elements, _ := parsed(t, page)
	title := `>&lt;/text&gt;&lt;script&gt;\x1b a month</text>`
	if slices.Contains(elements, "script") || !strings.Contains(page, title) {
		t.Error("the currency is not text in an axis title")
	}
}

func TestMarkdownNotifiesNobody(t *testing.T) {
	got := literal("Ask @acme/admins (see #12, GH-12 and :tada:) about $x$.")
	if want := "Ask `@acme/admins` (see `#12`, `GH-12` and `:tada`:) about `$x$`."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// markupText draws a few words out of what Markdown gives a meaning to.
var markupText = func() *rapid.Generator[string] {
	pieces := strings.Fields("a 1 é ` ` * _ ~ | \\ [ ] ( ) < > & # ! : . , ; - + = @ / www. http:// &lt; >1 \"")
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(p []string) string {
		return strings.Join(p, "")
	})
	return rapid.Map(rapid.SliceOfN(word, 1, 4), func(words []string) string { return strings.Join(words, " ") })
}()

func TestAnyListEntryReadsBackFromMarkdown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entry := markupText.Draw(t, "entry")
		rendered := func(text string) ([]string, string) {
			s := section{Title: "a", Items: []item{{Value: text, Code: text + "\n" + text, Remark: text}}}
			return parsedMarkdown(t, s.markdown())
		}
		got, text := rendered(entry)
		if want, _ := rendered("a"); !slices.Equal(got, want) || strings.Count(text, entry) < 4 {
			t.Fatalf("%q reads as %q in %q", entry, text, got)
		}
	})
}

func TestAnyCellReadsBackFromMarkdown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := markupText.Draw(t, "cell")
		rendered := func(cell string) ([]string, string) {
			cells := newTable(1, "name", "figure")
			cells.add(cell, "1")
			return parsedMarkdown(t, cells.markdown())
		}
		got, text := rendered(cell)
		if want, _ := rendered("a"); !slices.Equal(got, want) || !strings.Contains(text, "\n"+cell+"\n") {
			t.Fatalf("%q reads as %q in %q", cell, text, got)
		}
	})
}
