package provider

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery"
)

// liveSettings reads a provider block for the live service, with more arguments in JSON.
func liveSettings(t *testing.T, arguments string) settings {
	t.Helper()
	block := `{"project": "acme-admin", "location": "US"` + strings.TrimSuffix(", "+arguments, ", ") + `}`
	blockSchema := providerSchema()
	value, err := tfprotov6.RawState{JSON: []byte(block)}.Unmarshal(blockSchema.Type().TerraformType(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	model, problems := decodeArguments[providerModel](t.Context(), tfsdk.Config{Schema: blockSchema, Raw: value})
	s := model.settings(&problems)
	if problems.HasError() {
		t.Fatal(problems)
	}
	return s
}

func TestDefaultsBoundWhatAPlanSpends(t *testing.T) {
	s := liveSettings(t, "")
	if s.live.MaximumBytesBilled != 1<<40 || s.timeout != 10*time.Minute || !strings.HasSuffix(s.cacheDir, typeName) {
		t.Errorf("got %d bytes, %s and cache %q", s.live.MaximumBytesBilled, s.timeout, s.cacheDir)
	}
	if dir := liveSettings(t, `"cache_dir": ""`).cacheDir; dir != "" {
		t.Errorf("an empty cache_dir became %q", dir)
	}
}

func TestPricesReachTheirEditions(t *testing.T) {
	got := liveSettings(t, `"prices": {
		"type": ["object", {"currency": "string", "per_tib": "number", "standard": ["map", "number"],
			"enterprise": ["map", "number"], "enterprise_plus": ["map", "string"], "spend_commitment": ["map", "number"]}],
		"value": {"currency": "EUR", "per_tib": 1, "standard": {"pay_as_you_go": 3},
			"enterprise": {"pay_as_you_go": 4, "annual": 5, "three_year": 6}, "enterprise_plus": {"three_year": "0.07"},
			"spend_commitment": {"hourly_amount": 8, "discount_percent": 2}}}`).prices
	want := pricing.Contract{
		Currency: "EUR", PerTiB: 1, Standard: pricing.Rates{PayAsYouGo: 3},
		Enterprise: pricing.Rates{PayAsYouGo: 4, Annual: 5, ThreeYear: 6}, EnterprisePlus: pricing.Rates{ThreeYear: 0.07},
		Spend: pricing.SpendCommitment{HourlyAmount: 8, DiscountPercent: 2},
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCredentialsFollowTheGoogleProvider(t *testing.T) {
	for name, c := range map[string]struct {
		arguments, variables string
		want                 bigquery.Auth
	}{
		"the strongest variable wins": {
			variables: "GCLOUD_KEYFILE_JSON=weak GOOGLE_CLOUD_KEYFILE_JSON=strong", want: bigquery.Auth{Credentials: "strong"},
		},
		"a configured key beats a token in the environment": {
			`"credentials": "key"`, "GOOGLE_OAUTH_ACCESS_TOKEN=token", bigquery.Auth{Credentials: "key"},
		},
		"a configured token beats a key in the environment": {
			`"access_token": "token"`, "GOOGLE_CREDENTIALS=key", bigquery.Auth{AccessToken: "token"},
		},
		"billing_project needs the override": {arguments: `"billing_project": "quota"`},
		"the override comes from the environment": {
			variables: "GOOGLE_BILLING_PROJECT=quota USER_PROJECT_OVERRIDE=true", want: bigquery.Auth{QuotaProject: "quota"},
		},
		"a configured override beats its variable": {
			arguments: `"user_project_override": false`, variables: "USER_PROJECT_OVERRIDE=true",
		},
		"the override alone uses the project's quota": {
			arguments: `"user_project_override": true`, want: bigquery.Auth{QuotaProject: "acme-admin"},
		},
		"impersonation": {
			`"impersonate_service_account_delegates": ["b", "a"]`, "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=reader",
			bigquery.Auth{ImpersonateServiceAccount: "reader", Delegates: []string{"b", "a"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for assignment := range strings.FieldsSeq(c.variables) {
				variable, value, _ := strings.Cut(assignment, "=")
				t.Setenv(variable, value)
			}
			if got := liveSettings(t, c.arguments).live.Auth; !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}
