package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery"
)

func providerSchema() schema.Schema {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	texts := func(description string) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	flag := func(description string) schema.Attribute {
		return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
	}
	return schema.Schema{
		MarkdownDescription: "Sizes BigQuery reservations and commitments from job history, during `terraform plan`. " +
			"It only reads, from one of three sources: the live service (`project` and `location`), exports (`history_files`) " +
			"or a built-in sample (`sample`). Live, its queries are billed like any others.",
		Attributes: map[string]schema.Attribute{
			"project": text("Id of the administration project, which holds the reservations. Required to read the live service, " +
				"and never taken from the environment. Default with `history_files`: the only one that they hold."),
			"location": text("BigQuery location, such as `US` or `europe-west2`, in any letter case. Required to read the live service. " +
				"Default with `history_files`: the only one that they hold; files that name none are priced as `US`."),
			"query_project": text("Id of the project in which history queries run and are billed. Default: `project`."),
			"history_projects": texts(fmt.Sprintf("Ids of up to %d projects whose own job views are read. "+
				"Default: the organization's views.", bigquery.MaxHistoryProjects)),
			"history_files": texts("Files, folders or globs of exported `INFORMATION_SCHEMA` views, read instead of the live service. " +
				"Each file's view is recognised by its columns. Default: none."),
			"sample": flag("Read a built-in synthetic organization, whose names all start with `sample-`. " +
				"It is never a fallback for another source. Default: `false`."),
			"prices": pricesAttribute(),
			"fluid_scaling_reservations": texts("Names of reservations whose autoscaler has no 60-second minimum. " +
				"Default: those that the live service names, where the credentials may read that option."),
			"cache_dir": text("Folder for cached history and results; `\"\"` turns the cache off. " +
				"Default: `" + typeName + "` in the user's cache folder."),
			"maximum_bytes_billed": schema.NumberAttribute{
				Optional: true,
				MarkdownDescription: fmt.Sprintf("Most bytes that one plan's history queries may be billed for, together. "+
					"Default: %d (1 TiB).", int64(bigquery.DefaultMaximumBytesBilled)),
			},
			"timeout": text(fmt.Sprintf("Longest wait for history, as a duration such as `90s` or `20m`. Default: `%.0fm`.",
				bigquery.DefaultTimeout.Minutes())),

			"credentials": secret("Path or content of a credentials file in JSON. Conflicts with `access_token`. " +
				"Default: " + variablesOf("credentials") + ", then Application Default Credentials."),
			"access_token": secret("OAuth 2.0 access token, which is not renewed. " +
				"Default: " + variablesOf("access_token") + ", which beats the variables of `credentials`."),
			"impersonate_service_account": text("Email address of a service account to act as. " +
				"Default: " + variablesOf("impersonate_service_account") + "."),
			"impersonate_service_account_delegates": texts("Chain of service accounts through which to impersonate. Default: none."),
			"billing_project": text("Project whose API quota is used, if `user_project_override` is true. Queries are billed to " +
				"`query_project` regardless. Default: " + variablesOf("billing_project") + ", then `project`."),
			"user_project_override": flag("Use the API quota of `billing_project`. " +
				"Default: " + variablesOf("user_project_override") + ", then `false`."),
			"universe_domain": text("Domain of the Google Cloud universe, which must match the credentials'. Default: `googleapis.com`."),
			"scopes":          texts("OAuth 2.0 scopes to ask for. Default: `https://www.googleapis.com/auth/cloud-platform`."),
			"request_reason":  text("Reason sent with each request, for audit logs. Default: " + variablesOf("request_reason") + "."),

			"big_query_custom_endpoint": text("URL of the BigQuery API, ending in `/bigquery/v2/`. " +
				"Default: " + variablesOf("big_query_custom_endpoint") + ", then Google's."),
			"bigquery_reservation_custom_endpoint": text("URL of the Reservation API, ending in `/v1/`. " +
				"Default: " + variablesOf("bigquery_reservation_custom_endpoint") + ", then Google's."),
			"bigquery_storage_custom_endpoint": text("URL of the Storage Read API. " +
				"Default: Google's; with a custom BigQuery endpoint, that API is not used."),
			"iam_credentials_custom_endpoint": text("URL of the IAM Credentials API, used to impersonate. " +
				"Default: " + variablesOf("iam_credentials_custom_endpoint") + ", then Google's."),
		},
	}
}
