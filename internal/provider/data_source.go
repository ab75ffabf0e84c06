package provider

import (
	"context"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// dataSource puts one kind of question to the estimator.
type dataSource[Query, Result any] struct {
	kind        string // its name, after the provider's prefix
	description string
	replays     bool
	attributes  func() attributes
	query       func(config argument, scope estimate.Scope) Query
	answer      func(*estimate.Estimator, context.Context, Query) (*Result, error)
	outline     func(*Result) outline

	session *session
}

// outline is what a plan shows of any result.
type outline struct {
	common   result.Common
	document report.Document
	changed  bool
}

var (
	_ datasource.DataSourceWithConfigure      = (*dataSource[estimate.Scope, result.Utilization])(nil)
	_ datasource.DataSourceWithValidateConfig = (*dataSource[estimate.Scope, result.Utilization])(nil)
)

func (d *dataSource[Query, Result]) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.kind
}

func (d *dataSource[Query, Result]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: d.description,
		Attributes:          merged(presentationArguments(), commonResults(), d.attributes()),
	}
}

func (d *dataSource[Query, Result]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session, _ = req.ProviderData.(*session) // nil during validation
}

func (d *dataSource[Query, Result]) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	d.readArguments(configuration(req.Config.Raw, &resp.Diagnostics), nil)
}

func (d *dataSource[Query, Result]) readArguments(config argument, home *place) (Query, presentation) {
	return d.query(config, readScope(config, home)), readPresentation(config)
}

func (d *dataSource[Query, Result]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	if len(d.session.unknown) > 0 {
		resp.Diagnostics.Append(d.session.unknownConfiguration())
		return
	}
	query, presentation := d.readArguments(configuration(req.Config.Raw, &resp.Diagnostics), &d.session.home)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := d.read(ctx, query, presentation, resp); err != nil {
		resp.Diagnostics.Append(d.session.readFailure(d.kind, err))
	}
}

// By default the heap may double, and a replay holds hundreds of megabytes that are quick to scan.
// This is set only before the first, because a source may pause the collector later.
var collectSooner = sync.OnceFunc(func() { debug.SetGCPercent(50) })

func (d *dataSource[Query, Result]) read(ctx context.Context, query Query, presentation presentation, resp *datasource.ReadResponse) error {
	ctx, cancel := d.session.bounded(ctx)
	defer cancel()
	if d.replays {
		collectSooner()
	}
	answer, err := d.answer(d.session.estimator, ctx, query)
	if err != nil {
		return err
	}
	outline := d.outline(answer)
	texts, err := presentation.render(outline.document)
	if err != nil {
		return err
	}
	state, err := newState(resp.State.Raw, answer, texts) // it starts as the configuration
	if err != nil {
		return err
	}
	if err := setState(ctx, state); err != nil {
		return err
	}
	if presentation.shows(outline.changed) {
		resp.Diagnostics.Append(d.session.warnings.summary(d.kind, outline.common.Subject, texts.Summary))
	}
	resp.Diagnostics.Append(d.session.warnings.findings(outline.common.Findings)...)
	return nil
}
