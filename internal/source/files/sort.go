package files

import (
	"context"
	"math/bits"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// sortJobs joins the parts in JobSet.Sort's order. Dealing the jobs into short
// stretches of time first is several times faster than one comparison sort.
func sortJobs(ctx context.Context, tables history.JobSet, parts [][]history.Job, span history.Period) ([]history.Job, error) {
	count := 0
	for _, part := range parts {
		count += len(part)
	}
	if count == 0 {
		return nil, nil
	}
	shift := bits.Len64(uint64(span.Seconds() * 1000 / int64(count)))
	stretches := int(span.Seconds()*1000>>shift) + 1
	stretchOf := func(job *history.Job) int { return min(int(max(0, job.CreatedMs-span.Start*1000)>>shift), stretches-1) }

	// Each core deals a share of the parts, into places of its own within each stretch.
	shares := slices.Collect(slices.Chunk(parts, (len(parts)+cores()-1)/cores()))
	places := make([][]int32, len(shares))
	err := inParallel(ctx, len(shares), func(_, share int) error {
		counts := make([]int32, stretches)
		for _, part := range shares[share] {
			for i := range part {
				counts[stretchOf(&part[i])]++
			}
		}
		places[share] = counts
		return nil
	})
	if err != nil {
		return nil, err
	}
	starts := make([]int32, stretches+1)
	for stretch := range stretches {
		next := starts[stretch]
		for _, counts := range places {
			counts[stretch], next = next, next+counts[stretch]
		}
		starts[stretch+1] = next
	}
	sorted := make([]history.Job, count)
	err = inParallel(ctx, len(shares), func(_, share int) error {
		for _, part := range shares[share] {
			for i := range part {
				place := &places[share][stretchOf(&part[i])]
				sorted[*place] = part[i]
				*place++
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	const stretchesPerTask = 4096
	return sorted, inParallel(ctx, stretches/stretchesPerTask+1, func(_, task int) error {
		set := tables
		for stretch := task * stretchesPerTask; stretch < min(stretches, (task+1)*stretchesPerTask); stretch++ {
			if set.Jobs = sorted[starts[stretch]:starts[stretch+1]]; len(set.Jobs) > 1 {
				set.Sort()
			}
		}
		return nil
	})
}

// sort puts the jobs in Set, if they are not there yet.
func (l *loaded) sort(ctx context.Context) (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.unsorted != nil {
		if l.Set.Jobs, err = sortJobs(ctx, l.Set, l.unsorted, l.Capacity.JobSpan); err == nil {
			l.unsorted = nil
		}
	}
	return err
}

// shares returns the jobs in parts, and in any order.
func (l *loaded) shares() [][]history.Job {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.unsorted != nil {
		return l.unsorted
	}
	return slices.Collect(slices.Chunk(l.Set.Jobs, len(l.Set.Jobs)/(8*cores())+1))
}
