package sizing

import "github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"

// effortPerReservation is what a trial costs when every replay is remembered, in job-seconds.
const effortPerReservation = 1000

// effort adds up the job-seconds of a search's replays, and counts each replay once. Unlike time,
// or what another data source happens to have computed, it is the same in every run.
type effort struct {
	evaluator Evaluator
	counted   map[string]bool
	spent     int64
}

func newEffort(evaluator Evaluator) *effort {
	return &effort{evaluator: evaluator, counted: map[string]bool{}}
}

// of returns what a scenario would add.
func (e *effort) of(sc scenario.Scenario) int64 {
	jobSeconds := effortPerReservation * int64(len(sc.Reservations))
	for _, r := range e.evaluator.Replays(sc) {
		if !e.counted[r.Key] {
			jobSeconds += r.Effort
		}
	}
	return jobSeconds
}

// add counts a scenario.
func (e *effort) add(sc scenario.Scenario) {
	e.spent += effortPerReservation * int64(len(sc.Reservations))
	for _, r := range e.evaluator.Replays(sc) {
		if !e.counted[r.Key] {
			e.counted[r.Key] = true
			e.spent += r.Effort
		}
	}
}
