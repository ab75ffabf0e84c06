package report

import (
	"math/rand/v2"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

const june1 = 1780272000 // 2026, a Monday

// fixture makes results that bear one name wherever a name from the data can stand.
type fixture struct {
	name  string
	hours int
}

var plain = fixture{"etl", 7 * 24}

func size(baseline, maxSlots int64) result.Size {
	return result.Size{BaselineSlots: baseline, AutoscaleMaxSlots: maxSlots - baseline, MaxSlots: maxSlots}
}

func (f fixture) common() result.Common {
	return result.Common{
		WindowStart: history.Format(june1), WindowEnd: history.Format(june1 + int64(f.hours)*history.Hour), Currency: "USD",
		Findings: []result.Finding{
			{Code: "no_timeline", Gravity: finding.Weakens, Message: "Of the slot time of " + f.name +
				", 12% has no timeline, so peaks are understated. Export JOBS_TIMELINE."},
			{Code: "rarely_full", Message: "Reservation " + f.name + " was full for under 1% of the time."},
		},
		Scope: result.Scope{
			Source: history.Traits{Name: "exported files", MayLackJobs: true}, Location: "US",
			Reservation: f.name, Edition: history.Enterprise, Days: float64(f.hours) / 24, Jobs: 48213,
		},
	}
}

// allHours is busy by day, is raised halfway through and has six hours excluded.
func (f fixture) allHours() (hours []result.Interval) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range f.hours {
		if i/6 == 8 {
			continue
		}
		maxSlots, average := int64(600+200*(2*i/f.hours)), 20+random.IntN(40)
		if i%24 >= 8 && i%24 < 18 && i/24%7 < 5 {
			average += 100 + random.IntN(200)
		}
		p99 := min(3*average, int(maxSlots)+50)
		usage := result.Usage{AverageSlots: float64(average), P50Slots: float64(average * 2 / 3), P99Slots: float64(p99)}
		hours = append(hours, result.Interval{
			StartTime:   history.Format(june1 + int64(i)*history.Hour),
			Usage:       usage,
			Capacity:    capacity(maxSlots),
			PeakSeconds: 10 * max(0, int64(p99)-maxSlots),
		})
	}
	return hours
}

func capacity(maxSlots int64) result.Capacity {
	return result.Capacity{MaxSlots: &maxSlots, BaselineSlots: new(int64(100)), CommittedSlots: new(int64(200))}
}

// speed is a project without a pipeline.
func speed(jobHours, p95 float64) result.ProjectSpeed {
	return result.ProjectSpeed{TotalJobHours: jobHours, P95Seconds: &p95}
}

func pipelineSpeed(jobHours, p95, runMinutes float64) result.ProjectSpeed {
	s := speed(jobHours, p95)
	s.Pipelines = result.Pipelines{PipelineMinutes: &runMinutes, LongestPipelineMinutes: new(runMinutes + 15)}
	return s
}

// changed returns a result after some edits.
func changed[T any](r *T, edits ...func(*T)) *T {
	for _, edit := range edits {
		edit(r)
	}
	return r
}

// documents returns every kind of result, scope and status, by the name of its golden file.
func (f fixture) documents() map[string]Document {
	all := f.utilizations()
	presented(f, modelled(), Model, all)
	presented(f, advised(), Recommendation, all)
	return all
}
