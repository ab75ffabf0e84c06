package accuracy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// List prices in the US, written out so that a fault in package pricing cannot cancel itself.
const (
	hoursPerMonth = 730
	perTiB        = 6.25
	annualShare   = 0.8
)

var perSlotHour = map[history.Edition]float64{history.Standard: 0.04, history.Enterprise: 0.06}

// day is the jobs that really ran in one reservation, and that were created, or whose runs were, on one day.
type day struct {
	reservation string
	number      int64 // from one
}

// outcome is what the observed jobs really do under some settings.
type outcome struct {
	*synthetic.Truth
	seconds       map[int]float64 // by job id
	hours         float64
	byReservation map[string]float64 // job hours
	byProject     map[string]float64 // likewise
	byDay         map[day]float64    // likewise
	monthlyCost   float64            // of the location
	ownCost       map[string]float64 // a reservation's autoscaling, and its share of the bill for all baselines
}

// today returns the outcome of the real settings.
func (o *organization) today() *outcome { return o.outcomeOf(o.observed) }

// rerun returns the outcome of a changed spec.
func (o *organization) rerun(spec synthetic.Spec) *outcome {
	return o.outcomeOf(synthetic.Simulate(spec))
}

func (o *organization) outcomeOf(truth *synthetic.Truth) *outcome {
	dayOf := map[int]day{} // has the jobs that were observed in the window
	for i, origin := range o.observed.Origins {
		job := o.observed.Set.Jobs[i]
		createdMs := job.CreatedMs
		if !o.window.Contains(createdMs / 1000) {
			continue
		}
		if origin.Run > 0 {
			createdMs = o.observed.Runs[origin.Run-1].CreatedMs
		}
		dayOf[origin.ID] = day{o.observed.Set.Reservations[job.Reservation], (createdMs/1000-o.window.Start)/history.Day + 1}
	}
	out := &outcome{
		Truth: truth, seconds: map[int]float64{}, byReservation: map[string]float64{}, byProject: map[string]float64{},
		byDay: map[day]float64{}, ownCost: map[string]float64{},
	}
	var onDemandBytes int64
	for i, job := range truth.Set.Jobs {
		id, reservation := truth.Origins[i].ID, truth.Set.Reservations[job.Reservation]
		created, counts := dayOf[id]
		if !counts {
			continue
		}
		if job.EndedMs == 0 {
			panic("a job never ends, so the case has no true job time")
		}
		out.seconds[id] = float64(job.EndedMs-job.CreatedMs) / 1000
		hours := out.seconds[id] / history.Hour
		out.hours += hours
		out.byReservation[reservation] += hours
		out.byProject[truth.Set.Projects[job.Project]] += hours
		out.byDay[created] += hours
		if reservation == history.OnDemand {
			onDemandBytes += job.OnDemandBytes
		}
	}
	out.bill(onDemandBytes, float64(o.window.Seconds()))
	return out
}

// bill prices settings that never change, with commitments that are all annual and Enterprise.
func (o *outcome) bill(onDemandBytes int64, windowSeconds float64) {
	var committed, baselines float64
	for _, commitment := range o.Capacity.Commitments {
		committed += float64(commitment.Slots)
	}
	for _, r := range o.Capacity.Reservations {
		baselines += float64(r.Live.Baseline)
	}
	slotMonth := perSlotHour[history.Enterprise] * hoursPerMonth
	fixed := (committed*annualShare + max(0, baselines-committed)) * slotMonth
	o.monthlyCost = fixed + float64(onDemandBytes)/(1<<40)*perTiB*hoursPerMonth*history.Hour/windowSeconds
	for _, r := range o.Capacity.Reservations {
		var slotSeconds int64
		for _, minute := range o.Billed[r.Name] {
			slotSeconds += minute.SlotSeconds
		}
		autoscaled := float64(slotSeconds) / windowSeconds * perSlotHour[r.Edition] * hoursPerMonth
		o.monthlyCost += autoscaled
		o.ownCost[r.Name] = autoscaled + fixed*float64(r.Live.Baseline)/max(1, baselines, committed)
	}
}

// scenarioCost is a scenario's cost as the model defines it: etl's cost today, plus what the change costs everyone.
func scenarioCost(today, changed *outcome) float64 {
	return today.ownCost[etl] + changed.monthlyCost - today.monthlyCost
}

// bucketSeconds returns the average duration in each of a model's buckets, for durations by job id.
func (o *organization) bucketSeconds(buckets []result.Bucket, seconds map[int]float64) (averages []float64) {
	var ranked []int // positions among the observed jobs, which are in order of creation
	jobs := o.observed.Set.Jobs
	for i, job := range jobs {
		if o.observed.Set.Reservations[job.Reservation] == etl && o.window.Contains(job.CreatedMs/1000) {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int {
		return cmp.Compare(jobs[a].EndedMs-jobs[a].CreatedMs, jobs[b].EndedMs-jobs[b].CreatedMs)
	})
	for _, bucket := range buckets {
		var sum float64
		for _, i := range ranked[:bucket.JobCount] {
			sum += seconds[o.observed.Origins[i].ID]
		}
		averages, ranked = append(averages, sum/float64(bucket.JobCount)), ranked[bucket.JobCount:]
	}
	return averages
}

// applied returns a spec as it is once a proposal has been applied.
func applied(spec synthetic.Spec, proposal result.Proposal) synthetic.Spec {
	for _, name := range slices.Sorted(maps.Keys(proposal.Reservations)) {
		proposed := proposal.Reservations[name]
		spec = spec.Changed(name, func(s *history.Settings) { applySettings(s, proposed) })
		if proposed.Edition != nil {
			spec.Reservation(name).Edition = history.Edition(*proposed.Edition)
		}
	}
	for project, reservation := range proposal.Assignments {
		if reservation == result.NoReservation {
			reservation = history.OnDemand
		}
		spec = spec.Assigned(project, reservation)
	}
	if slots, changed := proposal.CommittedSlots[string(history.Enterprise)]; changed {
		spec.Commitments = []history.Commitment{commitment(slots)}
	}
	return spec
}

func applySettings(s *history.Settings, proposed result.ProposedReservation) {
	autoscale := valueOr(proposed.AutoscaleMaxSlots, s.MaxSlots-s.Baseline)
	s.Baseline = valueOr(proposed.BaselineSlots, s.Baseline)
	s.IgnoreIdle = valueOr(proposed.IgnoreIdleSlots, s.IgnoreIdle)
	s.Fluid = valueOr(proposed.FluidScaling, s.Fluid)
	s.Concurrency = valueOr(proposed.TargetJobConcurrency, s.Concurrency)
	s.Mode = history.ScalingMode(valueOr(proposed.ScalingMode, string(s.Mode)))
	if s.Mode == result.NoScalingMode {
		s.Mode = history.NoScalingMode
	}
	if s.Mode == history.NoScalingMode {
		s.MaxSlots = s.Baseline + autoscale
	} else {
		s.MaxSlots = valueOr(proposed.MaxSlots, s.MaxSlots)
	}
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

func commitment(slots int64) history.Commitment {
	return synthetic.Annual("annual", slots, start-100*history.Day)
}

// advised returns a spec with the sizes of a recommendation.
func advised(spec synthetic.Spec, advice *result.Recommendation) synthetic.Spec {
	for name, size := range advice.Reservations {
		spec = spec.Resized(name, size.BaselineSlots, size.MaxSlots)
	}
	return spec
}

// neverShort returns a spec whose reservations have all the slots that their jobs could use.
func neverShort(spec synthetic.Spec) synthetic.Spec {
	for _, r := range spec.Reservations {
		spec = spec.Resized(r.Name, 0, 1_000_000)
	}
	return spec
}
