package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	reservationDescription = "The name of a reservation, in any letter case. Its full id also works, if that is in " +
		"the provider's `project` and `location`. Do not take it from a resource that the result sizes, because that " +
		"would be a cycle."
	addedProjectsDescription = "With `reservation`, these projects' jobs are added to the reservation's own, wherever " +
		"they really ran, and the reservation need not exist yet."
	exactlyOneScope = " Set exactly one of `reservation`, `edition` and `on_demand`. There is no default."
	atMostOneScope  = " Set at most one of `reservation`, `edition` and `on_demand`. By default the result covers the " +
		"whole location."
)

// scopeModel is the arguments of a data source that takes a reservation, an edition or on-demand work.
type scopeModel struct {
	commonModel
	Edition  history.Edition `tfsdk:"edition"`
	OnDemand bool            `tfsdk:"on_demand"`
}

func scopeArguments() attributes { return scopeArgumentsWith(exactlyOneScope) }

func scopeArgumentsWith(rule string) attributes {
	return attributes{
		"reservation": optionalText(reservationDescription+rule, reservationNameOrID),
		"edition":     editionArgumentWith(rule),
		"on_demand":   optionalFlag("Set this to `true` to cover the queries that ran in no reservation." + rule),
		"projects": optionalList(types.StringType, "A list of project ids. With `on_demand`, only these projects are "+
			"covered, and by default every project in the history is. "+addedProjectsDescription,
			eachText(projectID)),
	}
}

func editionArgument() schema.StringAttribute { return editionArgumentWith(exactlyOneScope) }

func editionArgumentWith(rule string) schema.StringAttribute {
	return optionalText("Set this to cover every reservation and commitment of one edition: "+
		alternatives(history.Editions, "`")+", in any letter case."+rule, oneOf(history.Editions))
}

func (m scopeModel) query(admin adminProject, problems *diag.Diagnostics) estimate.Scope {
	scope := m.scope(admin, problems)
	scope.Edition, scope.OnDemand = canonical(m.Edition, history.Editions), m.OnDemand
	switch projects := path.Root("projects"); {
	case m.Edition != "" && len(m.Projects) > 0:
		problems.Append(invalid(projects, "does not go with edition, which covers whole reservations. Remove it, or use "+
			"reservation or on_demand."))
	case m.Reservation == "" && !m.OnDemand && len(m.Projects) > 0:
		problems.Append(invalid(projects, "needs reservation or on_demand. Remove it, and by_project has every project "+
			"of the location."))
	case m.OnDemand && m.Projects != nil && len(m.Projects) == 0:
		problems.Append(invalid(projects, "is empty. List at least one project, or leave it out to cover every visible "+
			"project."))
	}
	return scope
}

// oneScope differs from the library's ExactlyOneOf in that on_demand = false counts as not set.
type oneScope struct{ orNone bool }

func (oneScope) Description(context.Context) string {
	return `Set exactly one of reservation = "NAME", edition = "ENTERPRISE" (or another edition) and on_demand = true.`
}

func (s oneScope) MarkdownDescription(ctx context.Context) string { return s.Description(ctx) }

func (s oneScope) ValidateDataSource(
	ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	var given []string
	anyUnknown := false
	for _, name := range []string{"reservation", "edition", "on_demand"} {
		var value attr.Value
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(name), &value)...)
		switch {
		case value == nil || value.IsUnknown():
			anyUnknown = true
		case !value.IsNull() && !value.Equal(types.BoolValue(false)):
			given = append(given, name)
		}
	}
	switch {
	case len(given) > 1:
		resp.Diagnostics.Append(invalid(path.Root(given[0]),
			"is set beside %s. Keep exactly one of reservation, edition and on_demand.", strings.Join(given[1:], " and ")))
	case len(given) == 0 && !anyUnknown && !s.orNone:
		resp.Diagnostics.AddError("Missing scope", s.Description(ctx))
	}
}
