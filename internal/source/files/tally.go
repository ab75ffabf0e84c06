package files

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// tally is what a file's rows add up to.
type tally struct {
	rows     int64
	latestMs int64
	periods  history.Period // that its timeline rows span; zero without any
	traits   trait
}

// trait is something that at least one row has.
type trait uint16

const (
	lostSeconds      trait = 1 << iota // a time written without its seconds
	periodHasSeconds                   // a period_start off the whole minute
	jobHasSeconds                      // a job's time off the whole minute
	hasFractions                       // a job's time off the whole second
	instantJobs                        // no duration
	longJobs                           // over two seconds
	unreserved
	projectless
	hasSlotTime    // that is not NULL
	workedJobs     // that ran for seconds and did not fail
	cappedDownload // one of exactly bqDefaultRows
)

func (t *tally) add(other tally) {
	t.rows, t.latestMs, t.traits = t.rows+other.rows, max(t.latestMs, other.latestMs), t.traits|other.traits
	t.cover(other.periods)
}

func (t *tally) cover(periods history.Period) {
	if t.periods.End == 0 {
		t.periods = periods
	} else if periods.End != 0 {
		t.periods = cover(t.periods, periods)
	}
}

func (t *tally) note(what trait, holds bool) {
	if holds {
		t.traits |= what
	}
}
