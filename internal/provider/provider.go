// Package provider is the Terraform layer: it checks arguments, asks the
// estimator, and turns the results into state and diagnostics.
package provider

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const typeName = "slotestimate"

type slotProvider struct {
	version string
	now     func() time.Time
}

// New returns the provider. It reads the clock once per plan.
func New(version string, now func() time.Time) provider.Provider {
	return &slotProvider{version, now}
}

func (p *slotProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (*slotProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = providerSchema()
}

func (p *slotProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		// This is not an error yet, since the data sources may all be waiting for apply.
		resp.DataSourceData = &providerData{unknown: unknownArguments(req.Config.Raw)}
		if req.ClientCapabilities.DeferralAllowed {
			resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		}
		return
	}
	block, problems := decodeArguments[providerModel](ctx, req.Config)
	settings := block.settings(&problems)
	resp.Diagnostics.Append(problems...)
	if problems.HasError() {
		return
	}
	settings.live.UserAgent = "terraform-provider-" + typeName + "/" + p.version
	data, err := newProviderData(settings, p.now())
	if err != nil {
		resp.Diagnostics.Append(configurationFailure(err))
		return
	}
	resp.DataSourceData = data
}

func (*slotProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{newUtilization, newModel, newRecommendation}
}

func (*slotProvider) Resources(context.Context) []func() resource.Resource { return nil }

func unknownArguments(config tftypes.Value) (names []string) {
	arguments := attributesOf(config)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !arguments[name].IsFullyKnown() {
			names = append(names, name)
		}
	}
	return names
}
