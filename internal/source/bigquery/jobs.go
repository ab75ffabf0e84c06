package bigquery

import (
	"context"
	"fmt"
	"maps"
	"slices"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// defaultWholeDay bounds the days whose jobs are all downloaded, so that one copy
// serves any request. Of a larger day, BigQuery sends only what the request keeps.
var defaultWholeDay = history.Budget{Jobs: 20_000, Seconds: 400_000}

// Jobs are spread evenly over rows of at most about pageBytes, far below the 10 MB
// that a page of results holds. The sizes of a job and of a second are generous.
const (
	pageBytes   = 512 << 10
	queryBytes  = 256 << 20
	jobBytes    = 200
	secondBytes = 20
)

func (s *source) Jobs(ctx context.Context, request history.Request, sampling history.Sampling) (*history.JobSet, error) {
	days, err := inTurn(ctx, s, func() (map[int64]*history.JobSet, error) { return s.readJobs(ctx, request, sampling) })
	if err != nil {
		return nil, err
	}
	var sets []*history.JobSet
	for _, day := range slices.Sorted(maps.Keys(days)) {
		sets = append(sets, days[day])
	}
	return keptJobs(sets, request, sampling), nil
}

func (s *source) readJobs(ctx context.Context, request history.Request, sampling history.Sampling) (map[int64]*history.JobSet, error) {
	shared, sharedVariant, err := s.chunkParameters(ctx)
	if err != nil {
		return nil, err
	}
	totals, err := s.readTotals(ctx, request)
	if err != nil {
		return nil, err
	}
	days, wholeDays, shares, pages := []int64{}, []int64{}, map[int64]float64{}, int64(1)
	for _, day := range slices.Sorted(maps.Keys(totals)) {
		if len(totals[day].selected(request)) == 0 {
			continue
		}
		all := totals[day].size(func(history.Stream) bool { return true }, history.Sampling{})
		sent := totals[day].size(request.Wants, sampling)
		if days = append(days, day); all.Jobs <= s.wholeDay.Jobs && all.Seconds <= s.wholeDay.Seconds {
			wholeDays, sent = append(wholeDays, day), all
		}
		bytes := sent.Jobs*jobBytes + sent.Seconds*secondBytes
		pages = max(pages, 1+bytes/pageBytes)
		shares[day] = max(float64(bytes)/queryBytes, float64(all.Jobs)/jobsPerQuery)
	}
	reservations, chosen := asSet(request.Reservations), asSet(request.Chosen)
	jobs := reading[*history.JobSet]{
		name: "jobs", days: days, permission: s.config.historyPermission(), decode: decodeJobs,
		variant: func(day int64) string {
			if slices.Contains(wholeDays, day) {
				return sharedVariant
			}
			return fmt.Sprintf("%s %q %q %+v", sharedVariant, reservations, chosen, sampling)
		},
		parameters: func([]int64) []bq.QueryParameter {
			return append(shared, []bq.QueryParameter{
				{Name: "cuts", Value: []int64{0}}, {Name: "whole_days", Value: wholeDays}, {Name: "pages", Value: pages},
				{Name: "reservations", Value: reservations}, {Name: "chosen", Value: chosen},
				{Name: "heavy_class", Value: sampling.HeavyClass}, {Name: "one_in", Value: max(1, sampling.OneIn)},
			}...)
		},
		share:     func(day int64) float64 { return shares[day] },
		unsettled: func(day int64, _ *history.JobSet) bool { return totals[day].mayChange(s.config.Now.Unix()) },
	}
	return jobs.read(ctx, s, s.jobs)
}

// keptJobs joins the sorted sets of ascending days into one. It shares their timelines.
func keptJobs(days []*history.JobSet, request history.Request, sampling history.Sampling) *history.JobSet {
	kept := &history.JobSet{}
	picked, count := make([][]*history.Job, len(days)), 0
	for i, day := range days {
		kept.Projects = append(kept.Projects, day.Projects...)
		kept.Reservations = append(kept.Reservations, day.Reservations...)
		for _, job := range day.Selected(request) {
			if sampling.Weight(job) > 0 {
				picked[i] = append(picked[i], job)
			}
		}
		count += len(picked[i])
	}
	kept.Projects, kept.Reservations, kept.Jobs = asSet(kept.Projects), asSet(kept.Reservations), make([]history.Job, 0, count)
	for i, day := range days {
		projects, reservations := placesIn(kept.Projects, day.Projects), placesIn(kept.Reservations, day.Reservations)
		for _, job := range picked[i] {
			renumbered := *job
			renumbered.Project, renumbered.Reservation = projects[job.Project], reservations[job.Reservation]
			kept.Jobs = append(kept.Jobs, renumbered)
		}
	}
	return kept
}

func placesIn(sorted, names []string) (places []uint32) {
	for _, name := range names {
		place, _ := slices.BinarySearch(sorted, name)
		places = append(places, uint32(place))
	}
	return places
}
