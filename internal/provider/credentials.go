package provider

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery"
)

// environment holds the Google provider's variables for each argument, strongest first.
var environment = map[string][]string{
	"credentials":                          {"GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"},
	"access_token":                         {"GOOGLE_OAUTH_ACCESS_TOKEN"},
	"impersonate_service_account":          {"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"},
	"billing_project":                      {"GOOGLE_BILLING_PROJECT"},
	"user_project_override":                {"USER_PROJECT_OVERRIDE"},
	"request_reason":                       {"CLOUDSDK_CORE_REQUEST_REASON"},
	"big_query_custom_endpoint":            {"GOOGLE_BIG_QUERY_CUSTOM_ENDPOINT"},
	"bigquery_reservation_custom_endpoint": {"GOOGLE_BIGQUERY_RESERVATION_CUSTOM_ENDPOINT"},
	"iam_credentials_custom_endpoint":      {"GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"},
}

func fromEnvironment(name string) (value string) {
	for _, variable := range environment[name] {
		value = cmp.Or(value, os.Getenv(variable))
	}
	return value
}

// variablesOf names an argument's variables, for its description.
func variablesOf(name string) string {
	return "`" + strings.Join(environment[name], "`, then `") + "`"
}

func textOrEnvironment(config argument, name string) string {
	return valueOr(config.field(name).text(), fromEnvironment(name))
}

func readAuth(config argument, project string) bigquery.Auth {
	credentials, token := config.field("credentials"), config.field("access_token")
	if credentials.given() && token.given() {
		token.reject("and credentials are both set. Remove one of the two.")
	}
	auth := bigquery.Auth{
		Credentials:               valueOr(credentials.text(), ""),
		AccessToken:               valueOr(token.text(), ""),
		ImpersonateServiceAccount: textOrEnvironment(config, "impersonate_service_account"),
		Delegates:                 listOf(config.field("impersonate_service_account_delegates"), argument.text),
		UniverseDomain:            textOrEnvironment(config, "universe_domain"),
		Scopes:                    listOf(config.field("scopes"), argument.text),
		RequestReason:             textOrEnvironment(config, "request_reason"),
	}
	// An identity in the configuration beats either kind in the environment.
	if credentials.absent() && token.absent() {
		auth.Credentials, auth.AccessToken = fromEnvironment("credentials"), fromEnvironment("access_token")
	}
	if billingProject := textOrEnvironment(config, "billing_project"); overridesUserProject(config) {
		auth.QuotaProject = cmp.Or(billingProject, project)
	}
	return auth
}

func overridesUserProject(config argument) bool {
	const name = "user_project_override"
	override, variable := config.field(name), fromEnvironment(name)
	if !override.absent() || variable == "" {
		return override.isTrue()
	}
	isTrue, err := strconv.ParseBool(variable)
	if err != nil {
		override.reject(`is taken from %s, which is %q. Set that variable to "true" or "false".`, environment[name][0], variable)
	}
	return isTrue
}
