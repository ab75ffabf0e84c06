package files

// tally is what a file's rows add up to.
type tally struct {
	rows     int64
	latestMs int64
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
	hasSlotTime // that is not NULL
)

func (t *tally) note(what trait, holds bool) {
	if holds {
		t.traits |= what
	}
}
