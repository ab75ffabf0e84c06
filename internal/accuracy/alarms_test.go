package accuracy

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// alarmCodes are the findings that cast doubt on a history. Every history here is complete, so each is a false alarm.
var alarmCodes = [...]string{"jobs_missing", "usage_above_capacity", "replay_mismatch", "bill_mismatch"}

// falseAlarms counts the histories that have each of the codes. It is safe for concurrent use.
type falseAlarms struct {
	mutex     sync.Mutex
	histories int
	byCode    [len(alarmCodes)]int
}

func (a *falseAlarms) count(t *testing.T, kind string, findings []result.Finding) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.histories++
	for i, code := range alarmCodes {
		warns := func(f result.Finding) bool { return f.Code == code && f.Gravity != finding.Informs }
		if at := slices.IndexFunc(findings, warns); at >= 0 {
			a.byCode[i]++
			t.Logf("a false alarm in the %s history: %v", kind, findings[at])
		}
	}
}

func (a *falseAlarms) expectRare(t *testing.T) {
	for i, count := range a.byCode {
		if 100*count >= a.histories {
			t.Errorf("%s should be given to under 1%% of complete histories", alarmCodes[i])
		}
	}
}

func (a *falseAlarms) String() string {
	text := fmt.Sprintf("False alarms in %d complete histories", a.histories)
	for i, count := range a.byCode {
		text += fmt.Sprintf("\n  %s: %d", alarmCodes[i], count)
	}
	return text
}

// resizedAndExported runs an organization's first day again with etl resized at some second of it, and reads it from
// exported files. It returns the model of etl, whose findings are those that would hold or weaken advice.
func (g generator) resizedAndExported(t *testing.T, o *organization) *result.Model {
	spec, before := o.spec, *o.spec.Reservation(etl).Live
	after := before
	after.MaxSlots = inSteps(float64(before.MaxSlots) * g.between(0.5, 2))
	after.Baseline = history.FloorTo(g.Int64N(after.MaxSlots/2+1), 50)
	spec = spec.Resized(etl, after.Baseline, after.MaxSlots)
	spec.Period = firstDays(1)
	spec.Reservation(etl).Changes = []history.Change{
		{Settings: before}, {At: start + g.Int64N(spec.Period.Seconds()), Settings: after},
	}
	folder := t.TempDir()
	if err := (synthetic.Export{}).Write(folder, synthetic.Run(spec)); err != nil {
		t.Fatal(err)
	}
	config := estimate.Config{Source: files.New(files.Config{Paths: []string{folder}})}
	for _, r := range spec.Reservations {
		if r.Live.Fluid {
			config.FluidReservations = append(config.FluidReservations, r.Name)
		}
	}
	day := history.Period{Start: start, End: start + history.Day}
	exported := organization{estimator: estimate.New(config), window: day}
	return exported.model(t, after.MaxSlots)
}
