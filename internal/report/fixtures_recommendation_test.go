package report

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/sample"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var sampleEstimator = estimate.New(estimate.Config{Source: sample.New()})

func estimatorOf(h *sketch.History) *estimate.Estimator {
	return estimate.New(estimate.Config{Source: h.Source()})
}

// recommend answers a query about one week, with the provider's defaults.
func recommend(e *estimate.Estimator, scope estimate.Scope, q estimate.RecommendationQuery) *result.Recommendation {
	scope.Days = 7
	q.Scope, q.ForReport, q.TargetEdition = scope, true, history.Enterprise
	q.MinDays, q.MinSavingsPercent = max(q.MinDays, estimate.DefaultMinDays), estimate.DefaultMinSavingsPercent
	return must(e.Recommendation(context.Background(), q))
}

var enterprise = estimate.Scope{Edition: history.Enterprise}

// steady is a week in which one reservation uses some slots all the time.
func steady(baseline int64, slots float64) *sketch.History {
	return sketch.New(sketch.Week).Reserve("sample-etl", sketch.Alone(baseline, 500)).
		Run(sketch.Jobs{In: "sample-etl", Every: 600, Seconds: 600, Slots: slots})
}

// advised is what the estimator advises, by the name of its golden file. Every name in it starts with "sample".
var advised = sync.OnceValue(func() map[string]*result.Recommendation {
	type query = estimate.RecommendationQuery
	etl, e := estimate.Scope{Reservation: sample.Congested}, sampleEstimator
	pipeline := func(minutes float64) map[string]estimate.ProjectTarget {
		return map[string]estimate.ProjectTarget{sample.Warehouse: {MaxPipelineMinutes: &minutes}}
	}
	spiky := sketch.New(sketch.Week).Reserve(sample.Congested, sketch.Alone(0, 500)).
		Run(sketch.Jobs{In: sample.Congested, Every: 300, Seconds: 6, Slots: 500})
	noLevers := []estimate.Lever{}
	return map[string]*result.Recommendation{
		"resize":         recommend(e, estimate.Scope{Reservation: sample.Oversized}, query{Levers: noLevers}),
		"resize_edition": recommend(e, enterprise, query{}),
		"resize_targets": recommend(e, etl, query{ProjectTargets: pipeline(40)}),
		"resize_new": recommend(e, estimate.Scope{Reservation: "sample-new", Projects: []string{"sample-marketing"}},
			query{}),
		"resize_on_demand": recommend(e, estimate.Scope{OnDemand: true}, query{}),
		"stay_on_demand":   recommend(e, estimate.Scope{OnDemand: true, Projects: []string{"sample-science"}}, query{}),
		"keep":             recommend(e, etl, query{}),
		"routing":          recommend(e, enterprise, query{Levers: []estimate.Lever{estimate.Routing}}),
		"target_changes_nothing": recommend(estimatorOf(spiky), etl, query{
			ProjectTargets: map[string]estimate.ProjectTarget{"sample-etl-prod": {MaxP95Seconds: new(600.0)}}, Levers: noLevers,
		}),
		"target_unreachable": recommend(e, etl, query{
			ProjectTargets: pipeline(30), Limits: estimate.Limits{MaxSlotsCeiling: new(int64(700))}, Levers: noLevers,
		}),
		"insufficient_history": recommend(e, etl, query{MinDays: 14}),
		"fallback": recommend(e, estimate.Scope{Reservation: "sample-new"},
			query{Limits: estimate.Limits{Fallback: &estimate.Fallback{AutoscaleMaxSlots: 200}}}),
		"purchase": recommend(estimatorOf(steady(0, 300)), enterprise, query{}),
		"renewal": recommend(estimatorOf(steady(500, 200).Commit("sample-annual", 500, -330*history.Day)), enterprise,
			query{}),
	}
})

const wideReservations = 25

// wideHistory has many oversized reservations, each with a commitment that is too large.
func wideHistory() *sketch.History {
	h := sketch.New(sketch.Week)
	for i := range wideReservations {
		name := fmt.Sprint("sample-", i)
		h.Reserve(name, sketch.Alone(200, 400)).Commit(name, 50, int64(i-330)*history.Day).
			Run(sketch.Jobs{In: name, At: int64(60 * i), Every: 6 * history.Hour, Seconds: 20, Slots: 100})
	}
	return h
}

var wideAdvice = sync.OnceValue(func() *result.Recommendation {
	return recommend(estimatorOf(wideHistory()), enterprise, estimate.RecommendationQuery{})
})

// renamed returns a copy of a result, with other text at the start of every name from the history.
func renamed[T any](r *T, name string) *T {
	quoted := must(json.Marshal(name))
	text := strings.ReplaceAll(string(must(json.Marshal(r))), "sample-", string(quoted[1:len(quoted)-1])+"-")
	copied := new(T)
	return must(copied, json.Unmarshal([]byte(text), copied))
}

// presented adds the documents of some results, with the fixture's name in them.
func presented[T any](f fixture, results map[string]*T, present func(*T) Document, into map[string]Document) {
	for kind, r := range results {
		if f != plain {
			r = renamed(r, f.name)
		}
		into[kind] = present(r)
	}
}
