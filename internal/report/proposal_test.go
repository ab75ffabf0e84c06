package report

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func TestWhatTheFiguresLeaveOutLeadsTheHeadline(t *testing.T) {
	const address, reason = "module.bq.this.eu", "It is in another location."
	nothingElse := func(r *result.Model) { r.Before, r.Changes = r.After, nil }
	unread := func(r *result.Model) { r.NotReviewed = []result.NotReviewed{{Address: address, Reason: reason}} }
	fails := func(r *result.Model) {
		r.Findings = append(r.Findings, result.Finding{Code: "jobs_would_fail", Gravity: finding.Informs})
	}
	for want, r := range map[string]*result.Model{
		"Not reviewed: " + address + ".":                             changed(modelLike("proposal"), nothingElse, unread),
		"Not reviewed: " + address + ". The rest would lower":        changed(modelLike("proposal"), unread),
		"Jobs would fail: see jobs_would_fail.":                      changed(modelLike("proposal"), nothingElse, fails),
		"Jobs would fail: see jobs_would_fail. This change would lo": changed(modelLike("proposal"), fails),
	} {
		d := Model(r)
		if !strings.HasPrefix(d.Headline, want) {
			t.Errorf("the headline is %q, want %q", d.Headline, want)
		}
		for _, text := range []string{d.Summary(), d.Markdown(), html(t, d)} {
			if strings.Contains(text, "change nothing") || len(r.NotReviewed) > 0 && !strings.Contains(text, reason) {
				t.Errorf("this passes for an all-clear, or gives no reason:\n%s", text)
			}
		}
	}
}

func TestTheHeadlineGivesACommitmentsWholeCost(t *testing.T) {
	d := Model(changed(modelLike("proposal"), func(r *result.Model) { r.NewCommitmentCost = new(168192.0) }))
	expectInOrder(t, d.Headline, "USD a month", "commits you to 168,192 USD in all")
}
