package history

import "context"

// Recorded is a source whose whole content is in memory.
type Recorded struct {
	From     Traits
	Capacity Inventory
	Set      JobSet                    // sorted
	Billed   map[string][]BilledMinute // by reservation, ascending
	Folders  map[string][]string       // as in Totals
}

var _ Source = (*Recorded)(nil)

// Traits implements Source.
func (r *Recorded) Traits() Traits { return r.From }

// Fingerprint implements Source.
func (r *Recorded) Fingerprint(context.Context) (string, error) { return "", nil }

// Inventory implements Source.
func (r *Recorded) Inventory(context.Context, int64) (*Inventory, error) { return &r.Capacity, nil }

// Totals implements Source.
func (r *Recorded) Totals(_ context.Context, request Request) (*Totals, error) {
	totals := NewTotals()
	totals.AddJobs(&r.Set, request)
	totals.Folders = r.Folders
	for _, name := range request.Reservations {
		if minutes := MinutesIn(request.Window, r.Billed[name]); len(minutes) > 0 {
			totals.Billed[name] = minutes
		}
	}
	return totals, nil
}

// Jobs implements Source.
func (r *Recorded) Jobs(ctx context.Context, request Request, sampling Sampling) (set *JobSet, err error) {
	set = &r.Set
	if !sampling.KeepsAll() {
		set, err = set.WithRuns(ctx)
		if err != nil {
			return nil, err
		}
	}
	var picked []*Job
	for _, job := range set.Selected(request) {
		if sampling.Weight(job) > 0 {
			picked = append(picked, job)
		}
	}
	if len(picked) == len(set.Jobs) {
		return set, nil
	}
	kept := &JobSet{set.Projects, set.Reservations, make([]Job, len(picked)), set.Tags}
	for i, job := range picked {
		kept.Jobs[i] = *job
	}
	return kept, nil
}

// Groups implements Source.
func (r *Recorded) Groups(_ context.Context, request GroupRequest) (*Groups, error) {
	return r.Set.Groups(request), nil
}

// DailyLoad implements Source.
func (r *Recorded) DailyLoad(_ context.Context, request Request) ([]DayLoad, error) {
	covered := request.Window.Period
	if span := r.Capacity.JobSpan; span.Seconds() > 0 {
		covered = covered.Overlap(Period{FloorTo(span.Start, Hour), CeilTo(span.End, Hour)})
	}
	slotMs := map[int64]int64{}
	for _, job := range r.Set.Selected(request) {
		slotMs[FloorTo(job.CreatedMs/1000, Day)] += job.SlotMs()
	}
	return WholeDays(request.Window, covered, slotMs), nil
}

// WholeDays lists the UTC days that lie wholly in both a window and a period, given their slot time by their start.
func WholeDays(w Window, covered Period, slotMs map[int64]int64) (days []DayLoad) {
	covered = covered.Overlap(w.Period)
	for start := CeilTo(covered.Start, Day); start+Day <= covered.End; start += Day {
		if w.SecondsOf(Period{start, start + Day}) == Day {
			days = append(days, DayLoad{start, slotMs[start]})
		}
	}
	return days
}
