package trust

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const (
	// unexplainedPercent is how much of a bill may fall in minutes whose jobs cannot account for it.
	unexplainedPercent = 2
	// roundingShare is the part of its usage by which any comparison of a reservation's slots may be off.
	roundingShare = 0.02
)

// missingJobs are the signs that the history lacks some of a reservation's jobs.
func missingJobs(l *usage.Location, r *usage.Reservation) (checks []Check) {
	findings := slices.Concat(r.Findings, missingProjects(l, r))
	if unexplained := unexplainedBill(r); unexplained > 0 {
		findings = append(findings, finding.BillExceedsJobs(r.Name, unexplained))
	} else if borrowsUnexplained(r.Account()) {
		findings = append(findings, finding.BorrowingExceedsJobs(r.Name))
	} else if lendsUnexplained(r) {
		findings = append(findings, finding.LendingExceedsJobs(r.Name))
	}
	for _, f := range findings {
		incomplete := f.Gravity == finding.Holds && !r.Standby
		// Jobs that cannot be seen may be what fills a commitment.
		effect := Effect{Incomplete: incomplete, NoPurchase: incomplete, MayNeedMore: incomplete}
		checks = append(checks, about(r.Name, f, effect))
	}
	return checks
}

func missingProjects(l *usage.Location, r *usage.Reservation) []finding.Finding {
	_, someUnnamed := r.Streams.Projects()[history.UnknownProject]
	if r.Live == nil || r.Standby || !l.Source.MayLackJobs || someUnnamed {
		return nil
	}
	seen := l.Streams.Projects()
	absent := slices.DeleteFunc(history.AssignedProjects(r.Assignments, history.QueryJobs), func(id string) bool {
		return seen[id] != history.ProjectTotals{}
	})
	if len(absent) == 0 {
		return nil
	}
	return []finding.Finding{finding.AssignedProjectMissing(r.Name, slices.Compact(absent))}
}

// unexplainedBill returns the percent of the autoscale bill that the jobs do not account for, or zero if they do.
func unexplainedBill(r *usage.Reservation) float64 {
	bill := r.Account().Bill
	// A bill of a few minutes' worth says nothing, and a standby's is its primary's.
	if bill.Charged < 10*capacity.Step*capacity.HoldSeconds || r.Standby {
		return 0
	}
	unexplained := bill.Unexplained
	if hidesBursts(r) {
		unexplained = bill.BeyondBursts
	}
	if share := usage.Percent(unexplained, bill.Charged); share > unexplainedPercent {
		return share
	}
	return 0
}

// hidesBursts reports whether a notable part of a reservation's jobs have no timeline.
func hidesBursts(r *usage.Reservation) bool { return r.Streams.Percent(coarseSlotMs) > NotablePercent }

// hiddenShare returns how much more load than its jobs show a reservation would need to explain its bill, or
// zero where the two agree. Peaks inside a second look the same as a missing project that runs alongside the others.
func hiddenShare(r *usage.Reservation) float64 {
	bill, used := r.Account().Bill, r.Account().Used
	share := usage.Percent(bill.Charged-bill.Metered, max(bill.Metered+bill.Beneath, used)) / 100
	if share <= usage.BillTolerance || hidesBursts(r) {
		return 0
	}
	return share
}

func borrowsUnexplained(a *usage.Account) bool {
	// Which borrower got the idle slots is not certain, so they count together with autoscaled ones.
	reported, explained := a.Bill.ReportedBorrowed+a.Bill.Charged, a.Bill.Borrowed+max(a.Bill.Metered, a.Bill.Charged)
	return reported > (1+usage.BillTolerance)*explained+roundingShare*a.Used
}

func lendsUnexplained(r *usage.Reservation) bool {
	var lent, borrowed, used float64
	for _, account := range r.Pool.Accounts() {
		lent, used = lent+account.Bill.ReportedLent, used+account.Used
		borrowed += max(account.Borrowed, account.Bill.ReportedBorrowed)
	}
	return r.Account().Bill.ReportedLent > 0 && lent > (1+usage.BillTolerance)*borrowed+roundingShare*used
}

// bill reports usage and bills that the rules do not explain.
func bill(r *usage.Reservation) (checks []Check) {
	account := r.Account()
	if share := usage.Percent(account.Excess, account.Used); share >= usage.AboveCapacityPercent && !r.Standby {
		checks = append(checks, about(r.Name, finding.UsageAboveCapacity(r.Name, share), Effect{}))
	}
	charged, known := account.Charged()
	switch off, hidden := usage.Percent(account.Metered-charged, charged), hiddenShare(r); {
	case !known:
	case off > 100*usage.BillTolerance:
		checks = append(checks, about(r.Name, finding.BillBelowRules(r.Name, off), Effect{NoPurchase: r.Live != nil}))
	case off < 0 && hidden > 0:
		withHiddenLoad := func(s scenario.Scenario) scenario.Scenario {
			return s.Edited(s.Index(r.Name), func(edited *scenario.Reservation) { edited.Growth *= 1 + hidden })
		}
		effect := Effect{Contingencies: []scenario.Contingency{{Edit: withHiddenLoad}}}
		c := about(r.Name, finding.BillAboveRules(r.Name, -off), effect)
		if hidden <= mostHiddenShare {
			c.Gravity = finding.Informs // Peaks inside a second often raise a bill so much, and the replay follows them.
		}
		checks = append(checks, c)
	}
	return checks
}
