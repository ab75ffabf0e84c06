package estimate

import (
	"fmt"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func utilization(t *testing.T, h *sketch.History, scope Scope) *result.Utilization {
	t.Helper()
	return must(estimatorOf(h).Utilization(t.Context(), UtilizationQuery{Scope: scope}))
}

func TestUtilizationOfAReservation(t *testing.T) {
	u := utilization(t, week(sketch.Alone(100, 500)).Commit("c", 50, -history.Day).Run(hourly("etl", 480)), etl)
	expect(t, "average", u.AverageSlots, 48)
	expect(t, "P90, the last idle rank", u.P90Slots, 0)
	expect(t, "P95", u.P95Slots, 480)
	expect(t, "utilization", *u.UtilizationPercent, 9.6)
	expect(t, "saturated", *u.SaturatedPercent, 10)
	expect(t, "billed slot-hours", *u.BilledSlotHours, 168*(100+40))
	expect(t, "cost", *u.MonthlyCost, 50*annual+(50+40)*payAsYouGo)
	expect(t, "P50 duration", u.JobDurationSeconds.P50, 360)
	if u.JobCount != 168 || len(u.Hourly) != 168 || len(u.Daily) != 7 || len(u.PeakPeriods) != 10 ||
		u.Reservations["etl"].AutoscaleMaxSlots != 400 {
		t.Errorf("got %+v", u)
	}
	expectFinding(t, u.Findings, "autoscale_often_maxed")
}

func TestBorrowedSlotsAreFreeAndCountAboveTheMaximum(t *testing.T) {
	h := week(sketch.Sharing(100, 100)).Reserve("idle", sketch.Alone(400, 400)).
		Commit("c", 600, -history.Day).Run(flat("etl", 300))
	u := utilization(t, h, etl)
	expect(t, "utilization", *u.UtilizationPercent, 300)
	expect(t, "borrowed", *u.BorrowedSlotHours, 168*200)
	expect(t, "saturated", *u.SaturatedPercent, 0)
	expect(t, "its cost", *u.MonthlyCost, 100*annual)
	expectFinding(t, u.Findings, "always_borrowing")
	if has(u.Findings, "rarely_full") {
		t.Error("it is both too small and too large")
	}
	expect(t, "the edition's cost", *utilization(t, h, enterprise).MonthlyCost, 600*annual)
}

func TestIdleSlotsStayInTheirEdition(t *testing.T) {
	h := week(sketch.Sharing(0, 500)).Reserve("plus", sketch.Sharing(400, 400)).Run(flat("etl", 300))
	h.Inventory().Reservation("plus").Edition = history.EnterprisePlus
	expect(t, "cost", *utilization(t, h, etl).MonthlyCost, 300*payAsYouGo)
}

func TestSettingsAndCommitmentsCostWhileTheyLast(t *testing.T) {
	h := week(sketch.Alone(700, 700)).Change("etl", 2*history.Day, sketch.Alone(1400, 1400)).
		Commit("c", 700, 6*history.Day).Run(flat("etl", 10))
	u := utilization(t, h, etl)
	expect(t, "cost", *u.MonthlyCost, (700*2+1400*4+700)/7*payAsYouGo+100*annual)
	if *u.MaxSlots != 1400 || *u.Daily[1].MaxSlots != 700 || *u.Daily[5].CommittedSlots != 0 || *u.CommittedSlots != 700 {
		t.Errorf("got %+v", u.Capacity)
	}
}

func TestTheReportedBill(t *testing.T) {
	for name, c := range map[string]struct {
		slots        int64
		exact        bool
		usage, model float64 // slots billed
		mismatch     bool
	}{
		"zero is unknown":                           {0, false, 500, 500, false},
		"a higher one is believed":                  {550, false, 550, 550, false},
		"the old column never lowers a cost":        {460, false, 500, 500, false},
		"however much it undercounts":               {280, false, 500, 500, false},
		"the autoscaler's own levels do":            {460, true, 460, 460, false},
		"but far lower ones price no other size":    {250, true, 250, 500, true},
		"a far higher one is reported and followed": {700, true, 700, 700, true},
	} {
		t.Run(name, func(t *testing.T) {
			e := estimatorOf(week(sketch.Alone(0, 2000)).Run(flat("etl", 500)).Report("etl", func(int64) history.BilledMinute {
				return history.BilledMinute{SlotSeconds: c.slots * history.Minute, Exact: c.exact}
			}))
			u := must(e.Utilization(t.Context(), UtilizationQuery{Scope: etl}))
			m := must(e.Model(t.Context(), ModelQuery{Scope: etl}))
			expect(t, "the utilization's cost", *u.MonthlyCost, c.usage*payAsYouGo)
			expect(t, "the model's cost", *m.Current.MonthlyCost, c.model*payAsYouGo)
			if has(u.Findings, "bill_mismatch") != c.mismatch || has(m.Findings, "bill_mismatch") != c.mismatch {
				t.Errorf("got %v and %v", u.Findings, m.Findings)
			}
		})
	}
}

func TestAProjectHasItsShareOfThePeaksAndItsDurations(t *testing.T) {
	u := utilization(t, week(sketch.Alone(0, 1000)).
		Run(sketch.Jobs{In: "etl", Project: "spiky", Every: 300, Seconds: 6, Slots: 1000}).
		Run(sketch.Jobs{In: "etl", Project: "steady", At: 100, Every: 300, Seconds: 120, Slots: 50}), etl)
	expect(t, "its share of the peaks", u.ByProject["spiky"].PeakSharePercent, 100)
	expect(t, "the other's P95", *u.ByProject["steady"].P95Seconds, 120)
	if u.ByProject["spiky"].PipelineMinutes != nil {
		t.Errorf("a job every five minutes is taken for a pipeline: %+v", u.ByProject)
	}
}

func TestEachPeakPeriodNamesItsLargestProject(t *testing.T) {
	h := week(sketch.Alone(0, 1000))
	for day, slots := range []float64{900, 100, 900} {
		at := int64(3*day) * history.Day
		h.Run(sketch.Jobs{In: "etl", Project: "a", At: at, Seconds: 60, Slots: slots})
		h.Run(sketch.Jobs{In: "etl", Project: "b", At: at, Seconds: 60, Slots: 1000 - slots})
	}
	var got string
	for _, period := range utilization(t, h, etl).PeakPeriods {
		got += period.LargestProject
	}
	if got != "aba" {
		t.Errorf("got %q", got)
	}
}

func TestTheSmallestProjectsAreSummed(t *testing.T) {
	h := week(sketch.Alone(0, 1000))
	for i := range int64(result.MaxProjects + 3) {
		project := fmt.Sprint("p", i)
		h.Run(sketch.Jobs{In: "etl", Project: project, At: i * 600, Every: 6 * history.Day, Seconds: 300 - i, Slots: 50})
	}
	u := utilization(t, h, etl)
	var cost float64
	for _, project := range u.ByProject {
		cost += *project.MonthlyCost
	}
	expect(t, "the projects' costs", cost, *u.MonthlyCost)
	if len(u.ByProject) != result.MaxProjects+1 || u.ByProject[result.Others].JobCount != 3 {
		t.Errorf("%d projects, and %+v", len(u.ByProject), u.ByProject[result.Others])
	}
}

func TestADeletedReservationHasNoSlots(t *testing.T) {
	h := week(sketch.Alone(100, 500)).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Until: 3 * history.Day, Seconds: 60, Slots: 50})
	for _, at := range []int64{3 * history.Day, 3*history.Day - 600} {
		h.Inventory().Reservation("etl").Changes = h.Inventory().Reservation("etl").Changes[:1]
		u := utilization(t, h.Delete("etl", at), etl)
		if *u.MaxSlots != 0 || *u.BaselineSlots != 0 || len(u.Reservations) != 0 {
			t.Errorf("deleted at %d, it has %d slots", at, *u.MaxSlots)
		}
	}
}

func TestALittleTrainingGetsItsFinding(t *testing.T) {
	h := sketch.New(sketch.Week).
		Run(sketch.Jobs{Project: "a", Every: history.Hour, Seconds: 10, Slots: 100, Bytes: 1 << 40}).
		Run(sketch.Jobs{Project: "a", Seconds: 10, Slots: 100, Bytes: 1 << 38, TrainsModel: true})
	expectFinding(t, utilization(t, h, onDemand).Findings, "model_training")
}

func TestAReservationIsFoundInAnyLetterCase(t *testing.T) {
	h, scope := week(sketch.Alone(0, 500)).Run(hourly("etl", 100)), Scope{Reservation: "ETL", Days: 7}
	expect(t, "its jobs", float64(utilization(t, h, scope).JobCount), 168)
	got := recommend(t, h, asking(scope, Limits{}))
	expect(t, "its size, as it was asked for", float64(got.Reservations["ETL"].MaxSlots), 500)
}

func TestOnDemandUtilization(t *testing.T) {
	h := sketch.New(sketch.Week).
		Run(sketch.Jobs{Project: "a", Every: history.Hour, Seconds: 360, Slots: 100, Bytes: 1 << 40}).
		Run(sketch.Jobs{Project: "b", Every: history.Hour, Seconds: 36, Slots: 100, Bytes: 1 << 39})
	all, one := utilization(t, h, onDemand), utilization(t, h, Scope{OnDemand: true, Projects: []string{"b"}, Days: 7})
	expect(t, "cost", *all.MonthlyCost, 730*1.5*6.25)
	expect(t, "one project's cost", *one.MonthlyCost, 730*0.5*6.25)
	if all.MaxSlots != nil || all.SaturatedPercent != nil || all.TopProjects[0].Project != "a" ||
		len(all.Reservations) != 0 {
		t.Errorf("got %+v", all)
	}
}

func TestAnUnknownPriceIsNullUntilItIsGiven(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Run(flat("etl", 100))
	h.Inventory().Location = "me-west1"
	u := utilization(t, h, etl)
	expectFinding(t, u.Findings, "prices_unknown")
	if u.MonthlyCost != nil {
		t.Errorf("cost %v", *u.MonthlyCost)
	}
	if _, err := estimatorOf(h).Recommendation(t.Context(), asking(etl, Limits{})); err == nil {
		t.Error("a recommendation compared unknown costs")
	}
	contract := pricing.Contract{Currency: "ILS", Enterprise: pricing.Rates{PayAsYouGo: 0.25}}
	priced := New(Config{Source: h.Source(), Prices: contract})
	u = must(priced.Utilization(t.Context(), UtilizationQuery{Scope: etl}))
	expect(t, "cost", *u.MonthlyCost, 100*0.25*730)
}

func TestAnUnknownReservationNamesThoseThatExist(t *testing.T) {
	query := UtilizationQuery{Scope: Scope{Reservation: "elt", Days: 7}}
	_, err := estimatorOf(week(sketch.Alone(0, 500))).Utilization(t.Context(), query)
	expectArgumentError(t, err, "reservation", `"elt"`, `"etl"`)
}

func TestHourlyIsBoundedAndDailyIsNot(t *testing.T) {
	h := sketch.New(40*history.Day).Reserve("etl", sketch.Alone(0, 500)).Run(hourly("etl", 100))
	u := utilization(t, h, Scope{Reservation: "etl", Days: 40})
	if len(u.Hourly) != result.MaxHourly || len(u.Daily) != 40 ||
		u.Hourly[0].StartTime != history.Format(sketch.Start+9*history.Day) {
		t.Errorf("%d hours from %s, and %d days", len(u.Hourly), u.Hourly[0].StartTime, len(u.Daily))
	}
}
