package bigquery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

// submitterLabel is what a submitter is called on one day and in one project. See sql/parts.sql.
type submitterLabel struct {
	project    string
	day, label int64
}

// submitters gives the same number to all labels of one submitter.
type submitters map[submitterLabel]int64

// readSubmitters joins the labels of some days. Days are read and cached apart, and neither
// an address nor a hash of one may be kept with them, so only BigQuery can tell which belong together.
func (s *source) readSubmitters(ctx context.Context, days []int64) (submitters, error) {
	if len(days) == 0 {
		return nil, nil
	}
	labels := dayReader[submitters]{
		// The answer is about all of the days together, and is kept under the last.
		query:  s.jobQuery("submitters", days[len(days)-1:]),
		decode: decodeSubmitters, variant: func(int64) string { return fmt.Sprint(days) },
		fetch: func(ctx context.Context, q query, missing []int64, deliver func(entry) error) error {
			if len(missing) == 0 {
				return nil
			}
			// Only a query that sees two days can join their labels.
			j := labelJoin{source: s, query: q, limits: batchLimits{days: len(days), projects: projectsPerQuery, fewestDays: 2}}
			lines, err := j.join(ctx, days, nil, q.terms.projects)
			if err != nil {
				return err
			}
			return deliver(entry{missing[0]: {lines, j.receipt}})
		},
	}
	read, err := labels.readOne(ctx, s, &s.submitters)
	return read.content, err
}

// labelJoin runs the submitters query in as many parts as it takes.
type labelJoin struct {
	source  *source
	query   query
	limits  batchLimits
	receipt receipt // of the latest part
}

// join returns rows that join the labels of some days to each other or, if there are later days, to those.
func (j *labelJoin) join(ctx context.Context, days, later []int64, projects []string) ([]string, error) {
	switch {
	case len(projects) > j.limits.projects:
		first, rest := projects[:j.limits.projects], projects[j.limits.projects:]
		return both(first, rest, func(part []string) ([]string, error) { return j.join(ctx, days, later, part) })
	case len(days)+len(later) <= j.limits.days:
		return j.run(ctx, days, later, projects)
	case len(later) == 0:
		return j.joinHalves(ctx, days, projects)
	case len(days) > len(later):
		first, rest := halves(days)
		return both(first, rest, func(part []int64) ([]string, error) { return j.join(ctx, part, later, projects) })
	default:
		first, rest := halves(later)
		return both(first, rest, func(part []int64) ([]string, error) { return j.join(ctx, days, part, projects) })
	}
}

// joinHalves joins each half of some days, and then one half to the other. One label of each submitter is
// enough for that, so it reads again only the days on which a submitter first appears in its half.
func (j *labelJoin) joinHalves(ctx context.Context, days []int64, projects []string) ([]string, error) {
	var firstDays [][]int64
	first, rest := halves(days)
	within, err := both(first, rest, func(half []int64) ([]string, error) {
		lines, err := j.join(ctx, half, nil, projects)
		if err != nil {
			return nil, err
		}
		known, err := decodeSubmitters(lines)
		if err != nil {
			return nil, unreadable(j.query.name, err)
		}
		firstDays = append(firstDays, known.firstDays())
		return lines, nil
	})
	if err != nil || len(firstDays[0]) == 0 || len(firstDays[1]) == 0 {
		return within, err
	}
	across, err := j.join(ctx, firstDays[0], firstDays[1], projects)
	return append(within, across...), err
}

// run tries to join in one query, and starts again with lower limits if BigQuery refuses its size.
func (j *labelJoin) run(ctx context.Context, days, later []int64, projects []string) ([]string, error) {
	s, name, batch := j.source, j.query.name, slices.Concat(days, later)
	progress.Report(ctx, "running BigQuery's "+name+" query", 0, 0)
	lines, read, err := s.runBatch(ctx, j.query, batch, projects)
	if err != nil {
		if s.lower(ctx, &j.limits, name, faultOf(err), len(batch), len(projects)) {
			return j.join(ctx, days, later, projects)
		}
		if explained, ok := errors.AsType[*serviceError](err); ok && faultOf(err).tooLarge() && len(batch) > 1 {
			explained.cure = s.config.resourcesCure("two days")
		}
		return nil, err
	}
	rows, last := entry{}, batch[len(batch)-1:]
	if err := rows.add(last, lines, read); err != nil {
		return nil, unreadable(name, err)
	}
	j.receipt = read
	return rows[last[0]].Lines, nil
}

func halves(days []int64) (first, rest []int64) {
	middle := (len(days) + 1) / 2
	return days[:middle], days[middle:]
}

// both returns the rows of two parts.
func both[Part []int64 | []string](first, rest Part, read func(Part) ([]string, error)) ([]string, error) {
	lines, err := read(first)
	if err != nil {
		return nil, err
	}
	more, err := read(rest)
	return append(lines, more...), err
}

// firstDays returns the ascending days on which some submitter has its first label.
func (s submitters) firstDays() []int64 {
	firsts := map[int64]int64{}
	for label, number := range s {
		if day, found := firsts[number]; !found || label.day < day {
			firsts[number] = label.day
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(firsts)))
}

// decodeSubmitters takes rows that share a label for one submitter, since a split query gives it a row in each part.
func decodeSubmitters(lines []string) (submitters, error) {
	numbers, mergedInto := submitters{}, make([]int64, len(lines)+1)
	for i, line := range lines {
		f, number := &fields{line: line}, int64(i+1)
		project := strings.Clone(f.text())
		mergedInto[number] = number
		for f.more() {
			label := submitterLabel{project, f.amount(), f.amount()}
			// Every row on the way from the label's earlier one is pointed here, which keeps the ways short.
			for row := numbers[label]; row != 0 && row != number; {
				row, mergedInto[row] = mergedInto[row], number
			}
			numbers[label] = number
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	// A row points only to itself or to a later one, so one pass backwards finds where each ends.
	for row, next := range slices.Backward(mergedInto) {
		mergedInto[row] = mergedInto[next]
	}
	for label, row := range numbers {
		numbers[label] = mergedInto[row]
	}
	return numbers, nil
}
