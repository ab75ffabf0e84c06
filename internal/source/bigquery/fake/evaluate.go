package fake

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	wire "google.golang.org/api/bigquery/v2"
	"google.golang.org/grpc/status"

	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
)

var viewName = regexp.MustCompile("(?:`([^`]+)`\\.)?`region-([^`]+)`\\.INFORMATION_SCHEMA\\.(\\w+?)(?:_BY_PROJECT)?\\b")

// Evaluate runs a query on ZetaSQL, as a job in the history's own location would.
func (s *Service) Evaluate(ctx context.Context, sql string) (z.Table, error) {
	return s.evaluate(ctx, sql, s.recorded.Capacity.Location, nil)
}

func (s *Service) evaluate(
	ctx context.Context, sql, location string, given []*wire.QueryParameter,
) (z.Table, error) {
	var parameters []z.Parameter
	for _, p := range given {
		parameter, err := parameterOf(p.ParameterType, p.ParameterValue)
		if err != nil {
			return z.Table{}, invalidQuery(fmt.Sprintf("Invalid value for parameter %s: %v", p.Name, err))
		}
		parameter.Name = p.Name
		parameters = append(parameters, parameter)
	}
	tables := map[string]z.Table{}
	for _, match := range viewName.FindAllStringSubmatch(sql, -1) {
		project, region, view := match[1], match[2], match[3]
		if columnsOf[view] == nil || !strings.EqualFold(region, location) {
			return z.Table{}, &Refusal{Status: 404, Reason: "notFound", Message: fmt.Sprintf(
				"Not found: Table %s:region-%s.INFORMATION_SCHEMA.%s was not found in location %s",
				project, region, view, location)}
		}
		columns := slices.DeleteFunc(slices.Clone(columnsOf[view]), func(column z.Column) bool {
			return slices.Contains(s.options.MissingColumns, column.Name)
		})
		tables[project+"/"+view] = tableOf(columns, s.rowsOf(project, region, view), sql)
	}
	result, err := s.engine.Query(ctx, viewName.ReplaceAllString(sql, "`$1/$3`"), tables, parameters)
	if err != nil {
		return result, invalidQuery(status.Convert(err).Message())
	}
	return result, nil
}

func (s *Service) rowsOf(project, region, view string) []row {
	s.guard.Lock()
	defer s.guard.Unlock()
	everywhere := s.options.JobsEverywhere && strings.HasPrefix(view, "JOBS")
	if !strings.EqualFold(region, s.inventory.Location) && !everywhere {
		return nil
	}
	project = cmp.Or(project, s.inventory.Project)
	ofJobs, byOrganization := strings.CutSuffix(view, "_BY_ORGANIZATION")
	if byOrganization {
		project = ""
	}
	switch own, effective := s.projectOptions(); {
	case ofJobs == "JOBS":
		return s.jobsRows(project)
	case ofJobs == "JOBS_TIMELINE":
		return s.timelineRows(project)
	case project != s.inventory.Project:
		return nil
	case view == "RESERVATIONS_TIMELINE":
		return s.reservationsTimelineRows()
	case view == "RESERVATION_CHANGES":
		return s.reservationChangesRows()
	case view == "CAPACITY_COMMITMENT_CHANGES":
		return s.commitmentChangesRows()
	case view == "ASSIGNMENTS":
		return s.assignmentsRows()
	case view == "PROJECT_OPTIONS_CHANGES":
		return s.optionChangesRows()
	case view == "PROJECT_OPTIONS":
		return optionRows(own)
	default:
		return optionRows(effective)
	}
}

// tableOf leaves out the columns that the query cannot be using, since each cell costs time.
func tableOf(documented []z.Column, rows []row, sql string) (table z.Table) {
	for _, column := range documented {
		if strings.Contains(sql, column.Name) {
			table.Columns = append(table.Columns, column)
		}
	}
	for _, r := range rows {
		cells := make([]z.Value, len(table.Columns))
		for i, column := range table.Columns {
			cells[i] = r[column.Name]
			if column.Type.Array != nil && cells[i].Array == nil {
				cells[i] = z.Array()
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
