package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
)

type (
	showInPlan   string
	reportFormat string
)

const (
	showAlways  showInPlan = "always"
	showNever   showInPlan = "never"
	showChanges showInPlan = "changes"

	markdown reportFormat = "markdown"
	html     reportFormat = "html"
	csv      reportFormat = "csv"
)

var (
	showInPlanChoices = []showInPlan{showAlways, showNever, showChanges}
	reportFormats     = []reportFormat{markdown, html, csv}
)

// presentation is how the user wants to read a result.
type presentation struct {
	ShowInPlan   showInPlan   `tfsdk:"show_in_plan"`
	ReportFormat reportFormat `tfsdk:"report_format"`
}

// rendered is the attributes that put a result into words.
type rendered struct {
	Summary string  `tfsdk:"summary"`
	Report  *string `tfsdk:"report"`
}

func presentationArguments() attributes {
	return attributes{
		"show_in_plan": optionalText("When to print `summary` in the plan: "+alternatives(showInPlanChoices, "`")+". It "+
			"is printed as a warning, since a data source has no other way to show text. The default, `changes`, prints only "+
			"a recommendation or a proposal that differs from today's settings.", oneOf(showInPlanChoices)),
		"report_format": reportFormatArgument("", markdown, html),
	}
}

func reportFormatArgument(others string, formats ...reportFormat) schema.Attribute {
	return optionalText("The format of `report`: `markdown` for a comment on a pull request, or `html` for one "+
		"self-contained page with charts. "+others+"By default there is no report.", oneOf(formats))
}

func (p presentation) shows(changed bool) bool {
	show := cmp.Or(canonical(p.ShowInPlan, showInPlanChoices), showChanges)
	return show == showAlways || show == showChanges && changed
}

func (p presentation) render(document report.Document) (_ rendered, err error) {
	var text string
	switch canonical(p.ReportFormat, reportFormats) {
	case markdown:
		text = document.Markdown()
	case html:
		text, err = document.HTML()
	case csv:
		text, err = document.CSV()
	default:
		return rendered{Summary: document.Summary()}, nil
	}
	return rendered{Summary: document.Summary(), Report: &text}, err
}
