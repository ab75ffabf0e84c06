package provider

import (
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
)

var (
	showInPlanChoices = []showInPlan{showAlways, showNever, showChanges}
	reportFormats     = []reportFormat{markdown, html}
)

// presentation is how the user wants to read a result.
type presentation struct {
	show   showInPlan
	format reportFormat // empty for no report
}

// rendered is the attributes that put a result into words.
type rendered struct {
	Summary string  `tfsdk:"summary"`
	Report  *string `tfsdk:"report"`
}

func presentationArguments() attributes {
	return attributes{
		"show_in_plan": optionalText("When to print `summary` as a warning: " + alternatives(showInPlanChoices, "`") +
			". Default: `changes`, which prints only a recommendation that differs from the live settings."),
		"report_format": optionalText("Fills `report`: `markdown` for a pull request comment, or `html` for one self-contained page " +
			"with charts. Default: no report."),
	}
}

func readPresentation(config argument) presentation {
	return presentation{
		show:   valueOr(oneOf(config.field("show_in_plan"), showInPlanChoices), showChanges),
		format: valueOr(oneOf(config.field("report_format"), reportFormats), ""),
	}
}

func (p presentation) shows(changed bool) bool {
	return p.show == showAlways || p.show == showChanges && changed
}

func (p presentation) render(document report.Document) (rendered, error) {
	texts := rendered{Summary: document.Summary()}
	switch p.format {
	case markdown:
		texts.Report = new(document.Markdown())
	case html:
		page, err := document.HTML()
		if err != nil {
			return texts, err
		}
		texts.Report = &page
	}
	return texts, nil
}
