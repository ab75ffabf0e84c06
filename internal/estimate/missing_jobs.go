package estimate

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const (
	// unexplainedPercent is how much of a bill may fall in minutes whose jobs cannot account for it.
	unexplainedPercent = 2
	// aboveCapacityPercent is the share of its slot time from which usage beyond a reservation's capacity matters.
	aboveCapacityPercent = 1
	// A project has just moved in if it ran under movedInPercent of its slot time in the reservation.
	movedInPercent = 20
	// notablePercent is the share of a reservation's slot time from which some of its work can affect its size.
	notablePercent = 5
)

// gapFindings are the signs that the history lacks some of a reservation's jobs.
func (r *reservation) gapFindings() []finding.Finding {
	findings := slices.Concat(r.Findings, r.assignmentFindings())
	if unexplained := r.unexplainedBill(); unexplained > 0 {
		findings = append(findings, finding.BillExceedsJobs(r.Name, unexplained))
	} else if r.borrowsUnexplained() {
		findings = append(findings, finding.BorrowingExceedsJobs(r.Name))
	} else if r.lendsUnexplained() {
		findings = append(findings, finding.LendingExceedsJobs(r.Name))
	}
	return findings
}

// incomplete reports whether some of a reservation's jobs may be missing, as far as the user has not ruled that out.
func (r *reservation) incomplete(accepted []finding.Code) bool {
	return !r.Standby && finding.AnyHolds(finding.Accept(r.gapFindings(), accepted))
}

// unexplainedBill returns the percent of the autoscale bill that the jobs do not account for, or zero if they do.
func (r *reservation) unexplainedBill() float64 {
	bill := r.account().Bill
	// A bill of a few minutes' worth says nothing, and a standby's is its primary's.
	if bill.Charged < 10*capacity.Step*capacity.HoldSeconds || r.Standby {
		return 0
	}
	unexplained := bill.Unexplained
	if r.hidesBursts() {
		unexplained = bill.BeyondBursts
	} else if r.hiddenShare() > mostHiddenShare {
		unexplained = bill.Charged - bill.Metered
	}
	if share := percent(unexplained, bill.Charged); share > unexplainedPercent {
		return share
	}
	return 0
}

// hidesBursts reports whether a notable part of a reservation's jobs have no timeline.
func (r *reservation) hidesBursts() bool {
	return r.data.share(r.streams(), coarseSlotMs) > notablePercent
}

// mostHiddenShare is the most by which peaks inside a second are believed to raise a bill.
const mostHiddenShare = 0.5

// hiddenShare returns how much more load than its jobs show a reservation would need to explain its bill, or
// zero where the two agree. Peaks inside a second look the same as a missing project that runs alongside the others.
func (r *reservation) hiddenShare() float64 {
	bill, used := r.account().Bill, r.account().Used
	share := percent(bill.Charged-bill.Metered, max(bill.Metered, used)) / 100
	if share <= usage.BillTolerance || r.hidesBursts() {
		return 0
	}
	return share
}

// roundingShare is the part of its usage by which any comparison of a reservation's slots may be off.
const roundingShare = 0.02

func (r *reservation) borrowsUnexplained() bool {
	// Which borrower got the idle slots is not certain, so they count together with autoscaled ones.
	bill := r.account().Bill
	reported, explained := bill.ReportedBorrowed+bill.Charged, bill.Borrowed+max(bill.Metered, bill.Charged)
	return reported > (1+usage.BillTolerance)*explained+roundingShare*r.account().Used
}

func (r *reservation) lendsUnexplained() bool {
	var lent, borrowed, used float64
	for _, account := range r.pool.accounts() {
		lent, used = lent+account.Bill.ReportedLent, used+account.Used
		borrowed += max(account.Borrowed, account.Bill.ReportedBorrowed)
	}
	return r.account().Bill.ReportedLent > 0 && lent > (1+usage.BillTolerance)*borrowed+roundingShare*used
}

// assignedProjects returns the projects that have an assignment of one kind of job, or of any, to a reservation.
func assignedProjects(r *history.Reservation, jobType string) (ids []string) {
	if r == nil {
		return nil
	}
	return history.AssignedProjects(r.Assignments, jobType)
}

// assignmentFindings compare the projects that are assigned to a reservation with those whose jobs ran in it.
func (r *reservation) assignmentFindings() (findings []finding.Finding) {
	d := r.data
	if r.Live == nil || r.Standby {
		return nil
	}
	here, all := d.projects(r.streams())
	var absent, movedIn []string
	for _, id := range assignedProjects(r.Reservation, "QUERY") {
		var anywhere, elsewhere history.ProjectTotals
		for stream, totals := range d.totals.Streams {
			project := totals.Projects[id]
			if project == nil {
				continue
			}
			anywhere = anywhere.Plus(*project)
			stillAssigned := slices.Contains(assignedProjects(d.inventory.Reservation(stream.Reservation), ""), id)
			if !stillAssigned && !stream.Chosen {
				elsewhere = elsewhere.Plus(*project)
			}
		}
		_, someUnnamed := here[history.UnknownProject]
		switch {
		case anywhere == history.ProjectTotals{} && d.source.MayLackJobs && !someUnnamed:
			absent = append(absent, id)
		case percent(float64(here[id].SlotMs), float64(anywhere.SlotMs)) < movedInPercent &&
			percent(float64(elsewhere.SlotMs), float64(all.SlotMs)) > notablePercent:
			movedIn = append(movedIn, id)
		}
	}
	if len(absent) > 0 {
		findings = append(findings, finding.AssignedProjectMissing(r.Name, absent))
	}
	if len(movedIn) > 0 {
		findings = append(findings, finding.AssignmentChanged(r.Name, movedIn))
	}
	return findings
}

// billFindings report usage and bills that the rules do not explain.
func (r *reservation) billFindings() (findings []finding.Finding) {
	account := r.account()
	if share := percent(account.Excess, account.Used); share >= aboveCapacityPercent && !r.Standby {
		findings = append(findings, finding.UsageAboveCapacity(r.Name, share))
	}
	switch off := r.billError(); {
	case off > 100*usage.BillTolerance:
		findings = append(findings, finding.BillBelowRules(r.Name, off))
	case off < 0 && r.hiddenShare() > 0:
		findings = append(findings, finding.BillAboveRules(r.Name, -off))
	}
	return findings
}

// billError returns by how many percent the rules exceed the reported bill, or zero where that is not known.
func (r *reservation) billError() float64 {
	charged, known := r.account().Charged()
	if !known {
		return 0
	}
	return percent(r.account().Metered-charged, charged)
}

// unseen reports whether a reservation's baseline may look free to borrow only
// because its jobs are missing from the history, or from the part before it existed.
func (r *reservation) unseen(accepted []finding.Code) bool {
	if r.Live == nil || slices.Contains(accepted, finding.NeighborUnseenCode) {
		return false
	}
	lacksJobs := r.account().Used == 0 || r.incomplete(accepted)
	hasBaseline := max(r.atEnd().Baseline, r.Live.Baseline) > 0
	isYoung := r.lifeSeconds() < r.data.window().Seconds()
	return (lacksJobs && hasBaseline || !lacksJobs && isYoung) && r.pool.anyBorrows(r.Name)
}

// anyBorrows reports whether a reservation of the pool other than one may borrow idle slots.
func (p *pool) anyBorrows(besides string) bool {
	return slices.ContainsFunc(p.neighbors(besides), func(r *reservation) bool {
		return capacity.Borrows(r.atEnd()) || capacity.Borrows(*r.Live)
	})
}
