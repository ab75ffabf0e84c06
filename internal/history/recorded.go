package history

import "context"

// Recorded is a source whose whole content is in memory.
type Recorded struct {
	From     Origin
	Capacity Estate
	Set      JobSet                    // sorted
	Billed   map[string][]BilledMinute // by reservation, ascending
}

var _ Source = (*Recorded)(nil)

// Origin implements Source.
func (r *Recorded) Origin() Origin { return r.From }

// Fingerprint implements Source.
func (r *Recorded) Fingerprint(context.Context) (string, error) { return "", nil }

// Estate implements Source.
func (r *Recorded) Estate(context.Context, int64) (*Estate, error) { return &r.Capacity, nil }

// Totals implements Source.
func (r *Recorded) Totals(_ context.Context, request Request) (*Totals, error) {
	totals := NewTotals()
	totals.AddJobs(&r.Set, request)
	for _, name := range request.Reservations {
		for _, minute := range r.Billed[name] {
			if request.Window.SecondsOf(Period{minute.Start, minute.Start + Minute}) == Minute {
				totals.Billed[name] = append(totals.Billed[name], minute)
			}
		}
	}
	return totals, nil
}

// Jobs implements Source.
func (r *Recorded) Jobs(_ context.Context, request Request, sampling Sampling) (*JobSet, error) {
	count := 0
	for _, job := range r.Set.Selected(request) {
		count += int(min(1, sampling.Weight(job)))
	}
	if count == len(r.Set.Jobs) {
		return &r.Set, nil
	}
	kept := &JobSet{r.Set.Projects, r.Set.Reservations, make([]Job, 0, count)}
	for _, job := range r.Set.Selected(request) {
		if sampling.Weight(job) > 0 {
			kept.Jobs = append(kept.Jobs, *job)
		}
	}
	return kept, nil
}
