package bigquery

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

var firstDays = history.Request{
	Window:       history.NewWindow(history.Period{Start: 0, End: 2 * history.Hour}, history.Period{Start: 100, End: 200}),
	Reservations: []string{history.OnDemand, "etl"},
	Details:      allDetails,
}

func FuzzDecodeJobs(f *testing.F) {
	f.Add("load,etl,0,3600,5,1000,6,2000\nclass,etl,0,0,,0,0,0,12,1,2,0\nuse,etl,0,-1,alpha,0,0,0,0,3000,0,0")
	f.Add("count,,0,2,alpha,0,0,0,0,1,10,0\nclass,,0,0,,0,0,0,63,1,2,0\nduration,,0,0,,0,2500,0,0,1,0,0")
	f.Add("jobs,,0,0,etl,alpha,0,4,QUERY,2,9f,2,[],0,,9,0,1000,1100,4000,-1,0,0,1,3,2,0,500,1,2,700,0")
	f.Add("jobs,,0,0,etl,alpha,77,1,,0,,0,,3,a@b,0,5,1000,1100,0,5,0,0,1,2000,1,0,500,1\n" +
		"jobs,,0,1,etl,alpha,77,1,,0,,0,,3,a@b,0,5,1000,1100,0,5,0,0,1,2000,1,1999,9999999999,1")
	f.Fuzz(func(t *testing.T, content string) {
		day, err := decodeJobs(strings.Split(content, "\n"))
		if err != nil {
			return
		}
		totals := history.NewTotals()
		day.addTo(totals, firstDays)
		for stream, sums := range totals.Streams {
			for second := int64(100); second < 200; second++ {
				if sums.Load.At(second) != 0 {
					t.Fatalf("stream %v holds a second that the request leaves out", stream)
				}
			}
		}
		kept, _ := joinDays(t.Context(), []*dayJobs{day.updated(day)}, nil, firstDays, history.Sampling{})
		for i, job := range kept.Jobs {
			wanted := firstDays.Wants(history.Stream{Reservation: kept.Reservations[job.Reservation]})
			if !wanted || int(job.Project) >= len(kept.Projects) || i > 0 && job.CreatedMs < kept.Jobs[i-1].CreatedMs {
				t.Fatalf("job %d of %+v is out of place", i, kept)
			}
		}
	})
}

func FuzzDecodeSmallQueries(f *testing.F) {
	f.Add(`{"name":"etl","sighting":{"micros":60000000,"action":"CREATE","settings":{"baseline":50}}}` + "\n" +
		`{"name":"c","commitment":{"micros":5,"action":"UPDATE","slot_count":50}}`)
	f.Add(`{"option_name":"preflight_fluid_autoscaling_reservations","option_value":"[etl]"}`)
	f.Add(`5,{"new":"[etl]","old":""}`)
	f.Add("all,,7,100,200\nproject,etl,alpha,2,3000\nclass,etl,12,2,9,0")
	f.Add("etl,60,3000,1,0,0")
	f.Add("etl,alpha,3,a,b,0,86400,1,2,3,0,0,alpha:job")
	f.Fuzz(func(t *testing.T, content string) {
		lines := strings.Split(content, "\n")
		_, _ = decodeOutline(lines)
		_, _ = decodeOptions(lines)
		_, _ = decodeFluidChanges(lines)
		_, _ = decodeBill(lines)
		_, _ = decodeGroups(lines)
		_, _ = decodeSubmitters(lines)
		log, _ := decodeChanges(lines)
		for name, rows := range log.reservations {
			if r := ledger.Reservation(name, rows); len(r.Changes) == 0 {
				t.Fatalf("%v made no change", rows)
			}
		}
		for name, rows := range log.commitments {
			ledger.Commitment(name, rows)
		}
	})
}
