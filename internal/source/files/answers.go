package files

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Totals sums the jobs on every core.
func (l *loaded) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	totals, err := l.Recorded.Totals(ctx, request) // the bills
	if err != nil {
		return nil, err
	}
	selection, sums, adders := l.Set.Select(request), make([]*history.Totals, cores()), make([]*history.Adder, cores())
	for core := range sums {
		sums[core] = history.NewTotals()
		adders[core] = sums[core].Adder(selection)
	}
	err = inParallel(ctx, volumes, func(core, volume int) error {
		return l.eachJob(volume, func(job *history.Job, _ bool) { adders[core].Add(job) })
	})
	if err != nil {
		return nil, err
	}
	for _, sum := range sums {
		totals.Absorb(sum)
	}
	return totals, nil
}

func (l *loaded) Jobs(ctx context.Context, request history.Request, sampling history.Sampling) (*history.JobSet, error) {
	selection := l.Set.Select(request)
	return l.sorted(ctx, func(job *history.Job) bool { return selection.Has(job) && sampling.Weight(job) > 0 })
}
