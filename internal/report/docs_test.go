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
	svg, err := newTimeline(r.AllHours).slotsSection(r.Scope, nil).Chart.svg(wideChart, chartStyle)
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

func TestGuideShowsRealOutput(t *testing.T) {
	const path, fence = "../../docs/guides/reports.md", "```text\n"
	before, rest, _ := strings.Cut(string(must(os.ReadFile(path))), fence)
	_, after, _ := strings.Cut(rest, "```")
	got := before + fence + Recommendation(advised()["resize_edition"]).Summary() + "\n```" + after
	expectSame(t, path, golden(t, path, got), got)
}
