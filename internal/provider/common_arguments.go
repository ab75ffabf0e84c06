package provider

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

var cadences = []estimate.Cadence{estimate.Daily, estimate.Weekly, estimate.Monthly}

// commonModel is the arguments of every data source.
type commonModel struct {
	Reservation    string           `tfsdk:"reservation"`
	Projects       []string         `tfsdk:"projects"`
	Days           int64            `tfsdk:"days"`
	EndTime        string           `tfsdk:"end_time"`
	UpdateEvery    estimate.Cadence `tfsdk:"update_every"`
	Exclude        []periodModel    `tfsdk:"exclude"`
	AcceptFindings []finding.Code   `tfsdk:"accept_findings"`
	presentation
}

type periodModel struct {
	StartTime string `tfsdk:"start_time"`
	EndTime   string `tfsdk:"end_time"`
}

func commonArguments() attributes {
	const timeForms = " Give a time in RFC 3339, or a date for midnight UTC at its start."
	return merged(presentationArguments(), attributes{
		"days": optionalNumber(fmt.Sprintf("How many days of history to use, from 1 to %d. These days are called the "+
			"window. The default is %d.", history.RetentionDays, estimate.DefaultDays),
			wholeBetween(1, history.RetentionDays)),
		"end_time": optionalText("The end of the window. Set it to make every plan look at the same days."+timeForms+
			" By default a live window ends as `update_every` says, and a window over files ends where their jobs "+
			"end.", dateOrTime),
		"update_every": optionalText("How often a live window moves forward, and so how often the result can change: "+
			alternatives(cadences, "`")+". The window ends at the last such UTC boundary for which BigQuery's data is "+
			"complete. Weeks start on Monday. The default is `day`.", oneOf(cadences)),
		"exclude": optionalShape(listOf{object{
			"start_time": requiredKey(dateOrTime, "The first second to leave out."+timeForms),
			"end_time":   requiredKey(dateOrTime, "The first second that counts again."+timeForms),
		}}, "Periods to leave out of the window, such as a backfill that will not happen again. By default nothing is "+
			"left out."),
		"accept_findings": optionalList(types.StringType, "The codes of findings that you have checked and found "+
			"harmless. They are still listed in `findings`, but they are not printed as warnings, and they no longer prevent "+
			"a resize. By default none is accepted.",
			eachText(findingCode)),
	})
}

var findingCode = textRule{
	func(code string) bool {
		return slices.ContainsFunc(finding.Catalogue(), func(kind finding.Kind) bool { return string(kind.Code) == code })
	},
	`a finding's code, such as "rarely_full". The findings guide lists them`,
}

func (m commonModel) scope(admin adminProject, problems *diag.Diagnostics) estimate.Scope {
	scope := estimate.Scope{
		Reservation:    admin.reservation(m.Reservation, path.Root("reservation"), problems),
		Projects:       slices.Compact(slices.Sorted(slices.Values(bareProjects(m.Projects)))),
		Days:           cmp.Or(m.Days, estimate.DefaultDays),
		EndTime:        unixSeconds(m.EndTime),
		UpdateEvery:    cmp.Or(canonical(m.UpdateEvery, cadences), estimate.Daily),
		AcceptFindings: m.AcceptFindings,
	}
	for i, given := range m.Exclude {
		period := history.Period{Start: unixSeconds(given.StartTime), End: unixSeconds(given.EndTime)}
		if period.End <= period.Start {
			problems.Append(invalid(path.Root("exclude").AtListIndex(i).AtName("end_time"),
				"is not after start_time. The end is exclusive: to leave out one day, set it to the next day's date."))
		}
		scope.Exclude = append(scope.Exclude, period)
	}
	return scope
}

// firstYear is when BigQuery began. An earlier year is a typing mistake.
const firstYear = 2010

// unixSeconds reads a time, or a date's first second in UTC. It returns zero for anything else.
func unixSeconds(text string) int64 {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, text); err == nil && parsed.Year() >= firstYear {
			return parsed.Unix()
		}
	}
	return 0
}

// dateOrTime stands in for timetypes.RFC3339, which refuses a date.
var dateOrTime = textRule{
	func(text string) bool { return unixSeconds(text) != 0 },
	wanted(fmt.Sprintf(`a date such as "2026-11-09", or a time with its zone such as "2026-11-09T06:00:00Z", `+
		"in %d or later", firstYear)),
}

// inSlots ends the first sentence of a description of slots.
var inSlots = ", in slots, as " + aMultipleOfStep + "."

func growthArgument() schema.Attribute {
	return optionalNumber(fmt.Sprintf("How much you expect the load to grow, in percent, from %d to %d. The jobs are "+
		"replayed with that much more work. The default is 0.",
		estimate.MinGrowthPercent, estimate.MaxGrowthPercent),
		between(estimate.MinGrowthPercent, estimate.MaxGrowthPercent))
}
