package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func withUnknownCommitments(h *sketch.History) *sketch.History {
	h.Inventory().CommitmentsKnown = false
	return h
}

func TestAKeptBaselineIsNotRounded(t *testing.T) {
	oversized := func() *sketch.History { return week(sketch.Alone(120, 2020)).Run(hourly("etl", 300)) }
	underQuota, held := asking(etl, Limits{}), asking(etl, Limits{MaxSlotsCeiling: new(int64(300))})
	underCeiling := asking(etl, Limits{MaxSlotsCeiling: new(int64(1000))})
	underQuota.SlotQuota, held.MinDays = new(int64(140)), 30
	for name, c := range map[string]struct {
		history  *sketch.History
		query    RecommendationQuery
		status   string
		maxSlots int64
	}{
		"a ceiling": {withUnknownCommitments(oversized()), underCeiling, result.Resize, 320},
		"a quota":   {withUnknownCommitments(oversized()), underQuota, result.Resize, 120},
		"a floor": {
			withUnknownCommitments(week(sketch.Alone(120, 170)).Run(hourly("etl", 170))),
			asking(etl, Limits{MaxSlotsFloor: new(int64(500))}), result.Resize, 520,
		},
		"a ceiling on held settings": {oversized(), held, result.InsufficientHistory, 270},
	} {
		t.Run(name, func(t *testing.T) { expectAnswer(t, smallest(t, c.history, c.query), c.status, 120, c.maxSlots) })
	}
}

func TestAKeptBaselineThatFillsItsMaximumIsNotCut(t *testing.T) {
	for _, live := range []history.Settings{
		sketch.Alone(120, 120), {Baseline: 120, MaxSlots: 170, Mode: history.AutoscaleOnly, IgnoreIdle: true},
	} {
		got := recommend(t, withUnknownCommitments(week(live).Run(hourly("etl", 50))), asking(etl, Limits{}))
		if got.Status != result.Keep || got.BaselineSlots != live.Baseline || got.MaxSlots != live.MaxSlots {
			t.Errorf("%+v: got %s, at %+v", live, got.Status, got.Size)
		}
	}
}

func TestAnOddSizeSurvivesTheResizeOfItsNeighbor(t *testing.T) {
	pool := func() *sketch.History {
		return week(sketch.Alone(120, 120)).Commit("c", 150, -30*history.Day).Run(flat("etl", 120)).
			Reserve("bi", sketch.Alone(0, 2000)).Run(hourly("bi", 400))
	}
	for name, h := range map[string]*sketch.History{"known": pool(), "unknown": withUnknownCommitments(pool())} {
		t.Run(name, func(t *testing.T) {
			query := asking(enterprise, Limits{})
			query.SlotQuota = new(int64(1000))
			got := recommend(t, h, query)
			if size := got.Reservations["etl"].Size; got.Status != result.Resize || size != got.Current["etl"] {
				t.Errorf("got %s, with etl at %+v", got.Status, size)
			}
			if change := got.Best.Proposal.Reservations["etl"]; change.BaselineSlots != nil {
				t.Errorf("best changes the baseline to %d", *change.BaselineSlots)
			}
		})
	}
}

func TestAnOddSizeThatWasJustRaisedIsNeitherCutNorRounded(t *testing.T) {
	h := week(sketch.Alone(0, 100)).Run(hourly("etl", 100)).Change("etl", sketch.Week+100, sketch.Alone(120, 520))
	expectAnswer(t, recommend(t, h, asking(etl, Limits{})), result.Keep, 120, 520)
}
