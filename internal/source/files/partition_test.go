package files

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobCreatedAt is a row of JOBS. The start of a stripe is the start of another partition.
func jobCreatedAt(createdMs int64) string {
	const header = "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	return header + fmt.Sprintf("a,p,%d,%d,5000\n", createdMs, stripeStart+5500)
}

var stripeStart = start * 1000 / stripeMs * stripeMs

func TestAJobRoundedIntoAnotherPartitionCountsOnce(t *testing.T) {
	exact := jobCreatedAt(stripeStart - 300)
	wantEqual(t, "jobs", read(t, exact, jobCreatedAt(stripeStart)).Set, read(t, exact).Set)
}

func TestAJobCreatedAtTwoTimesIsRefusedAcrossPartitions(t *testing.T) {
	wantRefusal(t, numbered(jobCreatedAt(stripeStart-3*stripeMs), jobCreatedAt(stripeStart)).config(t), "contradict", "creation_time")
}

// longJobsAt is JOBS with jobs of 140 days, two of which nearly use up the limit on seconds.
func longJobsAt(createdMs int64, ids ...string) string {
	rows := "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	for _, id := range ids {
		rows += fmt.Sprintf("%s,p,%d,%d,5000\n", id, createdMs, stripeStart+140*history.Day*1000)
	}
	return rows
}

func TestAJobInTwoPartitionsCountsOnceTowardTheLimit(t *testing.T) {
	wantEqual(t, "jobs", len(read(t, longJobsAt(stripeStart-300, "a", "b"), longJobsAt(stripeStart, "a", "b")).Set.Jobs), 2)
}

func TestTheLimitOnSecondsBlamesTheLongJobs(t *testing.T) {
	short := "job_id,project_id,creation_time,end_time,total_slot_ms\n"
	for i := range 2000 {
		short += fmt.Sprintf("short-%d,p,%d,%d,5\n", i, stripeStart, stripeStart+445_000)
	}
	// The long jobs pass the limit only with nearly all the short ones, so a partition of short ones tips it.
	for _, ids := range []string{"abcd", "efgh", "ijkl"} {
		long := longJobsAt(stripeStart+21*history.Day*1000, strings.Split(ids, "")...)
		wantRefusal(t, numbered(short, long).config(t), "export-1", "longer in all")
	}
}

func TestJobsOfOneMinuteAreDealtOutByID(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("job_id,project_id,creation_time,end_time,total_slot_ms\n")
	for i := range 1000 {
		fmt.Fprintf(&rows, "%d,p,%d,%d,5\n", i, stripeStart, stripeStart+1000)
	}
	config, limit := numbered(rows.String()).config(t), bounds{rowBytes: 100_000, jobBytes: 1 << 20}
	if _, err := loadBy(t.Context(), byTime, must(list(config.Paths)), config, limit); !errors.Is(err, errNotByTime) {
		t.Errorf("the error is %v", err)
	}
	wantEqual(t, "jobs", must(load(t.Context(), must(list(config.Paths)), config, limit)).Count, 1000)
}
