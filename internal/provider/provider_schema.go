package provider

import (
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timetypes/timetypes"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery"
)

// providerModel is the provider block.
type providerModel struct {
	Project                  string               `tfsdk:"project"`
	Location                 string               `tfsdk:"location"`
	QueryProject             string               `tfsdk:"query_project"`
	HistoryProjects          []string             `tfsdk:"history_projects"`
	HistoryFiles             []string             `tfsdk:"history_files"`
	Sample                   bool                 `tfsdk:"sample"`
	Prices                   pricesModel          `tfsdk:"prices"`
	FluidScalingReservations []string             `tfsdk:"fluid_scaling_reservations"`
	CacheDir                 *string              `tfsdk:"cache_dir"`
	MaximumBytesBilled       int64                `tfsdk:"maximum_bytes_billed"`
	Timeout                  timetypes.GoDuration `tfsdk:"timeout"`

	credentialsModel
	BigQueryEndpoint       string `tfsdk:"big_query_custom_endpoint"`
	ReservationEndpoint    string `tfsdk:"bigquery_reservation_custom_endpoint"`
	StorageEndpoint        string `tfsdk:"bigquery_storage_custom_endpoint"`
	IAMCredentialsEndpoint string `tfsdk:"iam_credentials_custom_endpoint"`
}

// providerAttributes is part of the provider's schema.
type providerAttributes = map[string]schema.Attribute

// BigQuery bills every query at least history.MinimumBytesBilled, so a lower bound admits none.
const leastBytesBilled, mostBytesBilled = history.MinimumBytesBilled, 1 << 60

func providerSchema() schema.Schema {
	attributes := providerAttributes{
		"project": providerText("The id of the administration project, which holds your reservations. It is "+
			"required to read from BigQuery, and is never taken from the environment. With `history_files`, the default is "+
			"the one that the files name.", projectID),
		"location": providerText("The BigQuery location, such as `US` or `europe-west2`, in any letter case. It is "+
			"required to read from BigQuery. With `history_files`, the default is the one that the files name, and files "+
			"that name none are priced as `US`.", notBlank),
		"query_project": providerText("The id of the project in which the history queries run, and to which they are "+
			"billed. The default is `project`.", projectID),
		"history_projects": providerTexts(fmt.Sprintf("The ids of up to %d projects whose own job views to read. Use this "+
			"if you may not read the whole organization's jobs, which is the default.", bigquery.MaxHistoryProjects),
			notEmpty("List at least one project, or leave it out to read the organization's views."),
			eachText(projectID)),
		"history_files": providerTexts("Files, folders or glob patterns of exported job and reservation history. The "+
			"provider tells what each file holds from its columns. By default the history is read from BigQuery.",
			notEmpty("List at least one file, folder or glob, or leave it out to read BigQuery."), eachText(notBlank)),
		"sample": providerFlag("Set this to `true` to try the provider on a made-up organization, whose names all start " +
			"with `sample-`. The sample is never used unless you ask for it. The default is `false`."),
		"prices": pricesAttribute(),
		"fluid_scaling_reservations": providerTexts("The names of the reservations that use fluid scaling, which bills "+
			"autoscaled slots without the 60-second minimum. By default the provider asks BigQuery, if it reads from "+
			"BigQuery and your credentials allow it.",
			eachText(reservationNameOrID)),
		"cache_dir": providerText("The folder in which history and results are kept between plans. An empty string turns " +
			"the cache off. The default is `" + typeName + "` in your user's cache folder."),
		"maximum_bytes_billed": providerNumber(fmt.Sprintf("The most bytes that all history queries of one plan may be "+
			"billed for. The default is %d, which is 1 TiB.", int64(bigquery.DefaultMaximumBytesBilled)),
			wholeBetween(leastBytesBilled, mostBytesBilled)),
		"timeout": providerDuration(fmt.Sprintf("How long a data source may wait for its history, such as `90s` or `20m`. "+
			"With files or the sample, it also bounds the time to work out the result. The default is "+
			"`%.0fm`.", bigquery.DefaultTimeout.Minutes())),

		"big_query_custom_endpoint": providerText("The URL of the BigQuery API, ending in `/bigquery/v2/`. The "+
			"default is the environment variable "+variablesOf("big_query_custom_endpoint")+", or else Google's URL.", notBlank),
		"bigquery_reservation_custom_endpoint": providerText("The URL of the Reservation API, ending in `/v1/`. The "+
			"default is the environment variable "+variablesOf("bigquery_reservation_custom_endpoint")+", or else Google's "+
			"URL.", notBlank),
		"bigquery_storage_custom_endpoint": providerText("The URL of the Storage Read API. The default is Google's URL. "+
			"If you set a BigQuery endpoint but not this one, that API is not used.", notBlank),
		"iam_credentials_custom_endpoint": providerText("The URL of the IAM Credentials API, which is used to impersonate "+
			"a service account. The default is the environment variable "+variablesOf("iam_credentials_custom_endpoint")+", "+
			"or else Google's URL.", notBlank),
	}
	maps.Copy(attributes, credentialAttributes())
	return schema.Schema{
		MarkdownDescription: "Sizes BigQuery reservations and commitments from your job history, during `terraform plan`. " +
			"It changes nothing in Google Cloud. It reads the history from BigQuery (`project` and `location`), from " +
			"exported files (`history_files`) or from a built-in sample (`sample`). The queries that it runs in BigQuery are " +
			"billed like any others.",
		Attributes: attributes,
		Blocks:     credentialBlocks(),
	}
}

func providerText(description string, rules ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: rules}
}

func providerTexts(description string, rules ...validator.List) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: rules,
	}
}

func providerNumber(description string, rules ...validator.Float64) schema.Attribute {
	return schema.Float64Attribute{Optional: true, MarkdownDescription: description, Validators: rules}
}

func providerFlag(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func providerShape(s shape, description string) schema.Attribute {
	a := optionalShape(s, description)
	return schema.DynamicAttribute{Optional: true, MarkdownDescription: a.MarkdownDescription, Validators: a.Validators}
}

// providerDuration is a length of time, which readDuration reads.
func providerDuration(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, CustomType: timetypes.GoDurationType{}}
}

func readDuration(
	given timetypes.GoDuration, name string, otherwise time.Duration, problems *diag.Diagnostics,
) time.Duration {
	if given.IsNull() {
		return otherwise
	}
	duration, wrong := given.ValueGoDuration()
	if wrong.HasError() || duration <= 0 {
		problems.Append(invalid(path.Root(name),
			`is %q. Set it to a length of time above zero, such as "90s" or "10m".`, given.ValueString()))
	}
	return duration
}
