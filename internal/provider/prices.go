package provider

import (
	"cmp"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
)

type pricesModel struct {
	Currency        string               `tfsdk:"currency"`
	PerTiB          float64              `tfsdk:"per_tib"`
	Standard        standardRatesModel   `tfsdk:"standard"`
	Enterprise      ratesModel           `tfsdk:"enterprise"`
	EnterprisePlus  ratesModel           `tfsdk:"enterprise_plus"`
	SpendCommitment spendCommitmentModel `tfsdk:"spend_commitment"`
}

type standardRatesModel struct {
	PayAsYouGo float64 `tfsdk:"pay_as_you_go"`
}

type ratesModel struct {
	PayAsYouGo float64 `tfsdk:"pay_as_you_go"`
	Annual     float64 `tfsdk:"annual"`
	ThreeYear  float64 `tfsdk:"three_year"`
}

type spendCommitmentModel struct {
	HourlyAmount    float64 `tfsdk:"hourly_amount"`
	DiscountPercent float64 `tfsdk:"discount_percent"`
}

func pricesAttribute() schema.Attribute {
	const listPrice = " The default is the location's list price."
	payAsYouGo := optionalKey(positive, "The price of one slot-hour of autoscaling, or of baseline that no commitment "+
		"covers, before the discount of a `spend_commitment`."+listPrice)
	withCommitments := object{
		"pay_as_you_go": payAsYouGo,
		"annual": optionalKey(positive, "The price of one slot-hour under a one-year commitment. The default is 80% of "+
			"`pay_as_you_go`."),
		"three_year": optionalKey(positive, "The price of one slot-hour under a three-year commitment. The default is "+
			"60% of `pay_as_you_go`."),
	}
	edition := func(name string, rates object) key {
		return optionalKey(rates, "Your prices for the "+name+" edition. The default is the list prices.")
	}
	currencyCode := matches(regexp.MustCompile(`^[A-Za-z]{3}$`), `a three-letter code, such as "EUR"`)
	return providerShape(object{
		"currency": optionalKey(currencyCode, "The three-letter code of the currency that your prices are in. Nothing is "+
			"converted, so list prices are used only with the default, `"+pricing.ListCurrency+"`."),
		"per_tib":         optionalKey(positive, "The on-demand price of one TiB billed."+listPrice),
		"standard":        edition("Standard", object{"pay_as_you_go": payAsYouGo}),
		"enterprise":      edition("Enterprise", withCommitments),
		"enterprise_plus": edition("Enterprise Plus", withCommitments),
		"spend_commitment": optionalKey(object{
			"hourly_amount": requiredKey(positive, "The fee that you pay every hour, after the discount, in `currency`."),
			"discount_percent": requiredKey(between(0, 99), "The discount, in percent. Google's is 10 for one year and 20 "+
				"for three years."),
		}, "A spend-based commitment that you have. You pay its fee every hour, whether or not you use it. The fee buys "+
			"pay-as-you-go slots at a discount, and slots beyond it cost the full price."+noneByDefault),
	}, "The prices in your contract. The default is Google's list prices for the location. You must set them to get "+
		"costs in a currency other than USD, or in a location whose list prices the provider does not know.")
}

func (m pricesModel) contract() pricing.Contract {
	return pricing.Contract{
		Currency:       cmp.Or(m.Currency, pricing.ListCurrency),
		PerTiB:         m.PerTiB,
		Standard:       pricing.Rates{PayAsYouGo: m.Standard.PayAsYouGo},
		Enterprise:     pricing.Rates(m.Enterprise),
		EnterprisePlus: pricing.Rates(m.EnterprisePlus),
		Spend:          pricing.SpendCommitment(m.SpendCommitment),
	}
}
