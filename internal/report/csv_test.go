package report

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func TestChargebackHasARowForEachProject(t *testing.T) {
	got, err := Utilization(plain.utilization()).CSV()
	want := `project,cost,monthly_cost,currency,slot_hours,job_count,window_start,window_end
etl-dbt,1703.01,7400.00,USD,16590,48000,2026-06-01T00:00:00Z,2026-06-08T00:00:00Z
(no project_id),8.00,34.77,USD,2.6,213,2026-06-01T00:00:00Z,2026-06-08T00:00:00Z
`
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestACellIsNeverAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "＝1": "'＝1",
		"\t=1": `\t=1`, "a\r\n=1": `a\r\n=1`, "a;=1": "a;'=1", `a",=1`: `a",=1`, "a-b": "a-b",
	} {
		r := plain.rise()
		r.ByGroup = map[string]result.Group{name: {ExampleJobID: &name}}
		text, _ := Utilization(r).CSV()
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || len(records) != 2 || records[1][0] != want || records[1][len(records[1])-1] != want {
			t.Errorf("%q gives %q, %v", name, records, err)
		}
	}
}

func TestALegendIsText(t *testing.T) {
	r := plain.rise()
	r.CostBands[0].Name = "</text><script>"
	if page := html(t, Utilization(r)); strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script") {
		t.Error("a group's name is markup in the chart")
	}
}
