package report

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// CSV returns a utilization's chargeback. Other documents have none.
func (d Document) CSV() (string, error) {
	var text strings.Builder
	err := csv.NewWriter(&text).WriteAll(d.records)
	return text.String(), err
}

// formulaStart finds where a spreadsheet could begin a formula. In many countries it splits rows at semicolons.
var formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@＝＋－＠])`)

// textCell keeps a name from being taken for a formula.
func textCell(text string) string { return formulaStart.ReplaceAllString(Clean(text), "$1'$2") }

// chargeback has a row for each group, or else for each project. What is not known is empty.
func chargeback(r *result.Utilization) [][]string {
	name := cmp.Or(string(r.GroupBy.Kind), "project")
	compared, byQuery := r.PreviousMonthlyCost != nil, r.GroupBy.Kind == history.ByQuery
	if r.GroupBy.Kind == history.ByLabel {
		name += ":" + r.GroupBy.Label
	}
	cents := func(monthly *float64, months float64) string {
		return described(monthly, func(amount float64) string { return strconv.FormatFloat(amount*months, 'f', 2, 64) }, "%s")
	}
	header := []string{
		textCell(name), "cost", "monthly_cost", "currency", "slot_hours", "job_count", "window_start", "window_end",
	}
	if compared {
		header = append(header, "previous_monthly_cost")
	}
	if byQuery {
		header = append(header, "example_job_id")
	}
	records, shares := [][]string{header}, finestShares(r)
	for _, key := range costliestFirst(shares) {
		s := shares[key]
		record := []string{
			textCell(key), cents(s.MonthlyCost, monthsIn(&r.Common)), cents(s.MonthlyCost, 1), textCell(r.Currency),
			strconv.FormatFloat(s.SlotHours, 'f', -1, 64), strconv.FormatInt(s.JobCount, 10), r.WindowStart, r.WindowEnd,
		}
		if compared {
			record = append(record, cents(s.PreviousMonthlyCost, 1))
		}
		if byQuery {
			record = append(record, described(r.ByGroup[key].ExampleJobID, textCell, "%s"))
		}
		records = append(records, record)
	}
	return records
}
