package bigquery

import (
	"embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Every query returns one STRING column: a day's number, a comma, and a part
// of that day's content.
//
//go:embed sql
var sqlFiles embed.FS

var sqlTemplates = template.Must(template.ParseFS(sqlFiles, "sql/*.sql"))

// statement is a query, named after its template.
type statement struct {
	name       string
	sql        string
	parameters []bq.QueryParameter
}

// newStatement returns the query that reads some ascending days. Parameters
// that its text does not mention are left out.
func newStatement(config *Config, name string, days []int64, parameters []bq.QueryParameter) (statement, error) {
	runs := runsOf(days)
	for i, run := range runs {
		parameters = append(parameters,
			bq.QueryParameter{Name: fmt.Sprint("from_", i), Value: time.Unix(run.Start, 0).UTC()},
			bq.QueryParameter{Name: fmt.Sprint("to_", i), Value: time.Unix(run.End, 0).UTC()})
	}
	var sql strings.Builder
	if err := sqlTemplates.ExecuteTemplate(&sql, name+".sql", sqlTerms{config, len(runs)}); err != nil {
		return statement{}, err
	}
	made := statement{name: name, sql: sql.String()}
	for _, parameter := range parameters {
		if strings.Contains(made.sql, "@"+parameter.Name) {
			made.parameters = append(made.parameters, parameter)
		}
	}
	return made, nil
}

func runsOf(days []int64) (runs []history.Period) {
	for _, day := range days {
		if last := len(runs) - 1; last >= 0 && runs[last].End == day*history.Day {
			runs[last].End += history.Day
		} else {
			runs = append(runs, periodOf(day))
		}
	}
	return runs
}

// sqlTerms is what the templates may say.
type sqlTerms struct {
	config *Config
	runs   int // of consecutive days
}

func (t sqlTerms) viewOf(project, view string) string {
	return fmt.Sprintf("`%s`.`region-%s`.INFORMATION_SCHEMA.%s", project, strings.ToLower(t.config.Location), view)
}

// View names one of the administration project's views.
func (t sqlTerms) View(view string) string { return t.viewOf(t.config.Project, view) }

// ByProject reports whether the jobs come from the views of history_projects.
func (t sqlTerms) ByProject() bool { return len(t.config.HistoryProjects) > 0 }

// JobViews names the organization's view, or that of each history project.
func (t sqlTerms) JobViews(view string) (names []string) {
	if !t.ByProject() {
		return []string{t.View(view + "_BY_ORGANIZATION")}
	}
	for _, project := range t.config.HistoryProjects {
		names = append(names, t.viewOf(project, view+"_BY_PROJECT"))
	}
	return names
}

// OnDays compares the bare partition column with constants, so that BigQuery prunes the scan.
func (t sqlTerms) OnDays(column string) string {
	between := func(from, to int) string {
		return fmt.Sprintf("%s >= @from_%d AND %[1]s < @to_%[3]d", column, from, to)
	}
	if t.runs == 1 {
		return between(0, 0)
	}
	var each []string
	for i := range t.runs {
		each = append(each, between(i, i))
	}
	return fmt.Sprintf("%s AND (%s)", between(0, t.runs-1), strings.Join(each, " OR "))
}

// WorkClassBounds is the array for which RANGE_BUCKET gives history.WorkClass.
func (sqlTerms) WorkClassBounds() string {
	var bounds []string
	for class := range len(history.WorkClasses{}) - 1 {
		bounds = append(bounds, fmt.Sprint(int64(1)<<class))
	}
	return "[" + strings.Join(bounds, ", ") + "]"
}

func (sqlTerms) OwnJobPrefix() string      { return history.OwnJobPrefix }
func (sqlTerms) Elsewhere() string         { return history.Elsewhere }
func (sqlTerms) Unknown() int64            { return history.Unknown }
func (sqlTerms) MiB() int64                { return history.MiB }
func (sqlTerms) MinimumBytesBilled() int64 { return history.MinimumBytesBilled }
func (sqlTerms) LotteryModulus() int64     { return history.LotteryModulus }
func (sqlTerms) LotteryMultiplier() int64  { return history.LotteryMultiplier }
func (sqlTerms) ChunkSeconds() int64       { return chunkSeconds }
func (sqlTerms) Forever() int64            { return forever }
func (sqlTerms) FluidOption() string       { return fluidOption }
func (sqlTerms) FairnessOption() string    { return fairnessOption }
