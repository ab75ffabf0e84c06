package bigquery

import (
	"context"
	"fmt"
	"maps"
	"slices"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobsPerQuery is about half a billion timeline rows.
const jobsPerQuery = 25_000_000

func (s *source) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	days, err := inTurn(ctx, s, func() (map[int64]*dayTotals, error) {
		if err := s.checkLocation(ctx, request); err != nil {
			return nil, err
		}
		return s.readTotals(ctx, request)
	})
	if err != nil {
		return nil, err
	}
	totals := history.NewTotals()
	for _, day := range slices.Sorted(maps.Keys(days)) {
		days[day].addTo(totals, request)
	}
	return totals, nil
}

// readTotals returns the sums of each day on which a job that may touch the window was created.
func (s *source) readTotals(ctx context.Context, request history.Request) (map[int64]*dayTotals, error) {
	for _, project := range request.Chosen {
		if visible := s.config.HistoryProjects; len(visible) > 0 && !slices.Contains(visible, project) {
			return nil, fmt.Errorf("the jobs of project %s cannot be seen. Add it to history_projects, or remove it from projects", project)
		}
	}
	shared, sharedVariant, err := s.chunkParameters(ctx)
	if err != nil {
		return nil, err
	}
	outlines, err := s.readOutlines(ctx, request.Window.End)
	if err != nil {
		return nil, err
	}
	var days []int64
	for _, day := range slices.Sorted(maps.Keys(outlines)) {
		if request.Window.SecondsOf(outlines[day].reach(day)) > 0 {
			days = append(days, day)
		}
	}
	chosen, cuts := asSet(request.Chosen), cutsOf(request.Window)
	totals := reading[*dayTotals]{
		name: "totals", days: days, permission: s.config.historyPermission(), decode: decodeTotals,
		variant: func(day int64) string {
			elsewhen := func(cut int64) bool { return !outlines[day].reach(day).Contains(cut) }
			return fmt.Sprintf("%s %q %d", sharedVariant, chosen, slices.DeleteFunc(slices.Clone(cuts), elsewhen))
		},
		parameters: func([]int64) []bq.QueryParameter {
			return append(shared,
				bq.QueryParameter{Name: "chosen", Value: chosen},
				bq.QueryParameter{Name: "cuts", Value: append([]int64{0}, cuts...)})
		},
		share:     func(day int64) float64 { return float64(outlines[day].jobs) / jobsPerQuery },
		unsettled: func(_ int64, day *dayTotals) bool { return day.mayChange(s.config.Now.Unix()) },
	}
	return totals.read(ctx, s, s.totals)
}

// chunkParameters returns the parameters of sql/chunks.sql other than the cuts,
// and what among them changes a day's content.
func (s *source) chunkParameters(ctx context.Context) ([]bq.QueryParameter, string, error) {
	today, err := s.readListing(ctx)
	if err != nil {
		return nil, "", err
	}
	external := today.externalReservations()
	parameters := []bq.QueryParameter{{Name: "project", Value: s.config.Project}, {Name: "external_reservations", Value: external}}
	return parameters, fmt.Sprintf("%q", external), nil
}

// cutsOf returns the window's edges that are not midnights. BigQuery splits its
// sums at midnights and at these, so each sum is wholly in the window or out of it.
func cutsOf(w history.Window) (cuts []int64) {
	for _, piece := range w.Pieces {
		cuts = append(cuts, piece.Start, piece.End)
	}
	return slices.DeleteFunc(cuts, func(cut int64) bool { return cut%history.Day == 0 })
}

func asSet(names []string) []string {
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(names)))...)
}
