package bigquery

import (
	"reflect"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

var firstDays = history.Request{
	Window:       history.NewWindow(history.Period{Start: 0, End: 2 * history.Hour}, history.Period{Start: 100, End: 200}),
	Reservations: []string{history.OnDemand, "etl"},
}

func FuzzDecodeTotals(f *testing.F) {
	f.Add("load,etl,0,3600,5,1000,6,2000\nclass,etl,0,0,,0,0,0,12,1,2,0\nuse,etl,0,-1,alpha,0,0,0,0,3000,0,0")
	f.Add("jobs,,1,2,alpha,0,0,0,0,1,10,0\nclass,,1,0,,0,0,0,63,1,2,0\nduration,,1,0,,0,2500,0,0,1,0,0\nseen,,1,0,,3600,1,0,0,1,0,0")
	f.Add("billed,etl,0,0,60,3000,0,0")
	f.Fuzz(func(t *testing.T, content string) {
		day, err := decodeTotals(strings.Split(content, "\n"))
		if err != nil {
			return
		}
		totals := history.NewTotals()
		day.addTo(totals, firstDays)
		for stream, sums := range totals.Streams {
			for second := int64(100); second < 200; second++ {
				if sums.Load.At(second) != 0 || !firstDays.Wants(stream) {
					t.Fatalf("stream %v holds what the request leaves out", stream)
				}
			}
		}
	})
}

func FuzzDecodeJobs(f *testing.F) {
	f.Add("etl,alpha,0,1000,1100,4000,-1,0,1,1,3,2,0,500,1,2,700,0,,beta,0,2000,0,0,10,0,0,2,0,0")
	f.Add("etl,alpha,77,1000,1100,0,5,1,0,1,2000,1,0,500,1\netl,alpha,77,1000,1100,0,5,1,0,1,2000,1,1999,9999999999,1")
	f.Fuzz(func(t *testing.T, content string) {
		set, err := decodeJobs(strings.Split(content, "\n"))
		if err != nil {
			return
		}
		kept := keptJobs([]*history.JobSet{set}, firstDays, history.Sampling{})
		for i, job := range kept.Jobs {
			if !firstDays.Wants(history.Stream{Reservation: kept.Reservations[job.Reservation]}) || int(job.Project) >= len(kept.Projects) ||
				i > 0 && job.CreatedMs < kept.Jobs[i-1].CreatedMs {
				t.Fatalf("job %d of %+v is out of place", i, kept)
			}
		}
	})
}

// FuzzDecodeEntry covers a cache entry, and the small queries' rows in it.
func FuzzDecodeEntry(f *testing.F) {
	f.Add(encodeEntry(linesByDay{
		7: {`{"name":"etl","sighting":{"micros":60000000,"action":"CREATE","settings":{"baseline":50}}}`, `{"name":"etl","sighting":{"micros":5}}`},
		8: {`{"name":"c","commitment":{"micros":5,"action":"UPDATE","slot_count":50}}`, `{"jobs":1,"last_job_end":9}`},
		9: {`{"option_name":"preflight_fluid_autoscaling_reservations","option_value":"[etl]"}`}, 10: nil,
	}))
	f.Fuzz(func(t *testing.T, content []byte) {
		entry := decodeEntry(content)
		if again := decodeEntry(encodeEntry(entry)); !reflect.DeepEqual(again, entry) {
			t.Fatalf("%v was read back as %v", entry, again)
		}
		for _, lines := range entry {
			_, _ = decodeOutline(lines)
			_, _ = decodeOptions(lines)
			log, _ := decodeChanges(lines)
			for name, rows := range log.reservations {
				if r := ledger.Reservation(name, rows); len(r.Changes) == 0 {
					t.Fatalf("%v made no change", rows)
				}
			}
			for name, rows := range log.commitments {
				ledger.Commitment(name, rows)
			}
		}
	})
}
