package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func exact(minute, slotSeconds int64) history.BilledMinute {
	return history.BilledMinute{Start: start + 60*minute, SlotSeconds: slotSeconds, Exact: true}
}

func TestTheBillFromTheTimelinesOwnSums(t *testing.T) {
	rows := minutes().rows(1, 3).set("autoscale_slot_seconds", "4500", 2).set("autoscale_slot_seconds", "0", 1).
		set("borrowed_slot_seconds", "70", 2).set("lent_slot_seconds", "30", 2)
	shared := exact(1, 4500)
	shared.Borrowed, shared.Lent = 70, 30
	want := []history.BilledMinute{exact(0, 0), shared, {Start: start + 120, SlotSeconds: 6000}}
	wantEqual(t, "the bill", read(t, timeline().csv(), rows.csv()).Billed["etl"], want)
}

func TestTheBillFromPerSecondDetails(t *testing.T) {
	type second struct {
		Level    int64  `parquet:"autoscale_current_slots"`
		Borrowed *int64 `parquet:"borrowed_slots,optional"`
	}
	type minute struct {
		Start    int64    `parquet:"period_start"`
		Name     string   `parquet:"reservation_name"`
		Baseline int64    `parquet:"slots_assigned"`
		Maximum  int64    `parquet:"autoscale_max_slots"`
		Level    int64    `parquet:"autoscale_current_slots"`
		Charged  int64    `parquet:"period_autoscale_slot_seconds"`
		Details  []second `parquet:"per_second_details,list"`
	}
	// The first minute has 20 s at 100 slots and 40 s at 50. The second stays at 50. The third is unfinished.
	seconds := slices.Concat(slices.Repeat([]second{{100, new(int64(3))}}, 20), slices.Repeat([]second{{50, nil}}, 40))
	stored := parquetOf([]minute{
		{start, "etl", 100, 500, 50, 0, seconds}, {start + 60, "etl", 100, 500, 50, 3000, nil},
		{start + 120, "etl", 100, 500, 50, 6000, seconds[:5]},
	})
	objects := slices.Concat(slices.Repeat([]string{`{"autoscale_current_slots":"100","borrowed_slots":"3"}`}, 20),
		slices.Repeat([]string{`{"start_time":"x","autoscale_current_slots":50,"borrowed_slots":null}`}, 40))
	rows := minutes().rows(1, 3).set("autoscale_current_slots", "50").set("per_second_details", "[]", 2).
		set("per_second_details", "["+strings.Join(objects, ",")+"]", 1).
		set("per_second_details", "["+strings.Join(objects[:5], ",")+"]", 3)
	first := exact(0, 4000)
	first.Borrowed = 60
	want := []history.BilledMinute{first, exact(1, 3000), {Start: start + 120, SlotSeconds: 6000}}
	for name, content := range map[string]string{"JSON": rows.prettyJSON(), "CSV": rows.csv(), "Parquet": stored} {
		wantEqual(t, name, read(t, timeline().csv(), content).Billed["etl"], want)
	}
}

// steps returns a change log in which the autoscaler goes to a level at each second given.
func steps(secondsAndLevels ...float64) sheet {
	log := reservationLog().rows(1, 1).set("change_timestamp", stamp(0)).set("edition", "ENTERPRISE").
		set("autoscale_current_slots", "0")
	update := log.set("action", "UPDATE")
	for step := range slices.Chunk(secondsAndLevels, 2) {
		log = log.plus(update.set("change_timestamp", stamp(step[0])).set("autoscale_current_slots", fmt.Sprint(step[1])))
	}
	return log
}

func TestTheBillFromTheAutoscalersSteps(t *testing.T) {
	job, uncharged := timeline().rows(1, 4).csv(), minutes().set("period_autoscale_slot_seconds", "1000").csv()
	// 100 slots from second 30 to 90, and 50 until 130.5. The rest of the hour is known to be idle.
	want := []history.BilledMinute{exact(0, 3000), exact(1, 4500), exact(2, 525)}
	for minute := range int64(57) {
		want = append(want, exact(minute+3, 0))
	}
	log := steps(30, 100, 90, 50, 130.5, 0)
	wantEqual(t, "alone", read(t, job, log.csv()).Billed["etl"], want)
	wantEqual(t, "beside the lower bound", read(t, job, log.jsonLines(), uncharged).Billed["etl"], want)

	limits := defaultLimits
	limits.loggedMinutes = 59
	pastLimit := must(load(t.Context(), numbered(job, log.csv(), uncharged).config(t), limits))
	wantEqual(t, "past the limit", pastLimit.Billed["etl"], read(t, job, uncharged).Billed["etl"])

	twoDown := steps(30, 100, 90, 50, 90, 0)
	wantEqual(t, "two steps down in a second", read(t, job, twoDown.csv()).Billed["etl"][1], exact(1, 3000))
	wantEqual(t, "a log older than the last job", read(t, timeline().csv(), log.csv()).Billed["etl"], want[:2])

	for name, log := range map[string]sheet{
		"no column of levels":   log.without("autoscale_current_slots"),
		"only changed settings": steps(90, 100).set("autoscale.max_slots", "900", 2),
		"only a new target":     steps(90, 100).set("target_job_concurrency", "9", 2),
	} {
		wantEqual(t, name, read(t, job, log.csv()).Billed["etl"], nil)
	}
	wantEqual(t, "a log that falls short of the lower bound", read(t, job, log.csv(), minutes().csv()).Billed["etl"],
		read(t, job, minutes().csv()).Billed["etl"])
}

func TestStandby(t *testing.T) {
	other := func(s sheet) sheet { return s.set("reservation_name", "dr").set("reservation_id", "acme:US.dr") }
	secondary, primary := minutes().set("is_creation_region", "false"), minutes().set("is_creation_region", "true")
	log := func(locations ...string) string {
		return other(steps(60, 0)).set("primary_location", locations[0], 1).set("primary_location", locations[1], 2).csv()
	}
	for name, test := range map[string]struct {
		contents []string
		want     bool
	}{
		"an ordinary reservation":   {[]string{other(primary).csv()}, false},
		"the secondary":             {[]string{other(secondary).csv()}, true},
		"the secondary, by the log": {[]string{log("EU", "EU")}, true},
		"promoted by a failover":    {[]string{other(secondary).csv(), log("EU", "us")}, false},
		"demoted by a failover":     {[]string{other(primary).csv(), log("US", "EU")}, true},
		"promoted, as its jobs show": {
			[]string{other(secondary).csv(), jobList().set("project_id", "p").set("reservation_id", "acme:US.dr").csv()}, false,
		},
	} {
		wantEqual(t, name, read(t, append(test.contents, timeline().csv())...).Capacity.Reservation("dr").Standby, test.want)
	}
}

func TestAPromotedStandbyStartsAtItsFailover(t *testing.T) {
	log := steps(600, 0).set("primary_location", "EU", 1).set("primary_location", "US", 2)
	got := read(t, log.csv(), timeline().csv()).Capacity.Reservation("etl")
	wantEqual(t, "creation and first change", []int64{got.Created, got.Changes[0].At}, []int64{start + 600, start + 600})
}

func TestUnknownBorrowingAndEdition(t *testing.T) {
	unknowns := func(contents ...string) []bool {
		r := read(t, contents...).Capacity.Reservations[0]
		return []bool{r.BorrowingUnknown, r.EditionUnknown, r.Live.IgnoreIdle}
	}
	jobs, bare := jobList().csv(), minutes().without("edition").set("ignore_idle_slots", "").csv()
	wantEqual(t, "both stated", unknowns(jobs, minutes().csv()), []bool{false, false, true})
	wantEqual(t, "neither", unknowns(jobs, bare), []bool{true, true, false})
	wantEqual(t, "the jobs' edition", unknowns(timeline().csv(), bare), []bool{true, false, false})
	wantEqual(t, "a later log without the column", unknowns(jobs, minutes().csv(), steps(900, 0).csv()),
		[]bool{false, false, true})
}

func TestConcurrencyThroughTime(t *testing.T) {
	log := steps(60, 0, 120, 0).set("target_job_concurrency", "8", 2).set("target_job_concurrency", "20", 3)
	var targets []int64
	for _, change := range read(t, jobList().csv(), log.csv(), minutes().csv()).Capacity.Reservations[0].Changes {
		targets = append(targets, change.Concurrency)
	}
	wantEqual(t, "targets", slices.Compact(targets), []int64{0, 8, 20})
}

func TestATimelineThatStopsEarly(t *testing.T) {
	const later = 3 * history.Day
	others := minutes().set("reservation_name", "bi").set("reservation_id", "acme:US.bi").
		set("period_start", stamp(later), 5)
	lateJob := jobList().rows(1, 1).set("job_id", "late").set("creation_time", stamp(later)).
		set("start_time", "").set("end_time", stamp(later+1))
	jobs := jobList().rows(1, 1).plus(lateJob.set("reservation_id", "acme:US.bi"))
	etl := func(contents ...string) *history.Reservation { return read(t, contents...).Capacity.Reservation("etl") }

	gone := etl(jobs.csv(), minutes().csv(), others.csv())
	_, before := gone.At(start + 299)
	_, after := gone.At(start + 300)
	wantEqual(t, "before, after and today", []bool{before, after, gone.Live != nil}, []bool{true, false, false})
	wantEqual(t, "its finding", codes(gone.Findings), "taken_as_deleted")

	used := etl(lateJob.csv(), minutes().csv(), others.csv())
	wantEqual(t, "still in use", fmt.Sprint(used.Live.MaxSlots, " ", codes(used.Findings)), "600 settings_outdated")
	for name, kept := range map[string]*history.Reservation{
		"the only timeline": etl(jobs.csv(), minutes().csv()),
		"in the change log": etl(jobs.csv(), minutes().csv(), others.csv(), steps().csv()),
	} {
		wantEqual(t, name, kept.Live != nil && kept.Findings == nil, true)
	}
}

func TestAContinuousAssignment(t *testing.T) {
	assigned := "reservation_name,job_type,assignee_type,assignee_id\nETL,CONTINUOUS,PROJECT,streams\n"
	wantEqual(t, "assignments", read(t, timeline().csv(), assigned).Capacity.Reservations[0].Assignments,
		[]history.Assignment{{Assignee: "projects/streams", JobType: "CONTINUOUS"}})
}

func TestProjectCapsSurviveTheChangeLog(t *testing.T) {
	log := parseSheet(`change_timestamp,action,reservation_name,slot_capacity,autoscale_max_slots,ignore_idle_slots
		` + stamp(-60) + `,CREATE,etl,100,500,true`)
	whole := minutes().set("scheduling_policy", `{"max_slots":"200","concurrency":null}`, 1, 2).
		set("scheduling_policy", "null", 3, 4).set("scheduling_policy", `{"concurrency":3}`, 5)
	flat := minutes().set("scheduling_policy.max_slots", "200", 1, 2).set("scheduling_policy_concurrency", "3", 5)
	for _, content := range []string{whole.csv(), whole.jsonArray(), flat.csv(), flat.jsonLines()} {
		caps := map[int64]history.ProjectCap{}
		r := read(t, timeline().csv(), log.csv(), content).Capacity.Reservations[0]
		for _, change := range r.Changes {
			caps[change.At-start] = change.ProjectCap
		}
		wantEqual(t, "caps", caps, map[int64]history.ProjectCap{-60: {Slots: 200}, 120: {}, 240: {Concurrency: 3}})
		wantEqual(t, "today's", r.Live.ProjectCap, history.ProjectCap{Concurrency: 3})
	}
}

func TestAMinuteLosesToItsLaterDownload(t *testing.T) {
	early := minutes().rows(1, 2).set("autoscale_slot_seconds", "12000")
	late := minutes().rows(2, 5).set("autoscale_slot_seconds", "2000")
	for _, contents := range [][]string{{early.csv(), late.csv()}, {late.csv(), early.csv()}} {
		billed := read(t, append(contents, timeline().csv())...).Billed["etl"]
		wantEqual(t, "slot-seconds", []int64{billed[0].SlotSeconds, billed[1].SlotSeconds}, []int64{12000, 2000})
	}
}

func TestAssignmentsByPrincipalAndToNone(t *testing.T) {
	assigned := parseSheet(`reservation_name,job_type,assignee_type,assignee_id,principal,state
		etl,QUERY,PROJECT,a,principal://goog/subject/Ann@example.com,ACTIVE
		etl,QUERY,PROJECT,b,,PENDING
		none,QUERY,FOLDER,7,,ACTIVE`)
	inventory := read(t, timeline().csv(), assigned.csv()).Capacity
	wantEqual(t, "etl's", inventory.Reservations[0].Assignments,
		[]history.Assignment{{Assignee: "projects/a", JobType: "QUERY", Principal: "ann@example.com"}})
	wantEqual(t, "none's", inventory.Unreserved, []history.Assignment{{Assignee: "folders/7", JobType: "QUERY"}})
	empty := folder{"jobs.csv": timeline().csv(), "assignments.json": "[]"}
	wantEqual(t, "known without rows", mustLoad(t, empty.config(t)).Capacity.AssignmentsKnown, true)
}

func TestACommitmentOfAnotherLocationIsLeftOut(t *testing.T) {
	owned := parseSheet(`change_timestamp,action,capacity_commitment_id,commitment_plan,slot_count,location
		` + stamp(0) + `,CREATE,1,ANNUAL,100,EU
		` + stamp(0) + `,CREATE,2,ANNUAL,200,region-us`)
	config := numbered(timeline().csv(), owned.csv()).config(t)
	wantRefusal(t, config, "2 locations")
	config.Location = "US"
	inventory := mustLoad(t, config).Capacity
	if len(inventory.Commitments) != 1 || inventory.Commitments[0].Name != "2" || inventory.Findings != nil {
		t.Errorf("commitments %+v, findings %v", inventory.Commitments, inventory.Findings)
	}
	config.Paths = numbered(timeline().csv(), owned.rows(1, 1).csv()).config(t).Paths
	wantEqual(t, "known from another location's export", mustLoad(t, config).Capacity.CommitmentsKnown, false)
}
