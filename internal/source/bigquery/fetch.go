package bigquery

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

const (
	// projectsPerQuery is how many projects' views one query joins at first. BigQuery refuses to plan many more.
	projectsPerQuery = 25
	// projectsPerFilter is how many projects one query picks from the organization's view. Each is a parameter.
	projectsPerFilter = 1000
)

// batchLimits is the most that one query takes on. Each refusal for size lowers one of the two.
type batchLimits struct {
	days, projects int
	fewestDays     int // that the query can do its work with
}

func (s *source) termsOf(q query, days []int64) sqlTerms {
	terms := q.terms
	terms.config, terms.days = &s.config, days
	return terms
}

// fetch reads some days in as many queries as it takes, and hands each day over once it is complete.
// That bounds memory, and a plan that runs out of time or bytes leaves the next one its finished days.
func (s *source) fetch(ctx context.Context, q query, days []int64, deliver func(entry) error) error {
	total, projects := len(days), q.terms.projects
	limits := batchLimits{days: len(days), projects: projectsPerQuery, fewestDays: 1}
	if !s.config.byProject() {
		limits.projects = projectsPerFilter
	}
	begun, projectsRead := entry{}, map[int64]int{}
	for len(days) > 0 {
		progress.Report(ctx, "running BigQuery's "+q.name+" query, by days", int64(total-len(days)), int64(total))
		batch, from := q.nextBatch(days, limits.days, projectsRead), projectsRead[days[0]]
		to := min(len(projects), from+limits.projects)
		lines, read, err := s.runBatch(ctx, q, batch, projects[from:to])
		if err != nil {
			if !s.lower(ctx, &limits, q.name, faultOf(err), len(batch), to-from) {
				return err
			}
			continue
		}
		if err := begun.add(batch, lines, read); err != nil {
			return unreadable(q.name, err)
		}
		complete := entry{}
		for _, day := range batch {
			projectsRead[day] = to
			if to == len(projects) {
				complete[day] = begun[day]
				delete(begun, day)
			}
		}
		if err := deliver(complete); err != nil {
			return err
		}
		days = days[len(complete):]
	}
	return nil
}

// nextBatch returns as many of the first days as one query should read. They lack the same projects.
func (q query) nextBatch(days []int64, limit int, projectsRead map[int64]int) []int64 {
	var filled float64
	for i, day := range days {
		if q.share != nil {
			filled += q.share(day)
		}
		if i > 0 && (i == limit || filled > 1 || projectsRead[day] != projectsRead[days[0]]) {
			return days[:i]
		}
	}
	return days
}

// lower halves a limit after a batch was refused, and reports whether a smaller batch may fare better.
//
// Joining many views exhausts the planner, so a lack of resources splits the projects first. The byte
// estimate of a project's view ignores the filter on that project and shrinks only with the days. The
// estimate of any other query is what it would be billed, so splitting it would only spend the budget.
func (s *source) lower(ctx context.Context, l *batchLimits, query string, f fault, days, projects int) bool {
	overestimated := f.is(overBudgetReason) && s.config.byProject() && projects > 0
	switch {
	case !overestimated && !f.tooLarge():
		return false
	case days > l.fewestDays && (overestimated || projects <= 1):
		l.days = (days + 1) / 2
	case projects > 1:
		l.projects = (projects + 1) / 2
	default:
		return false
	}
	s.config.Log(ctx, "Splitting a query that BigQuery refused", map[string]any{"query": query})
	return true
}

// runBatch runs one query, without the optional columns that the location turns out to lack.
func (s *source) runBatch(ctx context.Context, q query, days []int64, projects []string) ([]string, receipt, error) {
	var parameters []bq.QueryParameter
	if q.parameters != nil {
		parameters = q.parameters(days)
	}
	terms := s.termsOf(q, days)
	terms.projects = projects
	for {
		terms.missing = s.missingColumns[q.name]
		made, err := terms.statement(q.name, parameters)
		if err != nil {
			return nil, receipt{}, err
		}
		s.config.Log(ctx, "Querying BigQuery", map[string]any{"query": q.name, "days": len(days)})
		lines, err := s.service.query(ctx, made, q.permission)
		read, f := receipt{ReadAt: s.config.Now.Unix(), RanIn: s.service.ranIn, Details: terms.Details}, faultOf(err)
		switch column := f.unknownColumn(); {
		case slices.Contains(made.optional, column):
			s.missingColumns[q.name] = append(s.missingColumns[q.name], column)
		case q.mayRefuse && f.forbidsView():
			read.Refused = true
			return nil, read, nil
		default:
			return lines, read, err
		}
	}
}

// add sorts a result's rows into some days, which may get none.
func (e entry) add(days []int64, lines []string, read receipt) error {
	for _, day := range days {
		e[day] = dayRows{e[day].Lines, read}
	}
	for _, line := range lines {
		number, rest, _ := strings.Cut(line, ",")
		day, err := strconv.ParseInt(number, 10, 64)
		if _, asked := slices.BinarySearch(days, day); err != nil || !asked {
			return fmt.Errorf("a row is of day %.20q, which was not asked for", number)
		}
		e[day] = dayRows{append(e[day].Lines, rest), read}
	}
	return nil
}
