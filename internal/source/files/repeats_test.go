package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobCreatedAt is a row of JOBS.
func jobCreatedAt(createdMs int64) string {
	const header = "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	return header + fmt.Sprintf("a,p,%d,%d,5000\n", createdMs, hourStart+5500)
}

// A job that is created just before hourStart is in another hour than one created then.
var hourStart = start * 1000

func TestAJobRoundedIntoAnotherHourCountsOnce(t *testing.T) {
	exact := jobCreatedAt(hourStart - 300)
	wantEqual(t, "jobs", read(t, exact, jobCreatedAt(hourStart)).Set, read(t, exact).Set)
}

func TestAJobCreatedAtTwoTimesIsRefusedAcrossHours(t *testing.T) {
	wantRefusal(
		t,
		numbered(jobCreatedAt(hourStart-history.Hour*1000), jobCreatedAt(hourStart)).config(t),
		"contradict",
		"creation_time",
	)
}

// longJobsAt is JOBS with jobs of 140 days, two of which nearly use up the limit on seconds.
func longJobsAt(createdMs int64, ids ...string) string {
	rows := "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	for _, id := range ids {
		rows += fmt.Sprintf("%s,p,%d,%d,5000\n", id, createdMs, hourStart+140*history.Day*1000)
	}
	return rows
}

func TestAJobInTwoHoursCountsOnceTowardTheLimit(t *testing.T) {
	wantEqual(t, "jobs", len(read(t, longJobsAt(hourStart-300, "a", "b"), longJobsAt(hourStart, "a", "b")).Set.Jobs), 2)
}

func TestTheLimitOnSecondsBlamesTheLongJobs(t *testing.T) {
	short := "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	for i := range 2000 {
		short += fmt.Sprintf("short-%d,p,%d,%d,5\n", i, hourStart, hourStart+445_000)
	}
	// The long jobs pass the limit only together with the short ones.
	for _, ids := range []string{"abcd", "efgh", "ijkl"} {
		long := longJobsAt(hourStart+21*history.Day*1000, strings.Split(ids, "")...)
		wantRefusal(t, numbered(short, long).config(t), "export-1", "longer in all")
	}
}

func TestANullSecondYieldsToAValue(t *testing.T) {
	whole := timeline().rows(1, 4)
	blank, want := whole.set("period_slot_ms", "", 2), read(t, whole.csv()).Set
	wantEqual(t, "NULL first", read(t, blank.plus(whole).csv()).Set, want)
	wantEqual(t, "NULL last", read(t, whole.plus(blank).csv()).Set, want)
	wantEqual(t, "NULL in a joined record", read(t, whole.csv(), blank.without("project_id").csv()).Set, want)
}

func TestASecondOfAnUnfinishedJobKeepsItsLargerValue(t *testing.T) {
	whole := timeline().rows(1, 4)
	early := whole.set("job_end_time", "").set("period_slot_ms", "5", 4)
	wantEqual(t, "jobs", read(t, whole.plus(early).csv()).Set, read(t, whole.csv()).Set)
}

func TestAJoinedJobKeepsWhatItsSamplesLack(t *testing.T) {
	sparse := sampledJob(samplesJSON(sample{30_000, 9000, nil})).set("end_time", stamp(38))
	job := read(t, sparse.without("timeline").csv(), sparse.without("project_id").csv()).Set.Jobs[0]
	wantEqual(t, "coarse, and without runnable units", []bool{job.Coarse, job.NoRunnable}, []bool{true, true})
}

func TestTheOrderOfTwoTimelineArraysChangesNothing(t *testing.T) {
	whole := sampledJob(samplesJSON(burst...))
	for name, worse := range map[string]sheet{
		"other seconds":     sampledJob(samplesJSON(sample{1000, 1000, new(int64(0))})),
		"no runnable units": sampledJob(samplesJSON(sample{1000, 8000, nil})),
		"still running":     sampledJob(samplesJSON(sample{1000, 9000, new(int64(0))})).set("end_time", ""),
		"less work": sampledJob(samplesJSON(sample{1000, 8000, new(int64(0))})).
			set("end_time", "").set("total_slot_ms", "8000"),
	} {
		want := read(t, whole.csv()).Set
		wantEqual(t, name+" first", read(t, worse.plus(whole).csv()).Set, want)
		wantEqual(t, name+" last", read(t, whole.plus(worse).csv()).Set, want)
	}
}
