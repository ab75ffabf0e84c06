package report

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func expectInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		var found bool
		_, rest, found = strings.Cut(rest, phrase)
		if !found {
			t.Errorf("%q is missing or out of order in:\n%s", phrase, text)
			return
		}
	}
}

func expectAbsent(t *testing.T, text, phrase string) {
	t.Helper()
	if strings.Contains(text, phrase) {
		t.Errorf("%q should not be in:\n%s", phrase, text)
	}
}

// unwrapped returns a summary as one line, with single spaces.
func unwrapped(d Document) string { return strings.Join(strings.Fields(d.Summary()), " ") }

func TestManyChangesDoNotBuryWhoGetsSlower(t *testing.T) {
	expectInOrder(t, Model(modelLike("proposal")).Markdown(), "# Changes", "# Projects that get slower")
	expectInOrder(t, Model(wideProposal()).Markdown(), "# Projects that get slower", "# Changes")
}

func TestAHeadlineForTodaysSizeOffersNoRaise(t *testing.T) {
	headline := Model(modelOf(sampleEstimator, estimate.ModelQuery{CandidateMaxSlots: []int64{600}})).Headline
	expectInOrder(t, headline, "already has the size")
	expectAbsent(t, headline, "700 slots")
}

func TestWhoIsAffected(t *testing.T) {
	for _, c := range []struct {
		before, after result.ProjectSpeed
		want          string
	}{
		{speed(100, 8), speed(100.5, 8.5), "No project would get noticeably slower or faster."},
		{speed(0.001, 0.1), speed(0.003, 0.3), "No project would get noticeably slower or faster."},
		{speed(100, 8), speed(90, 20), "The P95 of p would go from 8 s to 20 s."},
		{pipelineSpeed(100, 8, 60), pipelineSpeed(80, 8, 81), "The pipeline of p would take 35% longer."},
		{speed(100, 8), speed(80, 8), "No project would get noticeably slower. The jobs of p would take 20% less time."},
	} {
		if got := whoIsAffected([]projectChange{{"p", c.before, c.after}}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestMovedWorkIsNoChangeInSpeed(t *testing.T) {
	moves := &result.Proposal{Assignments: map[string]string{"sample-marketing": "sample-etl"}}
	for _, c := range (proposal{Model: modelOf(sampleEstimator, estimate.ModelQuery{Proposal: moves})}).reservations() {
		if compared := c.jobTimePercent != nil || c.before.p95Seconds != nil; compared != (c.name == "sample-bi") {
			t.Errorf("the speed of %s is compared: %t", c.name, compared)
		}
	}
}

func TestResizedWindowNamesNoSingleMaximum(t *testing.T) {
	headline := Utilization(changed(plain.utilization(), resized)).Headline
	expectAbsent(t, headline, "of its 350")
	expectInOrder(t, headline, "72 slots on average", "1,800 at most", "between 350 and 1,800")
	expectAbsent(t, Utilization(changed(plain.utilization(), deleted)).Headline, "of its 0")
}

func TestAProposalsRowsAddUpToItsTotal(t *testing.T) {
	r := modelLike("proposal")
	expectAbsent(t, unwrapped(Model(r)), "unassigned commitments")
	*r.After.MonthlyCost += 3504
	expectInOrder(t, unwrapped(Model(r)), "(unassigned commitments)", "0 → 3,504")
}
