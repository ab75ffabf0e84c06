package estimate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestOnlyAWindowThatTheHistoryCoversIsComparedWith(t *testing.T) {
	const day, hour = history.Day, history.Hour
	// Each history ends with the second week. Its jobs run at intervals, in some periods.
	fortnight := func(every int64, periods ...int64) *sketch.History {
		h := sketch.New(2*sketch.Week).Reserve("etl", sketch.Alone(0, 500))
		for k := 0; k < len(periods); k += 2 {
			h.Run(sketch.Jobs{In: "etl", At: periods[k], Until: periods[k+1], Every: every, Seconds: 360, Slots: 100})
		}
		h.Inventory().JobSpan.Start += periods[0]
		return h
	}
	lateSettings := fortnight(hour, 0, 0)
	r := lateSettings.Inventory().Reservation("etl")
	r.Created, r.Changes[0].At = 0, sketch.Start+5*day
	unexplained := fortnight(hour, 0, 0).Report("etl", func(at int64) history.BilledMinute {
		if at < sketch.Week || at%hour < 360 {
			return history.BilledMinute{SlotSeconds: 100 * history.Minute, Exact: true}
		}
		return history.BilledMinute{Exact: true}
	})
	for name, c := range map[string]struct {
		history  *sketch.History
		edit     func(*Scope)
		previous float64 // slots on average
		refusal  string
	}{
		"all of it":              {history: fortnight(hour, 0, 0), previous: 10},
		"nightly jobs":           {history: fortnight(day, 20*hour, 0), previous: 10.0 / 24},
		"a late start":           {history: fortnight(hour, 20*hour, 0), refusal: "jobs begin at 2026-03-02T20"},
		"a missing day":          {history: fortnight(hour, 0, 2*day, 3*day, 0), refusal: "no job from 2026-03-03T23"},
		"settings that are late": {history: lateSettings, refusal: "no settings of"},
		"missing jobs":           {history: unexplained, refusal: "billed more"},
		"a pause that is accepted": {
			history: fortnight(hour, 0, 2*day, 3*day, 0), previous: 60.0 / 7,
			edit: func(s *Scope) { s.AcceptFindings = []finding.Code{finding.HistoryGapCode} },
		},
		"a pause that is excluded": {
			history: fortnight(hour, 0, 2*day, 3*day, 0), previous: 10,
			edit: func(s *Scope) { s.Exclude = []history.Period{{Start: sketch.Start + 2*day, End: sketch.Start + 3*day}} },
		},
		"all of it excluded": {
			history: fortnight(hour, 0, 0), refusal: "exclude covers it",
			edit: func(s *Scope) { s.Exclude = []history.Period{{Start: sketch.Start, End: sketch.Start + sketch.Week}} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			query := UtilizationQuery{Scope: Scope{Reservation: "ETL", Days: 7}, CompareWithPrevious: true}
			if c.edit != nil {
				c.edit(&query.Scope)
			}
			u := must(estimatorOf(c.history).Utilization(t.Context(), query))
			previous := u.ByProject["etl-prod"].PreviousMonthlyCost
			if refused := c.refusal != ""; has(u.Findings, "no_previous_window") != refused || (previous == nil) != refused ||
				!strings.Contains(fmt.Sprint(u.Findings), c.refusal) {
				t.Fatalf("got %v, with %v", previous, u.Findings)
			}
			if previous != nil {
				expect(t, "the previous cost", *previous, c.previous*payAsYouGo)
			}
		})
	}
}

func TestAQueryThatWasLargeIsFoundAmongManyOthers(t *testing.T) {
	h := sketch.New(2 * sketch.Week)
	run := func(query string, at, size int64) {
		h.Run(sketch.Jobs{Project: query, At: at, Count: 2, Seconds: size, Slots: 10, Bytes: size << 30})
	}
	for i := range int64(300) {
		run(fmt.Sprint("q", i), 2000*i, 2)
		run(fmt.Sprint("q", i), sketch.Week+2000*i, 2)
	}
	run("shrunk", 0, 5000)
	run("shrunk", sketch.Week, 1)
	source := h.Source()
	set := &source.Set
	set.Queries, set.Projects, set.Known.Queries = append([]string{""}, set.Projects...), []string{"p"}, true
	for i := range set.Jobs {
		set.Jobs[i].Query, set.Jobs[i].Project = set.Jobs[i].Project+1, 0
	}
	u := must(New(Config{Source: source}).Utilization(t.Context(), UtilizationQuery{
		Scope: onDemand, GroupBy: history.GroupBy{Kind: history.ByQuery}, CompareWithPrevious: true,
	}))
	if len(u.Causes) != 1 || u.Causes[0].Reason != result.CostPerJob || u.ByGroup["shrunk"].JobCount != 2 {
		t.Errorf("got %+v", u.Causes)
	}
}
