package report

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// expectNarrow checks a summary as Terraform prints it: behind a rule, and rewrapped unless it is indented.
func expectNarrow(t *testing.T, summary string) {
	t.Helper()
	for line := range strings.SplitSeq(Indent(summary), "\n") {
		if terminal.StringWidth("│ "+line) > 100 || !strings.HasPrefix(line, " ") {
			t.Errorf("a line would be wrapped: %q", line)
		}
	}
}

// jittery makes every figure differ from the hour before, which is the most that a chart can hold.
func jittery(hours []result.Interval) []result.Interval {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range hours {
		h := &hours[i]
		h.MaxSlots = new(600 + random.Int64N(400))
		h.BaselineSlots, h.CommittedSlots = new(1+random.Int64N(400)), new(1+random.Int64N(400))
		h.PeakSeconds = int64(i % 2 * 100)
	}
	return hours
}

func TestLargestResultsFitTheirLimits(t *testing.T) {
	candidates := modelOf(estimatorOf(steady(0, 300)), estimate.ModelQuery{CandidateMaxSlots: sizesFrom(200, 100)})
	for _, hours := range []int{wideChart.width, 30 * 24, 180 * 24} {
		f := fixture{strings.Repeat("reservation-", 5), hours}
		used, wide := f.pool(50), renamed(wideAdvice(), f.name)
		used.AllHours = jittery(used.AllHours)
		wide.Common, wide.AllHours = used.Common, used.AllHours
		for range 50 {
			step := result.Opportunity{Description: "A.", How: strings.Repeat("a = 1\n", 200)}
			wide.Opportunities = append(wide.Opportunities, step)
		}
		for kind, d := range map[string]Document{
			"pool": Utilization(used), "pool_advice": Recommendation(wide),
			"candidates": Model(renamed(candidates, f.name)),
			"proposal":   Model(renamed(wideProposal(), f.name)),
		} {
			t.Run(fmt.Sprint(kind, "_", hours), func(t *testing.T) {
				expectNarrow(t, d.Summary())
				if size := len(html(t, d)); size >= 400_000 {
					t.Errorf("the page is %d bytes", size)
				}
				if size := len(d.Markdown()); size > 65_536 {
					t.Errorf("GitHub would refuse a comment of %d bytes", size)
				}
			})
		}
	}
}

func TestRecommendationFitsOneScreen(t *testing.T) {
	for _, name := range []string{"bi", "analytics-prod-etl", strings.Repeat("r", 30), strings.Repeat("r", 60)} {
		for _, r := range append(slices.Collect(maps.Values(advised())), wideAdvice()) {
			summary := Recommendation(renamed(r, name)).Summary()
			if lines := strings.Count(summary, "\n") + 1; lines > 25 {
				t.Errorf("a summary takes %d lines:\n%s", lines, summary)
			}
			expectInOrder(t, summary, "\nTrust ")
		}
	}
}

func TestEmptyResultsRender(t *testing.T) {
	for _, d := range []Document{
		Utilization(&result.Utilization{}), Model(&result.Model{}), Model(&result.Model{Current: &result.Scenario{}}),
		Model(&result.Model{Before: &result.Outlook{}, After: &result.Outlook{}, Changes: []string{"a change"}}),
		Recommendation(&result.Recommendation{}), Recommendation(&result.Recommendation{Best: &result.Best{}}),
	} {
		text := d.Summary() + d.Markdown() + html(t, d)
		for _, fault := range []string{"NaN", "Inf", "%!", "<nil>"} {
			if strings.Contains(text, fault) {
				t.Errorf("%s shows %s", d.Title, fault)
			}
		}
	}
}

func TestLongTableSaysThatItScrolls(t *testing.T) {
	expectInOrder(t, html(t, Recommendation(wideAdvice())), "Scroll the table to see its 25 rows.")
	expectAbsent(t, html(t, Recommendation(advised()["resize_edition"])), "Scroll the table")
}

func TestPageLoadsNothing(t *testing.T) {
	page := html(t, Utilization(plain.utilization()))
	for _, reference := range []string{"<script", "<link", "src=", "href=", "url(", "@import"} {
		if strings.Contains(page, reference) {
			t.Errorf("the page holds %s", reference)
		}
	}
}

func BenchmarkPage(b *testing.B) {
	r := fixture{"etl", 180 * 24}.pool(50)
	for b.Loop() {
		if _, err := Utilization(r).HTML(); err != nil {
			b.Fatal(err)
		}
	}
}
