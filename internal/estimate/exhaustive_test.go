package estimate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// smallPool simulates an hour of up to three reservations, and draws a query on them.
func smallPool(seed uint64) (*history.Recorded, RecommendationQuery) {
	random := rand.New(rand.NewPCG(seed, 0))
	spec := synthetic.Spec{Seed: seed, Period: history.Period{Start: sketch.Start, End: sketch.Start + 55*history.Minute}}
	names := []string{"a", "b", "c"}[:[]int{1, 2, 2, 2, 3}[seed%5]]
	ceiling := []int64{0, 600, 300, 150}[len(names)]
	query := asking(Scope{Edition: history.Enterprise, Days: 1, EndTime: sketch.Start + history.Hour}, Limits{})
	query.MinDays, query.MinSavingsPercent, query.Overrides = 0, 0, map[string]Limits{}
	for _, name := range names {
		spec.Reservations = append(spec.Reservations, synthetic.Fixed(name, history.Settings{
			Baseline: capacity.Step * random.Int64N(3), MaxSlots: ceiling, IgnoreIdle: random.IntN(4) == 0,
		}))
		spec.Streams = append(spec.Streams, synthetic.Stream{
			Project: name, Projects: 2, Reservation: name, JobsPerDay: 500 + 3000*random.Float64(), Burst: 1 + random.IntN(3),
			SlotSeconds: float64(ceiling) * (0.5 + 2*random.Float64()), Spread: 0.8, Parallelism: float64(ceiling) * (0.1 + 0.4*random.Float64()),
		})
		query.Overrides[name] = Limits{MaxSlowdownPercent: new(10 + 50*random.Float64()), MaxSlotsCeiling: &ceiling}
	}
	if slots := capacity.Step * random.Int64N(4); slots > 0 {
		spec.Commitments = []history.Commitment{synthetic.Annual("owned", slots, 0)}
	}
	return synthetic.Run(spec), query
}

// eachSetting tries every baseline and maximum up to a ceiling in the lanes from one on.
func eachSetting(lanes []history.Settings, from int, ceiling int64, try func()) {
	if from == len(lanes) {
		try()
		return
	}
	lane := &lanes[from]
	for lane.MaxSlots = capacity.Step; lane.MaxSlots <= ceiling; lane.MaxSlots += capacity.Step {
		for lane.Baseline = 0; lane.Baseline <= lane.MaxSlots; lane.Baseline += capacity.Step {
			eachSetting(lanes, from+1, ceiling, try)
		}
	}
}

func TestTheSearchIsWithinOnePercentOfExhaustiveSearch(t *testing.T) {
	compared := 0
	for seed := range uint64(40) {
		recorded, query := smallPool(seed)
		e := New(Config{Source: recorded})
		got, s := must(e.Recommendation(t.Context(), query)), must(e.study(t.Context(), subject{Scope: query.Scope}))
		problem := must(s.problem(t.Context(), 0))
		meets := func(trial *sizing.Trial, atWorst bool) bool {
			for lane, r := range s.Reservations {
				percent, worst := problem.Slowdown(trial, lane)
				if atWorst {
					percent = worst
				}
				if percent > *query.Overrides[r.Name].MaxSlowdownPercent {
					return false
				}
			}
			return true
		}
		cheapest := map[history.Plan]float64{}
		lanes, ceiling := problem.Current(), *query.Overrides["a"].MaxSlotsCeiling
		eachSetting(lanes, 0, ceiling, func() {
			trial := must(problem.Try(t.Context(), lanes))
			for _, plan := range []history.Plan{history.NoPlan, history.Annual, history.ThreeYear} {
				cost := trial.Bill.Total() - float64(max(0, trial.Pool().Baseline()-trial.Pool().Committed))*730*(s.prices.PayAsYouGo-s.prices.Of(plan))
				if least, known := cheapest[plan]; meets(trial, true) && (!known || cost < least) {
					cheapest[plan] = cost
				}
			}
		})
		for plan, least := range cheapest {
			option := got.Options[string(plan)]
			for lane, r := range s.Reservations {
				lanes[lane].Baseline, lanes[lane].MaxSlots = option.Reservations[r.Name].BaselineSlots, option.Reservations[r.Name].MaxSlots
			}
			tooLarge := slices.ContainsFunc(lanes, func(l history.Settings) bool { return l.MaxSlots > ceiling || l.Baseline > l.MaxSlots })
			if compared++; option.MonthlyCost > math.Ceil(1.01*least) || tooLarge || !meets(must(problem.Try(t.Context(), lanes)), false) {
				t.Errorf("seed %d, %s: %+v costs %v, and exhaustive search finds %v", seed, plan, option.Reservations, option.MonthlyCost, least)
			}
		}
	}
	if compared < 90 {
		t.Errorf("only %d answers could be compared", compared)
	}
}
