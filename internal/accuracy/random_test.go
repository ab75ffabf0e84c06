package accuracy

import (
	"flag"
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

var seeds = flag.String("seeds", "0-1", "the first and last seed of the random cases")

// forEachSeed runs the random cases side by side, and returns when all have ended.
func forEachSeed(t *testing.T, run func(t *testing.T, g generator, o *organization)) {
	var first, last uint64
	if _, err := fmt.Sscanf(*seeds, "%d-%d", &first, &last); err != nil || last < first {
		t.Fatalf("-seeds is %q. Give a range, such as 0-99.", *seeds)
	}
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed <= last; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				g := newGenerator(seed)
				spec := g.spec()
				logSpec(t, spec)
				run(t, g, observe(spec))
			})
		}
	})
}

func logSpec(t *testing.T, spec synthetic.Spec) {
	t.Logf("%+v", spec.Service)
	for _, r := range spec.Reservations {
		t.Logf("%s: %+v", r.Name, *r.Live)
	}
	for _, s := range spec.Streams {
		t.Logf("%s in %q: %.0f a day or every %d s, of %.0f slot-seconds and %.0f slots, in units of %.1f s; %+v",
			s.Project, s.Reservation, s.JobsPerDay, s.Every, s.SlotSeconds, s.Parallelism, s.UnitSeconds, s.Pipeline)
	}
}

// scorecard is the errors of many estimates.
type scorecard struct {
	hours, cost, pipelines errorStatistics
	unchanged              errorStatistics // of guessing that job hours stay as they are
	width                  errorStatistics // from the low bound to the high one
	held                   atomic.Int64
}

// comparison is one estimate beside the truth.
type comparison struct {
	change                string
	hours                 bounded
	cost                  *float64
	pipelines             map[string]result.Pipelines
	truth                 *outcome
	hoursToday, trueHours float64
	trueCost              float64
}

func (s *scorecard) add(t *testing.T, c comparison) {
	what := t.Name() + ", " + c.change
	hoursError, costError := errorPercent(&c.hours.central, c.trueHours), errorPercent(c.cost, c.trueCost)
	t.Logf("%s: job hours go from %.1f to %.1f, estimated %+.2f%% (%.1f to %.1f, held: %t); cost %+.2f%%",
		c.change, c.hoursToday, c.trueHours, hoursError, c.hours.low, c.hours.high, c.hours.holds(c.trueHours), costError)
	s.hours.add(what, hoursError)
	s.cost.add(what, costError)
	s.unchanged.add(what, errorPercent(&c.hoursToday, c.trueHours))
	s.width.add(what, 100*(c.hours.high-c.hours.low)/c.trueHours)
	if c.hours.holds(c.trueHours) {
		s.held.Add(1)
	}
	for project, got := range c.pipelines {
		// A pipeline that was missed, or made up, counts as wholly wrong.
		minutes, _ := c.truth.PipelineMinutes(project)
		if minutes > 0 || got.PipelineMinutes != nil {
			off := errorPercent(new(valueOr(got.PipelineMinutes, 0)), minutes)
			if math.IsInf(off, 0) {
				off = 100
			}
			s.pipelines.add(what+", "+project, off)
			if math.Abs(off) > 10 {
				t.Logf("%s: the pipelines of %s take %.1f minutes, estimated %+.1f%%", c.change, project, minutes, off)
			}
		}
	}
}

// compareSizes models etl at about a half, three quarters and one and a half times its size.
func (s *scorecard) compareSizes(t *testing.T, o *organization) {
	size, today := float64(o.spec.Reservation(etl).Live.MaxSlots), o.today()
	for _, scenario := range o.model(t, inSteps(size/2), inSteps(size*3/4), inSteps(size*3/2)).Scenarios {
		truth := o.rerun(o.spec.Resized(etl, scenario.BaselineSlots, scenario.MaxSlots))
		pipelines := map[string]result.Pipelines{}
		for project, speed := range scenario.ByProject {
			pipelines[project] = speed.Pipelines
		}
		s.add(t, comparison{
			change: fmt.Sprintf("%.0f to %d slots", size, scenario.MaxSlots),
			hours:  hoursOfScenario(&scenario), cost: scenario.MonthlyCost, pipelines: pipelines, truth: truth,
			hoursToday: today.byReservation[etl], trueHours: truth.byReservation[etl], trueCost: scenarioCost(today, truth),
		})
	}
}

func (s *scorecard) compareProposal(t *testing.T, o *organization, proposal result.Proposal) {
	after, truth := o.propose(t, proposal).After, o.rerun(applied(o.spec, proposal))
	pipelines := map[string]result.Pipelines{}
	for project, outlook := range after.ByProject {
		pipelines[project] = outlook.Pipelines
	}
	s.add(t, comparison{
		change: "a proposal", hours: hoursOfOutlook(after), cost: after.MonthlyCost, pipelines: pipelines, truth: truth,
		hoursToday: o.today().hours, trueHours: truth.hours, trueCost: truth.monthlyCost,
	})
}

// TestRandomOrganizations prints the figures that the README and the method guide quote.
func TestRandomOrganizations(t *testing.T) {
	var s scorecard
	var advice adviceScores
	var alarms falseAlarms
	forEachSeed(t, func(t *testing.T, g generator, o *organization) {
		s.compareSizes(t, o)
		s.compareProposal(t, o, g.proposal(o))
		alarms.count(t, "steady", advice.apply(t, o).Findings)
		alarms.count(t, "resized", g.resizedAndExported(t, o).Findings)
	})
	held, all := int(s.held.Load()), len(s.hours.sizes)
	fmt.Printf("Errors for seeds %s\n  job hours: %s\n  cost: %s\n", *seeds, &s.hours, &s.cost)
	fmt.Printf("  pipeline minutes: %s\n  job hours, if taken not to change: %s\n", &s.pipelines, &s.unchanged)
	fmt.Printf("The bounds hold the true job hours in %d of %d estimates (%.0f%%)\n  their width: %s\n",
		held, all, 100*float64(held)/float64(all), &s.width)
	fmt.Printf("The default advice resizes %d cases, and has a victim in %d\n  error of their cost: %s\n",
		len(advice.cost.sizes), advice.harmful.Load(), &advice.cost)
	fmt.Printf("  error of the best proposal's cost: %s\n%s\n", &advice.best, &alarms)
	if !(s.hours.mean() <= 2.5 && s.cost.mean() <= 2.5 && advice.best.mean() <= 2.5 && held*100 >= all*85) {
		t.Error("the mean errors should be at most 2.5%, and the bounds should hold at least 85% of the time")
	}
	alarms.expectRare(t)
}

// adviceScores is what really happens when recommendations are applied.
type adviceScores struct {
	cost, best errorStatistics
	harmful    atomic.Int64
}

// apply tries the sizes and the best proposal of a recommendation, and returns it. The scheduler has no routes.
func (s *adviceScores) apply(t *testing.T, o *organization) *result.Recommendation {
	query, today := o.defaultQuery(), o.today()
	query.Levers = []estimate.Lever{
		estimate.FluidScaling, estimate.IdleSharing, estimate.Assignments, estimate.StandardEdition,
	}
	advice := o.recommend(t, query)
	if best := advice.Best; best != nil {
		off := errorPercent(&best.MonthlyCost, o.rerun(applied(o.spec, best.Proposal)).monthlyCost)
		t.Logf("the best proposal goes from %.0f to %.0f a month, off by %+.2f%%", today.monthlyCost, best.MonthlyCost, off)
		s.best.add(t.Name(), off)
	}
	if advice.Status != result.Resize {
		t.Logf("%s: %s", advice.Status, advice.Reason)
		return advice
	}
	truth := o.rerun(advised(o.spec, advice))
	s.cost.add(t.Name(), errorPercent(new(today.monthlyCost-*advice.MonthlySavings), truth.monthlyCost))
	victims := o.victims(truth)
	for _, victim := range victims {
		t.Errorf("from %v to %v, %s", advice.Current, sizesOf(advice), victim)
	}
	s.harmful.Add(int64(min(1, len(victims))))
	return advice
}

func sizesOf(advice *result.Recommendation) map[string]result.Size {
	sizes := map[string]result.Size{}
	for name, r := range advice.Reservations {
		sizes[name] = r.Size
	}
	return sizes
}
