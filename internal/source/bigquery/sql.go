package bigquery

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Every query returns one STRING column. Each row has a day's number, a comma, and some of that day's content.
//
//go:embed sql
var sqlFiles embed.FS

var sqlTemplates = template.Must(template.ParseFS(sqlFiles, "sql/*.sql"))

// statement is a query that is ready to run.
type statement struct {
	name       string // of its template
	sql        string
	parameters []bq.QueryParameter
	optional   []string // the columns in it that it can do without
}

// sqlTerms is what the templates may say.
type sqlTerms struct {
	config   *Config
	days     []int64  // ascending
	projects []string // whose jobs to read; nil for all of the organization's
	missing  []string // optional columns that the location lacks
	optional []string // optional columns that the template has used so far

	Filtered bool // see jobFilter
	Rereads  bool // only some unsettled jobs are read
	Details  history.Details
	GroupBy  history.GroupKind
}

var parameterName = regexp.MustCompile(`@\w+`)

// statement fills in a template. It leaves out the parameters that the text does not mention.
func (t sqlTerms) statement(name string, parameters []bq.QueryParameter) (statement, error) {
	var sql strings.Builder
	if err := sqlTemplates.ExecuteTemplate(&sql, name+".sql", &t); err != nil {
		return statement{}, err
	}
	made := statement{name: name, sql: sql.String(), optional: t.optional}
	mentioned := asSet(parameterName.FindAllString(made.sql, -1))
	for _, parameter := range slices.Concat(parameters, t.parameters()) {
		if slices.Contains(mentioned, "@"+parameter.Name) {
			made.parameters = append(made.parameters, parameter)
		}
	}
	return made, nil
}

func (t *sqlTerms) parameters() []bq.QueryParameter {
	parameters := []bq.QueryParameter{
		{Name: "project", Value: t.config.Project},
		{Name: "now", Value: history.FloorTo(t.config.Now.Unix(), history.Hour)},
		{Name: "last_day", Value: t.days[len(t.days)-1]},
	}
	add := func(name string, i int, second int64) {
		parameters = append(parameters, bq.QueryParameter{Name: fmt.Sprint(name, i), Value: time.Unix(second, 0).UTC()})
	}
	for i, period := range periodsOf(t.days) {
		add("from_", i, period.Start)
		add("to_", i, period.End)
		add("around_from_", i, period.Start-history.Day)
		add("around_to_", i, period.End+history.Day)
	}
	for i, project := range t.projects {
		parameters = append(parameters, bq.QueryParameter{Name: fmt.Sprint("project_", i), Value: project})
	}
	return parameters
}

// periodsOf joins consecutive days.
func periodsOf(days []int64) (periods []history.Period) {
	for _, day := range days {
		if last := len(periods) - 1; last >= 0 && periods[last].End == day*history.Day {
			periods[last].End += history.Day
		} else {
			periods = append(periods, periodOf(day))
		}
	}
	return periods
}

func (t *sqlTerms) viewOf(project, view string) string {
	return fmt.Sprintf("`%s`.`region-%s`.INFORMATION_SCHEMA.%s", project, strings.ToLower(t.config.Location), view)
}

// View names one of the administration project's views.
func (t *sqlTerms) View(view string) string { return t.viewOf(t.config.Project, view) }

// ByProject reports whether the jobs come from the views of history_projects.
func (t *sqlTerms) ByProject() bool { return t.config.byProject() }

// jobView is a view's name, with the words that join its rows to those of the view before it.
type jobView struct{ Union, Name string }

// JobViews names the organization's view, or that of each project.
func (t *sqlTerms) JobViews(view string) (views []jobView) {
	if !t.ByProject() {
		return []jobView{{Name: t.View(view + "_BY_ORGANIZATION")}}
	}
	union := ""
	for _, project := range t.projects {
		views = append(views, jobView{union, t.viewOf(project, view+"_BY_PROJECT")})
		union = "\n  UNION ALL"
	}
	return views
}

// InProjects narrows the organization's view by its clustering column, which spares the other projects' bytes.
func (t *sqlTerms) InProjects() string {
	if t.ByProject() || t.projects == nil {
		return ""
	}
	var names []string
	for i := range t.projects {
		names = append(names, fmt.Sprint("@project_", i))
	}
	return " AND project_id IN (" + strings.Join(names, ", ") + ")"
}

// OnDays compares the bare partition column with constants, so that BigQuery prunes the scan.
func (t *sqlTerms) OnDays(column string) string { return t.within(column, "") }

// AroundDays is OnDays with one more day on each side.
func (t *sqlTerms) AroundDays(column string) string { return t.within(column, "around_") }

func (t *sqlTerms) within(column, prefix string) string {
	between := func(from, to int) string {
		return fmt.Sprintf("%[1]s >= @%[2]sfrom_%[3]d AND %[1]s < @%[2]sto_%[4]d", column, prefix, from, to)
	}
	var each []string
	for i := range periodsOf(t.days) {
		each = append(each, between(i, i))
	}
	if len(each) == 1 {
		return each[0]
	}
	return fmt.Sprintf("%s AND (%s)", between(0, len(each)-1), strings.Join(each, " OR "))
}

// Has reports whether to use a column that some locations may lack.
func (t *sqlTerms) Has(column string) bool {
	if slices.Contains(t.missing, column) {
		return false
	}
	t.optional = append(t.optional, column)
	return true
}

// Optional names a column, or gives a NULL of its type where the location lacks it.
func (t *sqlTerms) Optional(column, sqlType string) string {
	if t.Has(column) {
		return column
	}
	return "CAST(NULL AS " + sqlType + ")"
}

// WorkClassBounds is the array for which RANGE_BUCKET gives history.WorkClass.
func (*sqlTerms) WorkClassBounds() string {
	var bounds []string
	for class := range len(history.WorkClasses{}) - 1 {
		bounds = append(bounds, fmt.Sprint(int64(1)<<class))
	}
	return "[" + strings.Join(bounds, ", ") + "]"
}

func (*sqlTerms) OwnJobPrefix() string      { return history.OwnJobPrefix }
func (*sqlTerms) RefreshMark() string       { return history.RefreshMark }
func (*sqlTerms) Elsewhere() string         { return history.Elsewhere }
func (*sqlTerms) ChosenJobs() string        { return chosenJobs }
func (*sqlTerms) NoneName() string          { return history.NoneName }
func (*sqlTerms) UnreservedID() string      { return history.UnreservedID }
func (*sqlTerms) FreePipelineName() string  { return history.FreePipelineName }
func (*sqlTerms) Unknown() int64            { return history.Unknown }
func (*sqlTerms) MiB() int64                { return history.MiB }
func (*sqlTerms) MinimumBytesBilled() int64 { return history.MinimumBytesBilled }
func (*sqlTerms) SettleSeconds() int64      { return history.SettleSeconds }
func (*sqlTerms) LotteryModulus() int64     { return history.LotteryModulus }
func (*sqlTerms) LotteryMultiplier() int64  { return history.LotteryMultiplier }
func (*sqlTerms) RunRule() history.RunRule  { return history.Runs }
func (*sqlTerms) AbandonedSeconds() int64   { return abandonedSeconds }
func (*sqlTerms) ArrivalSeconds() int64     { return arrivalSeconds }
func (*sqlTerms) ChunkSeconds() int64       { return chunkSeconds }
func (*sqlTerms) Flags() jobFlags           { return flags }
func (*sqlTerms) Forever() int64            { return forever }
func (*sqlTerms) FluidOption() string       { return fluidOption }
func (*sqlTerms) FairnessOption() string    { return fairnessOption }
func (*sqlTerms) NoOnDemandOption() string  { return noOnDemandOption }
func (*sqlTerms) LargestGroups() int64      { return history.LargestGroups }
func (*sqlTerms) RunnableColumn() string    { return "period_estimated_runnable_units" }
