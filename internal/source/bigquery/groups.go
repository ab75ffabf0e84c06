package bigquery

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func (s *source) Groups(ctx context.Context, request history.GroupRequest) (*history.Groups, error) {
	return inTurn(ctx, s, func() (*history.Groups, error) {
		planned, err := s.planScan(ctx, request.Request)
		if err != nil {
			return nil, err
		}
		if len(planned.days) == 0 {
			return decodeGroups(nil)
		}
		read, err := s.groupsReader(planned, request).readOne(ctx, s, &s.groups)
		return read.content, err
	})
}

// groupsReader keeps the answer under the last of the days, since which values are listed depends on all of them.
func (s *source) groupsReader(c *scan, request history.GroupRequest) *dayReader[*history.Groups] {
	q := s.jobQuery("groups", c.days[len(c.days)-1:])
	q.terms.GroupBy = request.By.Kind
	var lastEnd int64
	for _, day := range c.days {
		lastEnd = max(lastEnd, c.outlines[day].lastEnd)
	}
	return &dayReader[*history.Groups]{
		query: q, decode: decodeGroups,
		variant: func(int64) string {
			return fmt.Sprintf("%d %d %v %q %q %q %q", c.days, lastEnd, request.Window, request.By,
				asSet(request.Reservations), asSet(request.Chosen), asSet(request.Keep))
		},
		isStale: func(_ int64, read dayRead[*history.Groups]) bool {
			return read.ReadAt < lastEnd+arrivalSeconds && !s.config.isRecent(read.ReadAt, c.until)
		},
		fetch: func(ctx context.Context, q query, missing []int64, deliver func(entry) error) error {
			if len(missing) == 0 {
				return nil
			}
			q.days = c.days
			rows, err := s.fetchGroups(ctx, q, request)
			if err != nil {
				return err
			}
			return deliver(entry{missing[0]: rows})
		},
	}
}

// fetchGroups takes one query unless that must be split. Each part then lists its own largest values, and a value
// that one part lists may be among the others in the next. So the largest of those are summed in a second pass.
func (s *source) fetchGroups(ctx context.Context, q query, request history.GroupRequest) (dayRows, error) {
	rows, wasSplit, err := s.sumGroups(ctx, q, request, true)
	if err != nil || !wasSplit {
		return rows, err
	}
	parts, err := decodeGroups(rows.Lines)
	if err != nil {
		return rows, unreadable(q.name, err)
	}
	byValue, hasOthers := map[string]history.ProjectTotals{}, false
	for key, sums := range parts.Sums {
		if hasOthers = hasOthers || key.Other; !key.Other {
			byValue[key.Value] = byValue[key.Value].Plus(sums)
		}
	}
	if !hasOthers && len(byValue) <= history.LargestGroups {
		return rows, nil
	}
	request.Keep = slices.Collect(maps.Keys(history.ListedGroups(byValue, request.Keep)))
	rows, _, err = s.sumGroups(ctx, q, request, false)
	return rows, err
}

func (s *source) sumGroups(
	ctx context.Context, q query, request history.GroupRequest, listsLargest bool,
) (rows dayRows, wasSplit bool, err error) {
	var edges []int64
	for _, piece := range request.Window.Pieces {
		edges = append(edges, piece.Start, piece.End)
	}
	var batches int
	q.parameters = func([]int64) []bq.QueryParameter {
		batches++
		return []bq.QueryParameter{
			{Name: "edges", Value: edges}, {Name: "window_start", Value: request.Window.Start},
			{Name: "reservations", Value: asSet(request.Reservations)}, {Name: "chosen", Value: asSet(request.Chosen)},
			{Name: "label", Value: request.By.Label}, {Name: "keep", Value: asSet(request.Keep)},
			{Name: "lists_largest", Value: listsLargest},
		}
	}
	err = s.fetch(ctx, q, q.days, func(days entry) error {
		for _, day := range days {
			rows = dayRows{append(rows.Lines, day.Lines...), day.Receipt}
		}
		return nil
	})
	return rows, batches > 1, err
}

func decodeGroups(lines []string) (*history.Groups, error) {
	groups := &history.Groups{
		Sums: map[history.GroupKey]history.ProjectTotals{}, Examples: map[string]string{}, Known: true,
	}
	for _, line := range lines {
		f := &fields{line: line}
		key := history.GroupKey{Reservation: f.text(), Project: f.text(), Value: f.sized(), Other: f.flag(), Day: f.amount()}
		groups.Sums[key] = groups.Sums[key].Plus(history.ProjectTotals{
			Jobs: f.amount(), SlotMs: f.amount(), OnDemandBytes: f.amount(), ModelBytes: f.amount(), UnpricedSlotMs: f.amount(),
		})
		if example := f.text(); example != "" {
			groups.Examples[key.Value] = min(example, cmp.Or(groups.Examples[key.Value], example))
		}
		if f.more() {
			f.fail("the row's end")
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	return groups, nil
}
