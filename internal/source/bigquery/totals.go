package bigquery

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

func (s *source) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	s.details.want(request.Details)
	totals := history.NewTotals()
	days, err := inTurn(ctx, s, func() ([]*dayJobs, error) {
		if err := s.checkLocation(ctx, request); err != nil {
			return nil, err
		}
		planned, err := s.planScan(ctx, request)
		if err != nil {
			return nil, err
		}
		totals.Billed, err = s.readBill(ctx, request)
		if err != nil {
			return nil, err
		}
		totals.Folders, err = s.readFolders(ctx, planned)
		if err != nil {
			return nil, err
		}
		return s.readJobs(ctx, planned)
	})
	if err != nil {
		return nil, err
	}
	for i, day := range days {
		if err := interruption(ctx); err != nil {
			return nil, err
		}
		progress.Report(ctx, "adding up BigQuery's jobs, by days", int64(i), int64(len(days)))
		day.addTo(totals, request)
	}
	return totals, nil
}

func (d *dayJobs) addTo(totals *history.Totals, request history.Request) {
	adder := totals.Adder(d.names().Select(request))
	for i := range d.jobs {
		adder.Add(&d.jobs[i].Job)
	}
	for stream, sums := range d.sums {
		if request.Wants(stream) && sums.touches(request.Window) {
			sums.addTo(totals.Stream(stream, request.Window), request.Window)
		}
	}
}
