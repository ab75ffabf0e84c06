package report

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	update = flag.Bool("update", false, "rewrite the golden files, the README's chart and the guide's summary")
	pages  = flag.String("pages", "", "a folder to write each test's HTML page to, for a look in a browser")
)

// geometry is left out of comparisons, because processors round floats differently.
var geometry = regexp.MustCompile(`(?s)<style>.*</style>|<(path|circle) [^>]*>| [xy]="-?\d+"`)

func outline(markup string) string { return geometry.ReplaceAllString(markup, "") }

// golden returns what a file holds, having rewritten it under -update.
func golden(t *testing.T, path, current string) string {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func expectSame(t *testing.T, path, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s is stale; go test ./internal/report -update rewrites it:\n%s", path, diff)
	}
}

func html(t *testing.T, d Document) string {
	t.Helper()
	page, err := d.HTML()
	if err != nil {
		t.Fatal(err)
	}
	if *pages != "" {
		path := filepath.Join(*pages, filepath.Base(t.Name())+".html")
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return page
}

// fullest names the documents that between them have every section.
var fullest = []string{"utilization", "model", "proposal", "resize", "resize_edition"}

func TestGolden(t *testing.T) {
	for name, d := range plain.documents() {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{".txt": d.Summary() + "\n"}
			if slices.Contains(fullest, name) {
				files[".md"] = d.Markdown()
			}
			page := html(t, d)
			if name == "resize_edition" { // It has both kinds of chart.
				files[".html"] = outline(page)
			}
			for extension, got := range files {
				path := filepath.Join("testdata", name+extension)
				expectSame(t, path, golden(t, path, got), got)
			}
		})
	}
}
