package main

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// prod is a reservation that every dataset has.
const prod = "prod"

// dataset is a history that can end on any day.
type dataset struct {
	Name string
	Days int64
	// DistinctDays, if set, is how many days are simulated. The others repeat them, which takes far less time.
	DistinctDays int64
	Spec         synthetic.Spec // without its Period
	Queries      int            // distinct hashes, which the jobs take in turn
}

// cutTo returns the dataset with at most some days.
func (d dataset) cutTo(days int64) dataset {
	if days < d.Days {
		d.Days, d.DistinctDays = days, 0
	}
	return d
}

// generate returns the history that ends at a second.
func (d dataset) generate(end int64) *history.Recorded {
	start, distinct := end-d.Days*history.Day, d.Days*history.Day
	if d.DistinctDays > 0 {
		distinct = d.DistinctDays * history.Day
	}
	// Jobs stop arriving early enough for the last to end within those days.
	d.Spec.Period = history.Period{Start: start, End: start + distinct - 30*history.Minute}
	recorded := synthetic.Run(d.Spec)
	repeat(recorded, history.Period{Start: start, End: start + distinct}, end)
	if set := &recorded.Set; d.Queries > 0 {
		set.Known.Queries, set.Queries = true, []string{""}
		for i := range d.Queries {
			set.Queries = append(set.Queries, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, i))))
		}
		for i := range set.Jobs {
			set.Jobs[i].Query = uint32(1 + i%d.Queries)
		}
	}
	return recorded
}

// repeat adds copies of a period's jobs and bills until an end.
func repeat(r *history.Recorded, period history.Period, end int64) {
	jobs, scripts := r.Set.Jobs, uint32(0)
	for _, job := range jobs {
		scripts = max(scripts, job.Parent)
	}
	for copies, shift := uint32(1), period.Seconds(); period.Start+shift < end; copies++ {
		for _, job := range history.CopyJobs(jobs) {
			job.CreatedMs, job.StartedMs = job.CreatedMs+shift*1000, job.StartedMs+shift*1000
			job.EndedMs, job.FirstSecond = job.EndedMs+shift*1000, job.FirstSecond+shift
			if job.Parent > 0 {
				job.Parent += copies * scripts
			}
			r.Set.Jobs = append(r.Set.Jobs, job)
		}
		r.Capacity.JobSpan.End += period.Seconds()
		shift += period.Seconds()
	}
	for name, minutes := range r.Billed {
		all := make([]history.BilledMinute, (end-period.Start)/history.Minute)
		for i := range all {
			if k := i % int(period.Seconds()/history.Minute); k < len(minutes) {
				all[i] = minutes[k]
			}
			all[i].Start, all[i].Exact = period.Start+int64(i)*history.Minute, true
		}
		r.Billed[name] = all
	}
}

// mixed is dashboards by day and batch jobs by night. Its median job is small, and its largest fill a reservation.
func mixed(reservation string, jobsPerMonth float64, projects int) []synthetic.Stream {
	return []synthetic.Stream{
		{
			Project: reservation + "-bi", Projects: projects * 3 / 4, Reservation: reservation,
			JobsPerDay: 0.75 * jobsPerMonth / 30, Shape: synthetic.OfficeHours, Burst: 2,
			SlotSeconds: 70, Spread: 1.6, Parallelism: 30, OverheadSeconds: 1.5,
		},
		{
			Project: reservation + "-etl", Projects: projects / 4, Reservation: reservation,
			JobsPerDay: 0.25 * jobsPerMonth / 30, Shape: synthetic.Nightly,
			SlotSeconds: 600, Spread: 1.5, Parallelism: 60, Stages: 4, UnitSeconds: 2, OverheadSeconds: 3,
		},
	}
}

// inProdOnly is a month of streams in one reservation.
func inProdOnly(name string, settings history.Settings, streams ...synthetic.Stream) dataset {
	for i := range streams {
		streams[i].Reservation = prod
	}
	return dataset{Name: name, Days: 30, Spec: synthetic.Spec{
		Seed: 7, Reservations: []history.Reservation{synthetic.Fixed(prod, settings)}, Streams: streams,
	}}
}

// oneReservation is full in its busiest hours.
func oneReservation(name string, jobs float64, projects int, baseline, maxSlots int64) dataset {
	return inProdOnly(name, history.Settings{Baseline: baseline, MaxSlots: maxSlots}, mixed(prod, jobs, projects)...)
}

// pool is reservations of many sizes that lend each other their baselines and a commitment.
func pool(name string, reservations, projectsEach int, jobs float64) dataset {
	committed := history.CeilTo(20*int64(reservations), 50)
	d := dataset{Name: name, Days: 30, Spec: synthetic.Spec{
		Seed: 8, Commitments: []history.Commitment{synthetic.Annual("annual", committed, exportEnd-200*history.Day)},
	}}
	for i := range reservations {
		reservation := fmt.Sprint("team-", i)
		if i == 0 {
			reservation = prod
		}
		settings := history.Settings{IgnoreIdle: i%10 == 9, MaxSlots: 200 + 150*int64(i%4)}
		if i%3 == 0 {
			settings.Baseline = 50
		}
		share := float64(2+i%4) / 3.5 / float64(reservations)
		d.Spec.Reservations = append(d.Spec.Reservations, synthetic.Fixed(reservation, settings))
		d.Spec.Streams = append(d.Spec.Streams, mixed(reservation, share*jobs, projectsEach)...)
	}
	return d
}

// manyQueries is a pool whose jobs have query hashes.
func manyQueries() dataset {
	d := pool("many-queries", 4, 4, 300e3)
	d.Queries = 100e3
	return d
}

// resized is a pool whose reservations were each raised at another time.
func resized() dataset {
	d := pool("resized", 50, 4, 300e3)
	for i := range d.Spec.Reservations {
		r := &d.Spec.Reservations[i]
		r.Changes = append(r.Changes, history.Change{At: exportEnd - int64(1+i)*13*history.Hour, Settings: *r.Live})
		r.Changes[0].MaxSlots -= 100
	}
	return d
}

// orchestrated is dbt every four hours, an Airflow graph every two, and scripts at random.
func orchestrated() []synthetic.Stream {
	return []synthetic.Stream{
		{
			Project: "dbt", Every: 4 * history.Hour, Pipeline: synthetic.Pipeline{Steps: 300, Threads: 8},
			SlotSeconds: 2000, Spread: 1.2, Parallelism: 300, UnitSeconds: 2, OverheadSeconds: 3,
		},
		{
			Project: "airflow", Every: 2 * history.Hour, At: history.Hour,
			Pipeline:    synthetic.Pipeline{Steps: 40, Threads: 4, GapSeconds: 10, PollSeconds: 5},
			SlotSeconds: 3000, Spread: 1, Parallelism: 300, UnitSeconds: 2, OverheadSeconds: 3,
		},
		{
			Project: "scripts", JobsPerDay: 200, Pipeline: synthetic.Pipeline{Steps: 6, Script: true, GapSeconds: 0.3},
			SlotSeconds: 500, Spread: 1, OverheadSeconds: 1.5,
		},
	}
}

func pipelines() dataset {
	settings := history.Settings{Baseline: 100, MaxSlots: 1000}
	return inProdOnly("pipelines", settings, slices.Concat(orchestrated(), mixed(prod, 60e3, 4))...)
}

// deepQueue submits hundreds of jobs on each hour, of which twenty run at a time.
func deepQueue() dataset {
	d := inProdOnly("deep-queue", history.Settings{MaxSlots: 1000, Concurrency: 20}, synthetic.Stream{
		Project: "scheduled", Projects: 6, Every: history.Hour, Burst: 400, SlotSeconds: 60, Spread: 1, Parallelism: 60,
	})
	d.DistinctDays = 10
	return d
}

// saturated is full most of the time, around the clock. It stays small enough not to be sampled.
func saturated(days int64) dataset {
	d := inProdOnly(fmt.Sprint("saturated-", days), history.Settings{Baseline: 500, MaxSlots: 1000}, synthetic.Stream{
		Project: "team", Projects: 12, JobsPerDay: 2400,
		SlotSeconds: 15_000, Spread: 1, Parallelism: 5000, UnitSeconds: 1, OverheadSeconds: 1,
	})
	d.Days, d.DistinctDays = days, 18
	return d
}

// sampled has more jobs than a replay holds.
func sampled() dataset {
	lookups := synthetic.Stream{
		Project: "api", Projects: 8, JobsPerDay: 100e3, SlotSeconds: 20, Spread: 1.2, Parallelism: 30, Stages: 2,
	}
	d := inProdOnly("sampled", history.Settings{Baseline: 200, MaxSlots: 1200}, append(orchestrated(), lookups)...)
	d.DistinctDays = 10
	return d
}
