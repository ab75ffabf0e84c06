package report

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/sample"
)

func TestReadmeChartIsCurrent(t *testing.T) {
	const path = "../../docs/sample-usage.svg"
	scope := estimate.UtilizationQuery{
		Scope: estimate.Scope{Reservation: sample.Congested, Days: 14, UpdateEvery: estimate.Daily},
	}
	r, err := estimate.New(estimate.Config{Source: sample.New()}).Utilization(t.Context(), scope)
	if err != nil {
		t.Fatal(err)
	}
	svg, err := newTimeline(r.AllHours).slotsSection(r.Subject, nil).Chart.svg(wideChart, chartStyle)
	if err != nil {
		t.Fatal(err)
	}
	got := svg + "\n"
	want := golden(t, path, got)
	if runtime.GOARCH != "amd64" { // which drew it
		want, got = outline(want), outline(got)
	}
	expectSame(t, path, want, got)
}

func readGuide(t *testing.T) string {
	t.Helper()
	guide, err := os.ReadFile("../../docs/guides/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(guide)
}

func TestGuideRepeatsNoSection(t *testing.T) {
	seen := map[string]bool{}
	for line := range strings.Lines(readGuide(t)) {
		if strings.HasPrefix(line, "## ") && seen[line] {
			t.Errorf("the guide repeats %q", line)
		}
		seen[line] = true
	}
}

func TestGuideShowsRealOutput(t *testing.T) {
	var summaries string
	for _, d := range plain.documents() {
		summaries += d.Summary() + "\n"
	}
	blocks := strings.Split(readGuide(t), "```text\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the guide shows no output")
	}
	for _, block := range blocks {
		if shown, _, _ := strings.Cut(block, "```"); !strings.Contains(summaries, shown) {
			t.Errorf("no summary in testdata holds this:\n%s", shown)
		}
	}
}
