package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history/historytest"
)

func codes(findings []finding.Finding) string {
	var codes []string
	for _, found := range findings {
		codes = append(codes, string(found.Code))
	}
	return strings.Join(codes, " ")
}

func TestReservationIDsAreClassifiedAsInEverySource(t *testing.T) {
	for _, want := range historytest.ReservationIDs {
		settings := minutes().set("project_id", historytest.AdminProject).set("reservation_id", "admin:US.etl")
		config := numbered(jobList().rows(1, 1).set("reservation_id", want.ID).csv(), settings.csv()).config(t)
		config.Project = historytest.AdminProject
		set, got := mustLoad(t, config).Set, historytest.ReservationIDCase{ID: want.ID, Free: true}
		for _, job := range set.Jobs {
			got.Reservation, got.Free = set.Reservations[job.Reservation], false
		}
		wantEqual(t, want.ID, got, want)
	}
}

func TestReservationNamesIgnoreCase(t *testing.T) {
	capitals := minutes().without("reservation_id").set("reservation_name", "ETL")
	got := read(t, timeline().set("reservation_id", "acme:US.Etl", 1, 2, 3, 4).csv(), capitals.csv())
	wantEqual(t, "history", got, read(t, timeline().csv(), minutes().csv()))
}

func TestFailedQueriesAreFreeUnlessCancelled(t *testing.T) {
	jobs := jobList().set("reservation_id", "").set("total_bytes_billed", "20971520").
		set("error_reason", "invalidQuery", 1).set("error_reason", "stopped", 2)
	var billed []int64
	for _, job := range read(t, jobs.csv()).Set.Jobs {
		billed = append(billed, job.OnDemandBytes)
	}
	wantEqual(t, "bytes", billed, []int64{0, 20 << 20, 20 << 20})
}

func TestSubmittersAndParentsAreNumberedInOrder(t *testing.T) {
	jobs := jobList().set("user_email", "zoe@example.com").set("user_email", "al@example.com", 2).
		set("parent_job_id", "script_1", 2, 3).set("continuous", "true", 3)
	got := read(t, jobs.csv())
	var labels []string
	for _, job := range got.Set.Jobs {
		labels = append(labels, fmt.Sprint(job.Submitter, job.Parent, job.Continuous))
	}
	wantEqual(t, "labels", labels, []string{"1 0 false", "2 1 false", "1 1 true"})
	hashed := jobs.rename("user_email", "submitter").set("submitter", "-17").set("submitter", "99", 2)
	wantEqual(t, "from hashes", read(t, hashed.jsonLines()), got)
}

func TestOurOwnJobIsToldFromOthersOfItsKind(t *testing.T) {
	for row := 1; row <= 2; row++ {
		jobs := jobList().rows(1, 2).set("job_id", history.OwnJobPrefix+"x", row)
		wantEqual(t, "jobs", read(t, jobs.csv()).Set, read(t, jobList().rows(3-row, 3-row).csv()).Set)
	}
}

func TestAKeyThatOnlyLaterObjectsHaveIsRead(t *testing.T) {
	firstChunks := strings.Repeat(jobList().rows(1, 1).jsonLines(), 5000)
	wantEqual(t, "jobs", len(read(t, firstChunks+jobList().set("cache_hit", "true", 3).jsonLines()).Set.Jobs), 2)
}

func TestJobsOfManyBatchesAndMonthsComeInOrder(t *testing.T) {
	const count, apartMs = 20_000, 40 * history.Minute * 1000
	rows := []byte("job_id,creation_time,end_time,total_slot_ms\n")
	for i := range int64(count) {
		createdMs := start*1000 + i*7%count*apartMs
		rows = fmt.Appendf(rows, "%d,%d,%d,5\n", i, createdMs, createdMs+500)
	}
	jobs := read(t, string(rows)).Set.Jobs
	wantEqual(t, "jobs", len(jobs), count)
	for i := range jobs {
		if want := start*1000 + int64(i)*apartMs; jobs[i].CreatedMs != want {
			t.Fatalf("job %d was created at %d, want %d", i, jobs[i].CreatedMs, want)
		}
	}
}

func TestJobsOfOneInstantAreNumberedAlikeInAnyOrder(t *testing.T) {
	tied := jobList().rows(1, 2).set("creation_time", stamp(7)).set("user_email", "a@x", 1).set("user_email", "b@x", 2)
	wantEqual(t, "jobs", read(t, tied.rows(2, 2).plus(tied.rows(1, 1)).csv()).Set, read(t, tied.csv()).Set)
}

func TestABlankSecondAddsNoSlotTimeToCoverage(t *testing.T) {
	record := wholeJob{
		jobFacts: jobFacts{CreatedMs: 1000, EndedMs: 2500, SlotMs: 9}, rows: history.Period{Start: 1, End: 3},
		hasBlanks: true,
	}
	var got coverage
	got.observe(&record, false, []uint32{nullSlotMs, 7}, history.Period{End: 10})
	wantEqual(t, "slot time", got.timedMs, 7)
}

func TestNoAddressReachesTheCacheOrAnError(t *testing.T) {
	const address = "zoe@example.com"
	dir, jobs := t.TempDir(), jobList().set("user_email", address)
	config := numbered(jobs.set("padding", strings.Repeat("x", cachedTextBytes)).csv()).config(t)
	config.Cache = cache.Open(dir)
	mustLoad(t, config)
	const assigned = "reservation_name,job_type,assignee_type,assignee_id,principal\netl,QUERY,PROJECT,a," + address + "\n"
	mustLoad(t, Config{Paths: append(config.Paths, numbered(assigned).write(t)), Cache: config.Cache})
	entries := must(filepath.Glob(filepath.Join(dir, "*")))
	wantEqual(t, "entries", len(entries), 2)
	for _, entry := range entries {
		wantEqual(t, "the address is cached", strings.Contains(string(must(os.ReadFile(entry))), "zoe"), false)
	}
	for _, content := range []string{
		jobs.set("user_email", strings.Repeat("zoe", 2000)).csv(), jobs.set("end_time", address).csv(),
		"BigQuery error in query operation: " + address + " lacks a role\n",
	} {
		if _, err := load(t.Context(), numbered(content).config(t), defaultLimits); err == nil ||
			strings.Contains(err.Error(), "zoe") {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestJobsWithoutRunnableUnitsAreMarked(t *testing.T) {
	const column = "period_estimated_runnable_units"
	for content, want := range map[string]bool{
		timeline().set(column, "0").csv(): false, jobList().csv(): false,
		timeline().set(column, "").csv(): true, timeline().without(column).jsonLines(): true,
	} {
		wantEqual(t, content, read(t, content).Set.Jobs[0].NoRunnable, want)
	}
}

func TestDailyLoad(t *testing.T) {
	midnight := history.CeilTo(start, history.Day)
	later := jobList().set("project_id", "p").set("creation_time", stamp(2*history.Day)).
		set("start_time", "").set("end_time", stamp(2*history.Day+1))
	jobs := jobList().plus(later).set("creation_time", stamp(history.Day), 3).set("start_time", "", 3).
		set("end_time", stamp(history.Day+5), 3)
	window := history.NewWindow(history.Period{Start: midnight - 9*history.Day, End: midnight + 9*history.Day})
	days, err := New(numbered(jobs.csv()).config(t)).
		DailyLoad(t.Context(), history.Request{Window: window, Reservations: []string{"etl"}})
	wantEqual(t, "the error", err, nil)
	wantEqual(t, "the only whole day", days, []history.DayLoad{{Start: midnight, SlotMs: 1_448_006}})
}

type sample struct {
	ElapsedMs int64  `parquet:"elapsed_ms"`
	SlotMs    int64  `parquet:"total_slot_ms"`
	Runnable  *int64 `parquet:"estimated_runnable_units,optional"`
}

func samplesJSON(samples ...sample) string {
	var objects []string
	for _, s := range samples {
		runnable := "null"
		if s.Runnable != nil {
			runnable = fmt.Sprint(*s.Runnable)
		}
		objects = append(objects, fmt.Sprintf(`{"elapsed_ms":"%d","total_slot_ms":"%d","estimated_runnable_units":%s}`,
			s.ElapsedMs, s.SlotMs, runnable))
	}
	return "[" + strings.Join(objects, ",") + "]"
}

// burst is the samples of a job of three seconds that does most of its 9,000 slot-ms in the first.
var burst = []sample{{1000, 7000, new(int64(40))}, {3000, 9000, new(int64(0))}}

func sampledJob(samples string) sheet {
	return jobList().rows(1, 1).set("total_slot_ms", "9000").set("timeline", samples)
}

func TestTheTimelineArrayGivesSeconds(t *testing.T) {
	for name, test := range map[string]struct {
		job        sheet
		slotMs     []uint32
		runnable   []uint32
		coarse     bool
		noRunnable bool
	}{
		"a burst": {
			job: sampledJob(samplesJSON(burst...)), slotMs: []uint32{7000, 1000, 1000}, runnable: []uint32{40},
		},
		"a start within a second": {
			job:    sampledJob(samplesJSON(burst...)).set("start_time", stamp(7.5)).set("end_time", stamp(10.5)),
			slotMs: []uint32{3500, 4000, 1000, 500}, runnable: []uint32{40},
		},
		"a total with retries": {
			job:    sampledJob(samplesJSON(burst...)).set("total_slot_ms", "18000"),
			slotMs: []uint32{14_000, 2000, 2000}, runnable: []uint32{40},
		},
		"samples that stop early, without units": {
			job: sampledJob(samplesJSON(sample{1000, 1000, nil})), slotMs: []uint32{1000, 4000, 4000}, noRunnable: true,
		},
		"samples far apart": {
			job:    sampledJob(samplesJSON(sample{30_000, 9000, new(int64(0))})).set("end_time", stamp(38)),
			slotMs: slices.Repeat([]uint32{300}, 30), coarse: true,
		},
		"no samples": {job: sampledJob("[]"), slotMs: []uint32{3000, 3000, 3000}, coarse: true},
		"an unknown form": {
			job: sampledJob("Row(1000, 7000)"), slotMs: []uint32{3000, 3000, 3000}, coarse: true,
		},
	} {
		job := read(t, test.job.jsonLines()).Set.Jobs[0]
		wantEqual(t, name, job.Timeline, history.Timeline{SlotMs: test.slotMs, Runnable: test.runnable})
		wantEqual(t, name, []bool{job.Coarse, job.NoRunnable}, []bool{test.coarse, test.noRunnable})
	}
}

func TestFormsOfTheTimelineArray(t *testing.T) {
	type row struct {
		Project     string   `parquet:"project_id"`
		ID          string   `parquet:"job_id"`
		Reservation string   `parquet:"reservation_id"`
		Created     int64    `parquet:"creation_time"`
		Started     int64    `parquet:"start_time"`
		Ended       int64    `parquet:"end_time"`
		SlotMs      int64    `parquet:"total_slot_ms"`
		Timeline    []sample `parquet:"timeline,list"`
	}
	list := samplesJSON(burst...)
	camel := strings.NewReplacer("_ms", "Ms", "_slot", "Slot", "_runnable_u", "RunnableU").Replace(list)
	resource := strings.NewReplacer("1440006", "9000", `"cacheHit"`, `"timeline": `+camel+`, "cacheHit"`)
	want := read(t, sampledJob(list).jsonLines())
	for name, content := range map[string]string{
		"in CSV":         sampledJob(list).csv(),
		"from Python":    sampledJob(strings.ReplaceAll(list, `"`, "'")).csv(),
		"the console's":  sampledJob(`{"timeline": ` + list + `}`).csv(),
		"a Job resource": resource.Replace(jobResource(0, "")),
		"Parquet": parquetOf([]row{{"etl-prod", "job_0", "acme:US.etl", start + 7, start + 8, start + 11, 9000,
			burst}}),
	} {
		wantEqual(t, name, read(t, content), want)
	}

	rows, sampled := timeline().rows(1, 4).csv(), jobList().rows(1, 1).set("timeline", list).csv()
	wantEqual(t, "beside JOBS_TIMELINE", read(t, sampled, rows), read(t, rows))
	wantEqual(t, "after JOBS_TIMELINE", read(t, rows, sampled), read(t, rows))
}

func TestALongJobGrowsInBothDirections(t *testing.T) {
	const seconds = 3 * history.Hour
	rows := steady(seconds, func(job, _ int) bool { return job == 0 }).set("period_estimated_runnable_units", "5", 7000)
	want := read(t, rows.csv()).Set.Jobs[0].Timeline
	wantEqual(t, "seconds and units", []int{want.Len(), int(want.RunnableAt(6999))}, []int{seconds, 5})
	for _, end := range []string{stamp(seconds), ""} {
		backward := rows.set("job_end_time", end)
		slices.Reverse(backward[1:])
		wantEqual(t, "backward", read(t, backward.csv()).Set.Jobs[0].Timeline, want)
	}
}

func TestOnlySecondsThatNoRowBacksAreLimited(t *testing.T) {
	nothingSpare := defaultLimits
	nothingSpare.spareSeconds = 0
	got, err := load(t.Context(), numbered(timeline().csv(), minutes().csv()).config(t), nothingSpare)
	wantEqual(t, "error", err, nil)
	wantEqual(t, "history", got, read(t, timeline().csv(), minutes().csv()))

	sparse := timeline().rows(1, 2).set("job_end_time", "").set("period_start", stamp(30*history.Day), 2)
	_, err = load(t.Context(), numbered(sparse.csv()).config(t), nothingSpare)
	if !strings.Contains(fmt.Sprint(err), "0 seconds, plus 100 for each byte") {
		t.Errorf("the error does not give the limit: %v", err)
	}
}
