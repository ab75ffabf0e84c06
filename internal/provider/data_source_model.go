package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/planfile"
)

func newModel() datasource.DataSource {
	return &dataSource[whatIfModel, estimate.ModelQuery, result.Model]{
		kind: "model",
		description: "Shows what a change would do to cost and speed. It replays your jobs under BigQuery's rules for " +
			"fair sharing, idle slots, queueing and autoscaling. Give it a `plan_file` to review a saved Terraform plan, " +
			"a `proposal` to try changes that have no plan yet, or a `reservation` to try that reservation at other sizes.",
		attributes: func() attributes { return merged(modelArguments(), modelResults()) },
		validators: []datasource.ConfigValidator{oneQuestion{}},
		answer:     (*estimate.Estimator).Model,
		describe: func(r *result.Model) description {
			return description{common: r.Common, document: report.Model(r), changed: len(r.Changes)+len(r.NotReviewed) > 0}
		},
	}
}

// whatIfModel is the arguments of slotestimate_model.
type whatIfModel struct {
	commonModel
	CandidateMaxSlots []int64          `tfsdk:"candidate_max_slots"`
	BaselineSlots     *int64           `tfsdk:"baseline_slots"`
	Proposal          *result.Proposal `tfsdk:"proposal"`
	PlanFile          string           `tfsdk:"plan_file"`
	GrowthPercent     float64          `tfsdk:"growth_percent"`
}

func modelArguments() attributes {
	return attributes{
		"reservation": optionalText(reservationDescription+exactlyOneQuestion, reservationNameOrID),
		"plan_file": optionalText("The path of a saved plan in JSON, from `terraform show -json PLAN`. Its changes to the "+
			"reservations, assignments and commitments of the provider's project and location are replayed like a "+
			"`proposal`, and those that cannot be are listed in `not_reviewed`. Nothing else in the plan reaches a result."+
			exactlyOneQuestion, notBlank),
		"proposal": proposalArgument(),
		"projects": optionalList(types.StringType, "A list of project ids. "+addedProjectsDescription+" By default "+
			"none is added.", eachText(projectID)),
		"candidate_max_slots": optionalList(types.Float64Type, fmt.Sprintf("With `reservation`, up to %d maximums to try, "+
			"each with the baseline included%s A maximum below the baseline lowers the baseline to match. The default is a "+
			"spread of sizes from 80%% of the window's lowest maximum to 150%% of today's, as in Google's "+
			"console.", estimate.MaxCandidates, inSlots),
			notEmpty("List at least one size, or leave it out for a spread over Google's range."),
			noNullElements, listvalidator.ValueFloat64sAre(slotsFrom(capacity.Step))),
		"baseline_slots": optionalNumber("With `reservation`, the baseline to use in every scenario"+inSlots+" The "+
			"default is today's baseline.", slotsFrom(0)),
		"growth_percent": growthArgument(),
	}
}

const exactlyOneQuestion = " Set exactly one of `plan_file`, `proposal` and `reservation`. There is no default."

// oneQuestion differs from the library's validators in that it knows a dynamic argument's typed null for a null.
type oneQuestion struct{ wanted }

func (oneQuestion) ValidateDataSource(
	_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	values := attributesOf(req.Config.Raw)
	given := func(names ...string) []string {
		return slices.DeleteFunc(names, func(name string) bool { return values[name].IsNull() || !values[name].IsKnown() })
	}
	switch questions := given("plan_file", "proposal", "reservation"); {
	case values["plan_file"].IsNull() && values["proposal"].IsNull() && values["reservation"].IsNull():
		resp.Diagnostics.AddError("Nothing to model", "Set exactly one of plan_file, proposal and reservation.")
	case len(questions) > 1:
		resp.Diagnostics.Append(invalid(path.Root(questions[0]), "is set beside %s. Keep exactly one of plan_file, "+
			"proposal and reservation.", strings.Join(questions[1:], " and ")))
	case len(questions) == 1 && questions[0] != "reservation":
		for _, name := range given("projects", "candidate_max_slots", "baseline_slots") {
			resp.Diagnostics.Append(invalid(path.Root(name), "goes with reservation, and not with %s. Remove it.", questions[0]))
		}
	}
}

func (m whatIfModel) query(admin adminProject, problems *diag.Diagnostics) estimate.ModelQuery {
	sizes := slices.Compact(slices.Sorted(slices.Values(m.CandidateMaxSlots)))
	if len(sizes) > estimate.MaxCandidates {
		problems.Append(invalid(path.Root("candidate_max_slots"),
			"lists %d sizes, and the limit is %d. Use wider steps.", len(sizes), estimate.MaxCandidates))
	}
	return estimate.ModelQuery{
		Scope:             m.scope(admin, problems),
		CandidateMaxSlots: sizes,
		BaselineSlots:     m.BaselineSlots,
		Proposal:          canonicalProposal(m.Proposal, admin, problems),
		Plan:              m.plan(problems),
		GrowthPercent:     m.GrowthPercent,
	}
}

func (m whatIfModel) plan(problems *diag.Diagnostics) *scenario.Change {
	if m.PlanFile == "" {
		return nil
	}
	change, err := planfile.Read(m.PlanFile)
	if err != nil {
		problems.AddAttributeError(path.Root("plan_file"), "Invalid plan_file", detail(err))
	}
	return &change
}
