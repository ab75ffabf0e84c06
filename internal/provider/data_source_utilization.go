package provider

import (
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

type utilizationDataSource = dataSource[utilizationModel, estimate.UtilizationQuery, result.Utilization]

func newUtilization() datasource.DataSource {
	return &utilizationDataSource{
		kind: "utilization",
		description: "Shows how many slots a reservation, an edition, on-demand work or the whole location used, what " +
			"that cost, who and what the cost was for, and why it changed. Usage is measured for every second, as the " +
			"total of all running jobs, and a second without jobs counts as zero.",
		attributes: func() attributes { return merged(utilizationArguments(), utilizationResults()) },
		validators: []datasource.ConfigValidator{oneScope{orNone: true}},
		answer:     (*estimate.Estimator).Utilization,
		describe: func(r *result.Utilization) description {
			return description{common: r.Common, document: report.Utilization(r)}
		},
	}
}

// utilizationModel is the arguments of slotestimate_utilization.
type utilizationModel struct {
	scopeModel
	GroupBy             string `tfsdk:"group_by"`
	CompareWithPrevious bool   `tfsdk:"compare_with_previous"`
}

var groupByForm = regexp.MustCompile(`^(?i:query|user|job_type|label:[^\s\pC]+)$`)

func utilizationArguments() attributes {
	return merged(scopeArgumentsWith(atMostOneScope), attributes{
		"group_by": optionalText("What to share the cost out by, in `by_group`: `query` for the hash of a query without "+
			"its literals, `label:KEY` for the values of a job label, `user` or `job_type`. With `user`, email addresses "+
			"are written to the state and to the reports. By default there are no groups.",
			matches(groupByForm, `"query", "user", "job_type", or "label:" and a label's key, such as "label:team"`)),
		"compare_with_previous": optionalFlag("Set this to `true` to also read the window before, which is as long. " +
			"Costs then get a `previous_monthly_cost`, and the summary leads with the change and its largest causes. The " +
			"default is `false`."),
		"report_format": reportFormatArgument("With `csv` it has a row for each group, or else for each project, for "+
			"chargeback. ", reportFormats...),
	})
}

func (m utilizationModel) query(admin adminProject, problems *diag.Diagnostics) estimate.UtilizationQuery {
	kind, label, _ := strings.Cut(m.GroupBy, ":")
	return estimate.UtilizationQuery{
		Scope:               m.scopeModel.query(admin, problems),
		GroupBy:             history.GroupBy{Kind: history.GroupKind(strings.ToLower(kind)), Label: label},
		CompareWithPrevious: m.CompareWithPrevious,
		Charted:             canonical(m.ReportFormat, reportFormats) == html,
	}
}
