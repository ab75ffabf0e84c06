// Package provider is the Terraform layer: it checks arguments, asks the
// estimator, and turns the results into state and diagnostics.
package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

const typeName = "slotestimate"

var _ provider.ProviderWithValidateConfig = (*slotProvider)(nil)

type slotProvider struct {
	version string
	now     func() time.Time
}

func (p *slotProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (*slotProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = providerSchema()
}

func (*slotProvider) ValidateConfig(_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	readSettings(configuration(req.Config.Raw, &resp.Diagnostics))
}

func (p *slotProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config := configuration(req.Config.Raw, &resp.Diagnostics)
	if unknown := unknownArguments(config); len(unknown) > 0 {
		// Not an error yet: the data sources may all be waiting for apply.
		resp.DataSourceData = &session{unknown: unknown}
		if req.ClientCapabilities.DeferralAllowed {
			resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		}
		return
	}
	settings := readSettings(config)
	if resp.Diagnostics.HasError() {
		return
	}
	settings.live.UserAgent = "terraform-provider-" + typeName + "/" + p.version
	session, err := newSession(settings, p.now())
	if err != nil {
		resp.Diagnostics.Append(configurationFailure(err))
		return
	}
	resp.DataSourceData = session
}

func (*slotProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{newUtilization, newModel, newRecommendation}
}

func (*slotProvider) Resources(context.Context) []func() resource.Resource { return nil }

func unknownArguments(config argument) []string {
	var names []string
	for name, entry := range config.entries {
		if !entry.value.IsFullyKnown() {
			names = append(names, name)
		}
	}
	return names
}
