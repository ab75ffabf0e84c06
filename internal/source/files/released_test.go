package files

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The files in testdata/format1 and format2 have the columns of released export queries. They must never be edited.
func TestExportsOfFormatVersion1OpenWhole(t *testing.T) {
	wantEqual(t, "history", mustLoad(t, Config{Paths: []string{"testdata/format1"}}), historyOfFormat1())
}

func TestExportsOfFormatVersion2OpenWhole(t *testing.T) {
	want := historyOfFormat1()
	jobs := want.Set.Jobs
	jobs[0].Submitter, jobs[0].Parent, jobs[1].Submitter, jobs[1].Continuous = 1, 1, 2, true
	want.Billed["etl"] = []history.BilledMinute{
		{Start: start, SlotSeconds: 8000, Exact: true}, {Start: start + 60, SlotSeconds: 1250, Exact: true, Lent: 300},
	}
	wantEqual(t, "history", mustLoad(t, Config{Paths: []string{"testdata/format2"}}), want)
}

func historyOfFormat1() *history.Recorded {
	const ms = 1000
	settings, dayBefore := history.Settings{Baseline: 100, MaxSlots: 600, IgnoreIdle: true}, start-history.Day
	return &history.Recorded{
		Capacity: history.Inventory{
			Project: "acme-admin", Location: "US", JobSpan: history.Period{Start: start + 7, End: start + 63},
			Reservations: []history.Reservation{{
				Name: "etl", Edition: history.Enterprise, Created: dayBefore, Live: &settings,
				Changes:     []history.Change{{At: dayBefore, Settings: settings}},
				Assignments: []history.Assignment{{Assignee: "projects/etl-prod", JobType: "QUERY"}},
			}},
			CommitmentsKnown: true, AssignmentsKnown: true,
			Commitments: []history.Commitment{{
				Name: "1234567890123456789", Edition: history.Enterprise, Plan: history.Annual, RenewalPlan: history.Annual,
				State: history.Active, Slots: 100, Start: dayBefore, End: dayBefore + 365*history.Day,
				Changes: []history.CommitmentChange{{At: dayBefore, Slots: 100, Plan: history.Annual}},
			}},
		},
		Set: history.JobSet{
			Projects: []string{"adhoc", "etl-prod"}, Reservations: []string{history.OnDemand, "etl"},
			Jobs: []*history.Job{{
				CreatedMs: start*ms + 7250, StartedMs: start*ms + 7400, EndedMs: start*ms + 9100, FirstSecond: start + 7,
				Timeline:      history.Timeline{SlotMs: []uint32{60_000, 250_000, 4000}, Runnable: []uint32{0, 12}},
				OnDemandBytes: 50 << 20, Project: 1, Reservation: 1,
			}, {
				CreatedMs: start*ms + 60_500, StartedMs: start*ms + 61_000, EndedMs: start*ms + 63_000, FirstSecond: start + 61,
				Timeline: history.Timeline{SlotMs: []uint32{4000, 4000}}, OnDemandBytes: 10 << 20, Coarse: true,
			}},
		},
		Billed: map[string][]history.BilledMinute{
			"etl": {{Start: start, SlotSeconds: 7950}, {Start: start + 60, SlotSeconds: 1200}},
		},
	}
}
