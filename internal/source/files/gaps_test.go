package files

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// steady returns 41 jobs that start on whole minutes, with the rows that keep accepts.
func steady(seconds int, keep func(job, second int) bool) sheet {
	t := timeline().rows(1, 0)
	for job := range 41 {
		created := float64(600 * job)
		for second := range seconds {
			if keep(job, second) {
				t = append(t, []string{
					stamp(
						created + float64(second),
					),
					"360000",
					"0",
					"etl-prod",
					fmt.Sprint("job_", job),
					"QUERY",
					"SELECT",
					"acme:US.etl",
					"ENTERPRISE",
					stamp(created),
					stamp(created),
					stamp(created + float64(seconds)),
					"false",
					"1",
				})
			}
		}
	}
	return t
}

func everyRow(_, _ int) bool { return true }

func TestGapsThatHoldOrWarn(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(1, 1)), steady(10, everyRow)
	onDemand, jobs := timeline().set("reservation_id", "").set("edition", ""), timeline().csv()
	hundred, rest, padded := whole.rows(1, 100), whole.rows(101, 410), whole.set("comment", strings.Repeat("x", 3000))
	lender := minutes().plus(minutes().set("reservation_name", "bi").set("reservation_id", "acme:US.bi"))
	toMinute := func(text string) string { return text[:len("2026-11-13 08:00:")] + "00" }
	for name, test := range map[string]struct {
		files folder
		codes string
	}{
		"a third of the rows lost": {
			numbered(steady(10, func(_, _ int) bool { return random.IntN(3) > 0 }).csv()), "timeline_incomplete",
		},
		"a small file of NULLs": {
			numbered(rest.csv(), whole.rows(1, 90).set("period_slot_ms", "").csv()), "timeline_incomplete",
		},
		"totals above the timeline": {
			numbered(jobs, jobList().set("total_slot_ms", "9000000").csv()), "timeline_incomplete",
		},
		"totals with a few retries": {
			numbered(jobs, jobList().set("total_slot_ms", "1500000").csv()), "",
		},
		"idle in the middle": {
			numbered(steady(60, func(_, s int) bool { return s < 3 || s > 55 }).csv()), "",
		},
		"idle at first": {numbered(steady(60, func(_, s int) bool { return s > 50 }).csv()), ""},
		"idle at last":  {numbered(steady(60, func(_, s int) bool { return s < 5 }).csv()), ""},
		"idle briefly at both ends": {
			numbered(steady(60, func(_, s int) bool { return s > 2 && s < 57 }).csv()), "",
		},
		"cut by the export's ends": {
			numbered(steady(25_000, func(j, s int) bool { return (600*j+s)/10 == 2450 }).csv()), "",
		},
		"a shard of failed jobs": {
			numbered(rest.csv(), whole.rows(1, 100).plus(whole.rows(1, 9)).set("period_slot_ms", "").
				set("error_result_reason", "stopped").csv()), "",
		},
		"a shard of pending jobs": {
			numbered(rest.csv(), whole.rows(1, 90).set("period_slot_ms", "").set("job_end_time", "").csv()), "",
		},
		"a shard missing": {
			folder{"t-000000000000.csv": jobs, "t-000000000002.csv": jobs}, "shard_missing",
		},
		"the first shard missing": {
			folder{"a/000000000000": jobs, "b/000000000001": jobs}, "shard_missing",
		},
		"a date in the name": {folder{"t-202611130800.csv": jobs}, ""},
		"a joined download of 100": {
			numbered(rest.csv() + hundred.csv() + rest.csv()), "export_cut_off",
		},
		"the same across chunks": {
			numbered(padded.rows(101, 230).csv() + padded.rows(1, 100).csv() + padded.rows(231, 410).csv()), "export_cut_off",
		},
		"joined arrays of 100": {
			numbered(hundred.jsonArray() + whole.rows(101, 200).jsonArray()), "export_cut_off",
		},
		"200 rows": {numbered(whole.rows(1, 200).csv()), ""},
		"job times cut to :00": {
			numbered(steady(90, everyRow).edit("job_end_time", toMinute).csv()), "times_cut_to_minute",
		},
		"jobs of whole minutes": {numbered(steady(120, everyRow).csv()), ""},
		"no ignore_idle_slots": {
			numbered(jobs, lender.without("ignore_idle_slots").jsonLines()), "no_ignore_idle_slots",
		},
		"the same, and none to borrow": {
			numbered(jobs, minutes().without("ignore_idle_slots").csv()), "",
		},
		"JSON without reservation_id": {
			numbered(onDemand.jsonLines(), minutes().csv()), "no_reserved_jobs no_reservation_id",
		},
		"JSON of on-demand jobs": {
			numbered(onDemand.set("project_id", "p").jsonLines(), jobs, minutes().csv()), "",
		},
		"JSON without statement_type": {
			numbered(onDemand.without("statement_type").jsonLines()), "no_statement_type",
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, "findings", codes(mustLoad(t, test.files.config(t)).Capacity.Findings), test.codes)
		})
	}
}

func TestGapsThatAreRefused(t *testing.T) {
	jobs, whole := timeline().csv(), steady(10, everyRow)
	_, headless, _ := strings.Cut(jobs, "\n")
	unbilled := minutes().without("period_autoscale_slot_seconds")
	unaliased, unscaled := minutes().rename("autoscale_max_slots", "max_slots"), unbilled.without("autoscale_max_slots")
	for name, test := range map[string]struct {
		files folder
		words string // separated by |
	}{
		"a file without slot time": {
			numbered(jobs, whole.set("project_id", "p").set("period_slot_ms", "").csv()), "export-1|every row",
		},
		"a failed formula": {
			numbered(timeline().set("period_slot_ms", "#N/A", 2).csv()), "line 3|period_slot_ms",
		},
		"unaliased in JSON": {numbered(jobs, unaliased.jsonLines()), "export-1|autoscale_max_slots"},
		"unaliased, with no mode": {
			numbered(jobs, unaliased.set("scaling_mode", "").csv()), "export-1|autoscale_max_slots",
		},
		"only the other max_slots": {
			numbered(jobs, unscaled.set("max_slots", "").set("scaling_mode", "").csv()), "export-1|autoscale_max_slots",
		},
		"no key, but usage above": {
			numbered(jobs, unscaled.jsonLines()), "export-1|autoscale_max_slots",
		},
		"no key, but a bill": {
			numbered(jobs, minutes().without("autoscale_max_slots").set("slots_assigned", "500").jsonLines()),
			"autoscale_max_slots",
		},
		"a record without names": {
			numbered(jobs, unscaled.set("autoscale", `{"f":[{"v":"0"},{"v":"500"}]}`).csv()), "line 2|autoscale.max_slots",
		},
		"a split file's second part": {folder{"xaa": jobs, "xab": headless}, "xab|header"},
		"rows above the header":      {numbered(headless + jobs), "export-0|header"},
		"a saved error": {
			folder{"jobs": jobs, "more.txt": "BigQuery error in query operation: Access Denied\n"}, "more.txt|Access Denied",
		},
		"a cut setting": {numbered(jobs, cut(unbilled.csv(), 2)), "export-1|line 6|cut off"},
		"a cut slot time": {
			numbered(cut(whole.without("period_slot_ms").set("period_slot_ms", "360000").csv(), 3)), "period_slot_ms|cut off",
		},
		"a start after the end": {
			numbered(jobList().set("start_time", stamp(100), 1).csv()), "line 2|start_time|after",
		},
		"a commitment of no edition": {
			numbered(jobs, minutes().set("edition", "ENTERPRISE_PLUS").csv(), commitmentLog().without("edition").csv()),
			"export-2|edition",
		},
		"updates in one second": {
			numbered(jobs, reservationLog().set("change_timestamp", stamp(0), 2, 3).csv()), "export-1|UNIX_MILLIS",
		},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, test.files.config(t), strings.Split(test.words, "|")...) })
	}
}

func TestAReservationWithoutAutoscaling(t *testing.T) {
	fixed := minutes().without("period_autoscale_slot_seconds", "autoscale_max_slots").set("slots_assigned", "400")
	for _, content := range []string{
		fixed.jsonLines(), fixed.set("autoscale_max_slots", "").csv(),
		fixed.set("autoscale", `{"current_slots":"0"}`).jsonLines(),
	} {
		wantEqual(t, "the maximum", read(t, timeline().csv(), content).Capacity.Reservations[0].Live.MaxSlots, 400)
	}
}

func TestAWholeLastRowNeedsNoNewline(t *testing.T) {
	settings := minutes().without("period_autoscale_slot_seconds")
	settings = settings.plus(
		settings.rows(5, 5).
			set("reservation_name", "bi").
			set("reservation_id", "acme:US.bi").
			set("autoscale_max_slots", "50"),
	)
	wantEqual(t, "history", read(t, timeline().csv(), cut(settings.csv(), 1)), read(t, timeline().csv(), settings.csv()))
}

func TestACommitmentLapsesWithoutARow(t *testing.T) {
	got := read(t, timeline().csv(), commitmentLog().set("commitment_end_time", stamp(history.Hour), 1).csv()).
		Capacity.Commitments[0]
	wantEqual(
		t,
		"slots",
		[]int64{got.At(start + history.Hour - 1).Slots, got.At(start + history.Hour).Slots},
		[]int64{500, 0},
	)
}

func TestAJobMayChangeItsReservation(t *testing.T) {
	wantEqual(
		t,
		"jobs",
		named(&read(t, timeline().set("reservation_id", "acme:US.bi", 1).csv()).Set),
		named(&read(t, timeline().csv()).Set),
	)
}

func TestOneJobIDInTwoLocations(t *testing.T) {
	abroad := timeline().set("reservation_id", "acme:EU.etl").
		times(func(i time.Time) string { return i.Add(time.Hour).Format(stampLayout) })
	config := numbered(timeline().plus(abroad).csv()).config(t)
	config.Location = "US"
	wantEqual(t, "jobs", mustLoad(t, config).Set, read(t, timeline().csv()).Set)
}
