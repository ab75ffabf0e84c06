package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// model is a data source's decoded arguments.
type model[Query any] interface {
	// query applies the defaults, and checks the arguments that depend on each other.
	query(admin adminProject, problems *diag.Diagnostics) Query
	render(report.Document) (rendered, error)
	shows(changed bool) bool
}

// dataSource puts one kind of question to the estimator.
type dataSource[Model model[Query], Query, Result any] struct {
	kind        string // its name, after the provider's prefix
	description string
	attributes  func() attributes
	validators  []datasource.ConfigValidator
	answer      func(*estimate.Estimator, context.Context, Query) (*Result, error)
	describe    func(*Result) description

	provider *providerData
}

// description is what a plan can print of any result.
type description struct {
	common   result.Common
	document report.Document
	changed  bool // the result differs from the live settings
}

var (
	_ datasource.DataSourceWithConfigure        = (*utilizationDataSource)(nil)
	_ datasource.DataSourceWithConfigValidators = (*utilizationDataSource)(nil)
)

func (d *dataSource[_, _, _]) Metadata(
	_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = req.ProviderTypeName + "_" + d.kind
}

func (d *dataSource[_, _, _]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: d.description,
		Attributes:          merged(commonArguments(), commonResults(), d.attributes()),
	}
}

func (d *dataSource[_, _, _]) ConfigValidators(context.Context) []datasource.ConfigValidator {
	return d.validators
}

func (d *dataSource[_, _, _]) Configure(
	_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse,
) {
	d.provider, _ = req.ProviderData.(*providerData) // It is nil during validation.
}

func (d *dataSource[Model, _, Result]) Read(
	ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse,
) {
	if len(d.provider.unknown) > 0 {
		resp.Diagnostics.Append(unknownConfiguration(d.provider.unknown))
		return
	}
	arguments, problems := decodeArguments[Model](ctx, req.Config)
	query := arguments.query(d.provider.admin, &problems)
	resp.Diagnostics.Append(problems...)
	if problems.HasError() {
		return
	}

	ctx, cancel := d.provider.withTimeout(ctx)
	defer cancel()
	answer, err := await(ctx, func(ctx context.Context) (*Result, error) {
		return d.answer(d.provider.estimator, ctx, query)
	})
	if err != nil {
		resp.Diagnostics.Append(readFailure(d.kind, err))
		return
	}

	described := d.describe(answer)
	texts, renderErr := arguments.render(described.document)
	state, stateErr := newState(conformed(ctx, req.Config), answer, texts)
	if err := errors.Join(renderErr, stateErr); err != nil {
		resp.Diagnostics.Append(readFailure(d.kind, err))
		return
	}
	resp.State.Raw = state
	if arguments.shows(described.changed) {
		resp.Diagnostics.Append(warning(described.document.Title, report.Indent(texts.Summary)))
	}
	resp.Diagnostics.Append(findingWarnings(described.common.Findings)...)
}
