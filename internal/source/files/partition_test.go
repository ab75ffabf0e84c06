package files

import (
	"fmt"
	"testing"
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

func TestKeysAreNumberedInOrderOfArrival(t *testing.T) {
	var table keyTable
	for range 2 {
		table.reset()
		for i := range 2000 {
			crowded := uint64(i%1000) << 32 // all in one slot
			wantEqual(t, "number", table.number(crowded), int32(i%1000))
		}
	}
}
