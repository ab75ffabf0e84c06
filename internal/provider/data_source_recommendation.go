package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func newRecommendation() datasource.DataSource {
	return &dataSource[recommendationModel, estimate.RecommendationQuery, result.Recommendation]{
		kind: "recommendation",
		description: "Finds the cheapest reservation sizes that meet your targets or, if you set none, keep jobs about as " +
			"fast as they are. The sizes are ready to pass to `google_bigquery_reservation`. If the history is short, empty " +
			"or incomplete, today's settings are returned, and if it cannot be read, the plan fails. The sizes assume only " +
			"the commitments that you already own. Purchases are offered in `options`, and further savings in `opportunities`.",
		attributes: func() attributes { return merged(recommendationArguments(), recommendationResults()) },
		validators: []datasource.ConfigValidator{oneScope{}},
		answer:     (*estimate.Estimator).Recommendation,
		describe: func(r *result.Recommendation) description {
			return description{common: r.Common, document: report.Recommendation(r), changed: r.Changed}
		},
	}
}

type recommendationModel struct {
	scopeModel
	limitsModel
	Overrides         map[string]limitsModel        `tfsdk:"overrides"`
	ProjectTargets    map[string]projectTargetModel `tfsdk:"project_targets"`
	Levers            []estimate.Lever              `tfsdk:"levers"`
	MinSavingsPercent *float64                      `tfsdk:"min_savings_percent"`
	MinDays           *float64                      `tfsdk:"min_days"`
	SlotQuota         *int64                        `tfsdk:"slot_quota"`
	GrowthPercent     float64                       `tfsdk:"growth_percent"`
	TargetEdition     history.Edition               `tfsdk:"target_edition"`
}

func recommendationArguments() attributes {
	edition := editionArgument()
	edition.Computed = true
	edition.MarkdownDescription += " If you set one of the other two, this returns the edition that the estimate " +
		"assumed. Apply it together with the slots."
	return merged(scopeArguments(), limitArguments(), attributes{
		"edition": edition,
		"overrides": optionalShape(mapOf{reservationName, limitKeys(" The default is the top-level argument."), true},
			"With `edition`, the targets, bounds and fallback of single reservations, by name, in any letter case. Every "+
				"name that you give appears in `reservations`, even before the reservation exists. By default the top-level "+
				"arguments apply to each reservation."),
		"project_targets": optionalShape(mapOf{projectID, projectTargetKeys(), true},
			"Targets for single projects of the scope, by project id. By default each project and its pipelines may slow "+
				"down by twice as much as their reservation may. A project's own targets replace that limit."),
		"levers": optionalList(types.StringType, "What `best` and `opportunities` may change besides sizes. "+
			"`fluid_scaling` removes the 60-second minimum of autoscaling. `idle_sharing` lets reservations borrow idle "+
			"slots. `assignments` moves projects between reservations, and to or from on-demand billing. `routing` does "+
			"that for single repeated queries. `standard_edition` moves work to the Standard edition, which lacks some "+
			"features. The default is the first two with `reservation`, the first three with `on_demand`, and the first "+
			"four with `edition`. An empty list turns this search off, which makes the plan faster.",
			eachText(oneOf(estimate.Levers))),
		"min_savings_percent": optionalNumber(fmt.Sprintf("Settings that already meet the rules are changed only if that "+
			"saves at least this percentage of the cost. The default is "+
			"%d.", estimate.DefaultMinSavingsPercent), between(0, 100)),
		"min_days": optionalNumber(fmt.Sprintf("With fewer days of history than this, today's settings are kept. The "+
			"default is %d.", estimate.DefaultMinDays),
			between(0, history.RetentionDays)),
		"slot_quota": optionalNumber("Your quota of slots in this location. The maximums of all reservations, in every "+
			"edition, may not add up to more. By default there is no bound.",
			wholeBetween(capacity.Step, estimate.MaxSlots)),
		"growth_percent": growthArgument(),
		"target_edition": optionalText("The edition that on-demand work would move to, or that a reservation which does "+
			"not exist yet would have: "+alternatives(history.Editions, "`")+", in any letter case. The default is `"+
			string(history.Enterprise)+"`.", oneOf(history.Editions)),
	})
}

func (m recommendationModel) query(admin adminProject, problems *diag.Diagnostics) estimate.RecommendationQuery {
	scope := m.scopeModel.query(admin, problems)
	query := estimate.RecommendationQuery{
		Scope:             scope,
		Limits:            m.limits(estimate.Limits{}, path.Empty(), problems),
		Overrides:         map[string]estimate.Limits{},
		ProjectTargets:    map[string]estimate.ProjectTarget{},
		Levers:            m.levers(),
		MinSavingsPercent: valueOr(m.MinSavingsPercent, estimate.DefaultMinSavingsPercent),
		MinDays:           valueOr(m.MinDays, estimate.DefaultMinDays),
		SlotQuota:         m.SlotQuota,
		GrowthPercent:     m.GrowthPercent,
		TargetEdition:     cmp.Or(canonical(m.TargetEdition, history.Editions), scope.Edition, history.Enterprise),
		ForReport:         m.ReportFormat != "",
	}
	if scope.Edition != "" && query.TargetEdition != scope.Edition {
		problems.Append(invalid(path.Root("target_edition"), "does not go with edition, since a reservation's edition "+
			"cannot change. Remove it."))
	}

	overrides := path.Root("overrides")
	if len(m.Overrides) > 0 && scope.Edition == "" {
		problems.Append(invalid(overrides, "needs edition. To size one reservation, set its targets and bounds at the top "+
			"level."))
	}
	problems.Append(checkDistinctKeys(m.Overrides, strings.ToLower, overrides)...)
	for _, name := range slices.Sorted(maps.Keys(m.Overrides)) {
		query.Overrides[name] = m.Overrides[name].limits(query.Limits, overrides.AtMapKey(name), problems)
	}

	problems.Append(checkDistinctKeys(m.ProjectTargets, bareProject, path.Root("project_targets"))...)
	for project, target := range m.ProjectTargets {
		if target != (projectTargetModel{}) { // An empty entry leaves the project its default limit.
			query.ProjectTargets[bareProject(project)] = estimate.ProjectTarget(target)
		}
	}
	return query
}

// levers is nil only if the argument is null. It has each lever once, in one order however they were listed.
func (m recommendationModel) levers() []estimate.Lever {
	if m.Levers == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(estimate.Levers), func(lever estimate.Lever) bool {
		return canonical(lever, m.Levers) == ""
	})
}
