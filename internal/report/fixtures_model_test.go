package report

import (
	"context"
	"fmt"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/sample"
)

// modelOf answers a query about one week. Without a proposal, it is about the congested reservation.
func modelOf(e *estimate.Estimator, q estimate.ModelQuery) *result.Model {
	if q.Days = 7; q.Proposal == nil {
		q.Reservation = sample.Congested
	}
	return must(e.Model(context.Background(), q))
}

// sizesFrom returns some maximums, a step apart.
func sizesFrom(least int64, count int) (sizes []int64) {
	for i := range int64(count) {
		sizes = append(sizes, least+50*i)
	}
	return sizes
}

// modelled is what the estimator models, by the name of its golden file. Every name in it starts with "sample".
var modelled = sync.OnceValue(func() map[string]*result.Model {
	type query = estimate.ModelQuery
	type reservations = map[string]result.ProposedReservation
	e, flat := sampleEstimator, steady(0, 300).Source()
	resized := steady(0, 300).Change(sample.Congested, 3*history.Day, sketch.Alone(300, 400))
	return map[string]*result.Model{
		"model":          modelOf(e, query{}),
		"model_asked":    modelOf(e, query{CandidateMaxSlots: []int64{500}}),
		"model_baseline": modelOf(e, query{CandidateMaxSlots: []int64{600, 800}, BaselineSlots: new(int64(300))}),
		"model_wide":     modelOf(e, query{CandidateMaxSlots: sizesFrom(400, 15)}),
		"model_resized":  modelOf(estimatorOf(resized), query{CandidateMaxSlots: []int64{400}}),
		"model_flat":     modelOf(estimate.New(estimate.Config{Source: flat}), query{}),
		"model_unpriced": modelOf(estimate.New(estimate.Config{Source: flat, Prices: pricing.Contract{Currency: "CHF"}}),
			query{GrowthPercent: 25}),
		"proposal": modelOf(e, query{Proposal: &result.Proposal{
			Reservations: reservations{
				sample.Congested: {AutoscaleMaxSlots: new(int64(300))},
				"sample-dev":     {Edition: new("STANDARD"), AutoscaleMaxSlots: new(int64(300)), IgnoreIdleSlots: new(true)},
			},
			Assignments: map[string]string{"sample-marketing": "sample-dev"},
		}}),
		"proposal_applied": modelOf(e, query{Proposal: &result.Proposal{}}),
	}
})

// modelLike returns a copy of what the estimator modelled, for a test to edit.
func modelLike(name string) *result.Model { return renamed(modelled()[name], "sample") }

// wideProposal gives each reservation of a wide history a size of its own, which slows the first.
var wideProposal = sync.OnceValue(func() *result.Model {
	smaller := map[string]result.ProposedReservation{}
	for i := range wideReservations {
		smaller[fmt.Sprint("sample-", i)] = result.ProposedReservation{
			BaselineSlots: new(int64(0)), AutoscaleMaxSlots: new(int64(50 + 50*i)),
		}
	}
	return modelOf(estimatorOf(wideHistory()), estimate.ModelQuery{Proposal: &result.Proposal{Reservations: smaller}})
})
