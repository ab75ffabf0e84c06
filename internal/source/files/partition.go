package files

import (
	"errors"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

// Each partition holds all the records of its jobs, and is small enough to be
// put together within a core's cache, whatever the order of the rows.
const partitions = 256

// partitioning is how jobs are dealt out.
type partitioning uint8

const (
	// byTime deals out about a minute of jobs at a time, which keeps them beside those that they are summed and replayed with.
	byTime partitioning = iota
	// byID is slower, but suits any files.
	byID
)

// errNotByTime asks for the files to be read again, by id.
var errNotByTime = errors.New("these jobs cannot be dealt out by time")

// stripeMs is whole seconds, as some exports drop the fraction.
const stripeMs = 64_000

func partitionOfTime(createdMs int64) int { return int(uint64(createdMs) / stripeMs % partitions) }

// isLopsided reports whether one partition has far more than its share, and more than should be put together at once.
func isLopsided(rows *spool.Pile, tolerableBytes int) bool {
	var all, largest int
	for partition := range partitions {
		size := rows.Size(partition)
		all, largest = all+size, max(largest, size)
	}
	return largest > max(tolerableBytes, 8*all/partitions)
}
