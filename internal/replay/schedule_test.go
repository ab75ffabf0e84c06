package replay

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// resizedDaily has three days, in which a reservation has some settings from 9:00 to 10:00, and others otherwise.
func resizedDaily(atNine, otherwise history.Settings) *testHistory {
	h := &testHistory{seconds: 3 * history.Day}
	var changes []history.Change
	for nine := int64(testStart + 9*history.Hour); nine < testStart+h.seconds; nine += history.Day {
		changes = append(changes,
			history.Change{At: nine, Settings: atNine}, history.Change{At: nine + history.Hour, Settings: otherwise})
	}
	h.reserve("r", otherwise, changes...)
	return h
}

func TestATimerIsReplayedAsItRan(t *testing.T) {
	h := resizedDaily(history.Settings{Baseline: 200, MaxSlots: 400, IgnoreIdle: true}, autoscaled(100))
	h.add("r", "p", 9*history.Hour+100, 400, 10)
	h.add("r", "p", 20*history.Hour, 100, 10)
	r := h.replayer(t)
	s := r.asScheduled()
	for fluid, held := range map[bool]float64{false: 60, true: 10} {
		s.Reservations[0].Fluid = fluid
		o := r.run(s).Reservations[0]
		near(t, "job time", o.Seconds, 20, 0)
		near(t, "billed slot-seconds", o.Autoscaled*float64(h.seconds), (200+100)*held, 1e-6)
		near(t, "served slot-seconds", o.Served.Above(0)*float64(h.seconds), (400+100)*held, 1e-6)
		near(t, "those billed in the tenth hour", o.HourlyAutoscaled()[9]*history.Hour, 200*held, 1e-6)
	}
	near(t, "job time at the night's size", r.first(autoscaled(100)).Seconds, 50, 0.01)
}

func TestANeighborsTimerNeedsNoNewReplay(t *testing.T) {
	h := resizedDaily(autoscaled(400), autoscaled(100))
	h.reserve("steady", autoscaled(100))
	h.add("steady", "p", 0, 10, 10)
	r := h.replayer(t)
	if timed, flat := r.Replays(r.asScheduled()), r.Replays(r.scenario()); timed[0] != flat[0] {
		t.Errorf("the replays are %v and %v", timed, flat)
	}
}

func TestAReservationThatExistsForAnHourADay(t *testing.T) {
	h := resizedDaily(history.Settings{Baseline: 500, MaxSlots: 500, IgnoreIdle: true}, autoscaled(0))
	h.add("r", "p", 9*history.Hour, 500, 3000)
	h.add(history.OnDemand, "q", 15*history.Hour, 10, 10)
	r := h.replayer(t)
	s := r.asScheduled()
	if o := r.run(s).Reservations[0]; o.Starved || o.Seconds != 3000 || o.Autoscaled != 0 || o.Overtime != 0 {
		t.Errorf("got %+v", o)
	}
	grown := r.run(s.Grown(1.5)).Reservations[0]
	near(t, "job time with half as much work again", grown.Seconds, 4500, 0.01)
	near(t, "slot-seconds after its hour", grown.Overtime*float64(h.seconds), 900*500, 500)
	if grown.Starved || !r.run(s.Assigning(s.WorkloadsIn(scenario.OnDemand), 0)).Reservations[0].Starved {
		t.Error("only work that comes when it has no slots starves")
	}
}
