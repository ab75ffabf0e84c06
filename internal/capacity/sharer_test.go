package capacity

import (
	"flag"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	os.Exit(m.Run())
}

const greedy = 1e6

type slots struct{ served, borrowed, autoscaled float64 }

func serve(pool Pool, demands []float64, projects ...int) (got []slots) {
	claims := make([]Claim, len(demands))
	for reservation, demand := range demands {
		claims[reservation] = Claim{Reservation: reservation, Demand: demand, Projects: 1}
		if projects != nil {
			claims[reservation].Projects = projects[reservation]
		}
	}
	NewSharer(pool).Share(claims)
	for _, c := range claims {
		got = append(got, slots{min(c.Demand, c.Open), c.Borrowed, c.Autoscaled})
	}
	return got
}

func TestSharing(t *testing.T) {
	type reservations = []history.Settings
	fixed := func(baseline int64) history.Settings { return history.Settings{Baseline: baseline, MaxSlots: baseline} }
	capped := func(baseline int64, mode history.ScalingMode) reservations {
		return reservations{{Baseline: baseline, MaxSlots: 1000, Mode: mode}}
	}
	etlAndDashboard := reservations{{Baseline: 700, MaxSlots: 1300}, {Baseline: 300, MaxSlots: 1100}}
	for name, c := range map[string]struct {
		pool     Pool
		demands  []float64
		projects []int
		want     []slots
	}{
		"an idle baseline is lent": {
			Pool{Reservations: reservations{fixed(500), fixed(100)}},
			[]float64{0, greedy}, nil, []slots{{}, {600, 500, 0}},
		},
		"and taken back": {
			Pool{Reservations: reservations{fixed(500), fixed(100)}},
			[]float64{greedy, greedy}, nil, []slots{{500, 0, 0}, {100, 0, 0}},
		},
		"busy neighbors have their maximums": {
			Pool{Reservations: etlAndDashboard, Committed: 1000},
			[]float64{greedy, greedy}, nil, []slots{{1300, 0, 600}, {1100, 0, 800}},
		},
		"idle slots come on top, for one": {
			Pool{Reservations: etlAndDashboard, Committed: 1000},
			[]float64{greedy, 0}, nil, []slots{{1600, 300, 600}, {}},
		},
		"and for the other": {
			Pool{Reservations: etlAndDashboard, Committed: 1000},
			[]float64{0, greedy}, nil, []slots{{}, {1800, 700, 800}},
		},
		"unallocated commitments are idle": {
			Pool{Reservations: reservations{{Baseline: 1000, MaxSlots: 1500}}, Committed: 1600},
			[]float64{greedy}, nil, []slots{{2100, 600, 500}},
		},
		"ignoring idle slots does not stop lending": {
			Pool{Reservations: reservations{{Baseline: 100, MaxSlots: 100, IgnoreIdle: true}, fixed(100)}},
			[]float64{0, 150}, nil, []slots{{}, {150, 50, 0}},
		},
		"but stops borrowing": {
			Pool{Reservations: reservations{{Baseline: 100, MaxSlots: 100, IgnoreIdle: true}, fixed(100)}},
			[]float64{150, 0}, nil, []slots{{100, 0, 0}, {}},
		},
		"autoscaled slots are never lent": {
			Pool{Reservations: reservations{{MaxSlots: 500}, fixed(100)}},
			[]float64{0, greedy}, nil, []slots{{}, {100, 0, 0}},
		},
		"idle slots split by project": {
			Pool{Reservations: reservations{{}, {}}, Committed: 1200},
			[]float64{greedy, greedy}, []int{3, 1}, []slots{{900, 900, 0}, {300, 300, 0}},
		},
		"or by reservation": {
			Pool{Reservations: reservations{{}, {}, {}}, Committed: 1200, ReservationFairness: true},
			[]float64{greedy, greedy, greedy}, []int{3, 1, 1},
			[]slots{{400, 400, 0}, {400, 400, 0}, {400, 400, 0}},
		},
		"a group competes as one": {
			Pool{Reservations: reservations{{Group: "g"}, {Group: "g"}, {}}, Committed: 1200, ReservationFairness: true},
			[]float64{greedy, greedy, greedy}, nil,
			[]slots{{300, 300, 0}, {300, 300, 0}, {600, 600, 0}},
		},
		"and shares within itself first": {
			Pool{
				Reservations: reservations{{Baseline: 400, MaxSlots: 400, Group: "g"}, {Group: "g"}, {}}, ReservationFairness: true,
			},
			[]float64{0, 300, greedy}, nil,
			[]slots{{}, {300, 300, 0}, {100, 100, 0}},
		},
		"AUTOSCALE_ONLY": {
			Pool{Reservations: capped(200, history.AutoscaleOnly), Committed: 5000},
			[]float64{greedy}, nil, []slots{{1000, 0, 800}},
		},
		"IDLE_SLOTS_ONLY with 1000 idle": {
			Pool{Reservations: capped(200, history.IdleSlotsOnly), Committed: 1200},
			[]float64{greedy}, nil, []slots{{1000, 800, 0}},
		},
		"IDLE_SLOTS_ONLY with 500 idle": {
			Pool{Reservations: capped(200, history.IdleSlotsOnly), Committed: 700},
			[]float64{greedy}, nil, []slots{{700, 500, 0}},
		},
		"ALL_SLOTS with 800 idle": {
			Pool{Reservations: capped(200, history.AllSlots), Committed: 1000},
			[]float64{greedy}, nil, []slots{{1000, 800, 0}},
		},
		"ALL_SLOTS with 500 idle": {
			Pool{Reservations: capped(200, history.AllSlots), Committed: 700},
			[]float64{greedy}, nil, []slots{{1000, 500, 300}},
		},
		"ALL_SLOTS with none idle": {
			Pool{Reservations: capped(200, history.AllSlots)},
			[]float64{greedy}, nil, []slots{{1000, 0, 800}},
		},
		"ALL_SLOTS counts idle slots against autoscaling": {
			Pool{Reservations: capped(100, history.AllSlots), Committed: 300}, []float64{greedy}, nil, []slots{{1000, 200, 700}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := serve(c.pool, c.demands, c.projects...); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestExplainGivesIdleSlotsToWhoeverMustHaveHadThem(t *testing.T) {
	// An even split would leave the first 100 short of what it was seen to use.
	claims := []Claim{{Reservation: 0, Demand: 400}, {Reservation: 1, Demand: 400}}
	NewSharer(Pool{Reservations: []history.Settings{{MaxSlots: 100}, {MaxSlots: 500}}, Committed: 400}).Explain(claims)
	if first, second := claims[0], claims[1]; first.Borrowed != 300 || first.Open != 400 || second.Autoscaled != 300 {
		t.Errorf("got %+v", claims)
	}
}

func randomPool(t *rapid.T) (pool Pool, demands []float64) {
	modes := []history.ScalingMode{history.NoScalingMode, history.AutoscaleOnly, history.IdleSlotsOnly, history.AllSlots}
	steps := func(name string) int64 { return Step * rapid.Int64Range(0, 6).Draw(t, name) }
	pool = Pool{Committed: 3 * steps("committed"), ReservationFairness: rapid.Bool().Draw(t, "fairness")}
	for range rapid.IntRange(1, 5).Draw(t, "reservations") {
		baseline := steps("baseline")
		pool.Reservations = append(pool.Reservations, history.Settings{
			Baseline: baseline, MaxSlots: baseline + steps("above"), Mode: rapid.SampledFrom(modes).Draw(t, "mode"),
			IgnoreIdle: rapid.Bool().Draw(t, "ignore"),
			Group:      rapid.SampledFrom([]string{"", "", "a", "a/b", "c"}).Draw(t, "group"),
		})
		demands = append(demands, float64(rapid.IntRange(0, 900).Draw(t, "demand")))
	}
	return pool, demands
}

func TestALoneClaimIsServedAsItIsBesideAnEmptyOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool, demands := randomPool(t)
		pool.Reservations = append(pool.Reservations, history.Settings{})
		lone := []Claim{{Demand: demands[0], Projects: 1}}
		several := []Claim{lone[0], {Reservation: len(demands), Projects: 1}}
		NewSharer(pool).Share(lone)
		NewSharer(pool).Share(several)
		if lone[0] != several[0] {
			t.Fatalf("got %+v alone, but %+v beside an empty one", lone[0], several[0])
		}
	})
}

func TestSharingKeepsEveryLimitAndWastesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool, demands := randomPool(t)
		const dust = 1e-6
		var standing float64
		starved := false
		for reservation, got := range serve(pool, demands) {
			s := pool.Reservations[reservation]
			reach, _ := pool.Alone(reservation)
			own := got.served - got.borrowed - got.autoscaled
			if got.served > float64(reach)+dust || got.autoscaled > float64(Autoscalable(s))+dust || got.autoscaled < -dust ||
				math.Abs(own-min(demands[reservation], float64(s.Baseline))) > dust || got.borrowed > 0 && !Borrows(s) {
				t.Fatalf("reservation %d got %+v", reservation, got)
			}
			standing += own + got.borrowed
			atCap := s.Mode != history.NoScalingMode && own+got.borrowed > float64(s.MaxSlots)-dust
			starved = starved || Borrows(s) && !atCap && own+got.borrowed < demands[reservation]-dust
		}
		if left := float64(pool.Standing()) - standing; left < -dust || starved && left > dust {
			t.Fatalf("%v standing slots are left, and a borrower wants more: %v", left, starved)
		}
	})
}

func TestFairLevel(t *testing.T) {
	for name, c := range map[string]struct {
		wants []float64
		level float64
	}{
		"two busy projects":           {[]float64{2000, 20 * 2000}, 500},
		"an unneeded share passes on": {[]float64{100, 20 * 2000}, 900},
		"ten busy projects":           {slices.Repeat([]float64{2000}, 10), 100},
		"no limit if every want fits": {[]float64{300, 700}, math.Inf(1)},
	} {
		if got := (&Claimants{Wants: c.wants}).FairLevel(1000, 0); got != c.level {
			t.Errorf("%s: got %v, want %v", name, got, c.level)
		}
	}
}

func TestFairLevelHandsOutExactlyTheSupplyFromAnyGuess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wants := rapid.SliceOfN(rapid.Float64Range(0, 1000), 1, 30).Draw(t, "wants")
		greedy, supply := rapid.IntRange(1, 3).Draw(t, "greedy"), rapid.Float64Range(1, 5000).Draw(t, "supply")
		claimants, each := Claimants{Wants: wants, Greedy: float64(greedy)}, float64(rapid.IntRange(1, 3).Draw(t, "each"))
		if each > 1 {
			claimants.Counts = slices.Repeat([]float64{each}, len(wants))
		}
		level := claimants.FairLevel(supply, rapid.Float64Range(0, 6000).Draw(t, "guess"))
		given := float64(greedy) * level
		for _, want := range wants {
			given += each * min(want, level)
		}
		if math.Abs(given-supply) > 1e-6 {
			t.Fatalf("level %v gives %v of %v", level, given, supply)
		}
	})
}
