package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// MostRoutes is how many routes advice may have.
const MostRoutes = 50

// RoutePrices are what ranks a route before any replay.
type RoutePrices struct{ SlotMs, Byte float64 }

// repeated is the jobs of one query or label value, in each half of the window.
type repeated struct {
	jobs  [2]int64
	gains [2]float64 // what the other billing model would save, if slots cost just their price
	held  float64    // the most that the slots which it causes to be held can add to that

	// These are of a label value.
	query   uint32 // the hash of its first job
	mixed   bool   // it has other hashes too
	repeats bool   // some of its jobs' hashes recur
}

func (r *repeated) inBothHalves() bool { return r.jobs[0] > 0 && r.jobs[1] > 0 }

func (r *repeated) gain() float64 { return 2 * min(r.gains[0], r.gains[1]) }

func (r *repeated) add(other *repeated) {
	for half := range r.jobs {
		r.jobs[half], r.gains[half] = r.jobs[half]+other.jobs[half], r.gains[half]+other.gains[half]
	}
	r.held += other.held
}

// RouteCandidates returns the repeated queries and label values that may gain most from the other
// billing model. No two match the same job. A label stands for a query whose jobs alone have it.
func RouteCandidates(
	set *history.JobSet, request history.Request, sampling history.Sampling, prices RoutePrices,
) []Route {
	queries, labelSets := make([]repeated, max(1, len(set.Queries))), make([]repeated, max(1, len(set.Labels)))
	for stream, job := range set.Selected(request) {
		if job.AssignedAs() != history.QueryJobs || job.OnDemandBytes == history.Unknown || job.Query+job.Labels == 0 {
			continue
		}
		var own repeated
		half, weight := HalfOf(job, &request.Window), float64(sampling.Weight(job))
		own.jobs[half] = 1
		own.gains[half] = weight * (prices.SlotMs*float64(job.SlotMs()) - prices.Byte*float64(job.OnDemandBytes))
		if stream.Reservation == history.OnDemand {
			own.gains[half] = -own.gains[half]
		} else if job.Timeline.Len() > 0 {
			own.held = weight * prices.SlotMs * capacity.HoldSeconds * float64(slices.Max(job.Timeline.SlotMs))
		}
		queries[job.Query].add(&own)
		labels := &labelSets[job.Labels]
		labels.mixed = labels.mixed || labels.jobs != [2]int64{} && labels.query != job.Query
		labels.query = job.Query
		labels.add(&own)
	}
	queries[0] = repeated{}
	for _, job := range set.Selected(request) {
		labelSets[job.Labels].repeats = labelSets[job.Labels].repeats || queries[job.Query].inBothHalves()
	}
	named, unnamed := labelRoutes(set, labelSets, queries)
	for query := range queries {
		if r := &queries[query]; r.inBothHalves() && r.gain()+r.held > 0 {
			route := Route{Labels: named[uint32(query)]}
			if route.Labels == "" {
				route.QueryHashes = []string{set.Queries[query]}
			}
			unnamed = append(unnamed, candidate{route, r})
		}
	}
	return likeliest(unnamed)
}

type candidate struct {
	Route
	*repeated
}

// labelRoutes returns, by query, a label that names just its jobs. For jobs whose hashes
// do not recur, it returns the values of the one key that gains most, which cannot overlap.
func labelRoutes(
	set *history.JobSet, labelSets, queries []repeated,
) (named map[uint32]history.Labels, others []candidate) {
	byLabel := map[[2]string]*repeated{}
	for i := 1; i < len(labelSets); i++ {
		for key, value := range set.Labels[i].All {
			sum := byLabel[[2]string{key, value}]
			if sum == nil {
				byLabel[[2]string{key, value}] = &labelSets[i] // It is copied before it changes.
				continue
			}
			more := *sum
			more.add(&labelSets[i])
			more.mixed = sum.mixed || labelSets[i].mixed || sum.query != labelSets[i].query
			more.repeats = sum.repeats || labelSets[i].repeats
			byLabel[[2]string{key, value}] = &more
		}
	}
	maps.DeleteFunc(byLabel, func(_ [2]string, r *repeated) bool { return !r.inBothHalves() })
	named = map[uint32]history.Labels{}
	byKey, gains, best := map[string][]candidate{}, map[string]float64{}, ""
	byKeyAndValue := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, label := range slices.SortedFunc(maps.Keys(byLabel), byKeyAndValue) {
		r, key, labels := byLabel[label], label[0], history.LabelsOf(map[string]string{label[0]: label[1]})
		if !r.mixed && r.jobs == queries[r.query].jobs {
			named[r.query] = cmp.Or(named[r.query], labels)
		} else if !r.repeats && r.gain() > 0 {
			byKey[key], gains[key] = append(byKey[key], candidate{Route{Labels: labels}, r}), gains[key]+r.gain()
			if gains[key] > gains[best] {
				best = key
			}
		}
	}
	return named, byKey[best]
}

// likeliest returns the candidates that gain most, and some that may gain only through the slots that they hold.
func likeliest(all []candidate) (routes []Route) {
	take := func(count int, measure func(candidate) float64) {
		slices.SortFunc(all, func(a, b candidate) int {
			return cmp.Or(
				cmp.Compare(measure(b), measure(a)),
				cmp.Compare(a.Labels, b.Labels),
				slices.Compare(a.QueryHashes, b.QueryHashes),
			)
		})
		for ; count > 0 && len(all) > 0 && measure(all[0]) > 0; count-- {
			routes, all = append(routes, all[0].Route), all[1:]
		}
	}
	take(MostRoutes+MostRoutes/5, func(c candidate) float64 { return c.gain() })
	take(MostRoutes/2, func(c candidate) float64 { return c.gain() + c.held })
	return routes
}
