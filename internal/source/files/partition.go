package files

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

// Each partition holds all the records of its jobs, and is small enough to be
// put together within a core's cache, whatever the order of the rows.
const partitions = 256

// partitioning is how jobs are dealt out.
type partitioning bool

const (
	// byTime deals out about a minute of jobs at a time, which keeps them beside those
	// that they are summed and replayed with. It fails if a job's rows differ on its creation.
	byTime partitioning = false
	byID   partitioning = true

	stripeMs = 64_000 // whole seconds, as some exports drop the fraction
)

var errSplitJob = errors.New("a job's rows are in several partitions")

func partitionOfTime(createdMs int64) int { return int(uint64(createdMs) / stripeMs % partitions) }

// census finds jobs that were put together more than once.
type census struct{ keys spool.Writer }

func (c *census) add(key uint64) {
	block := c.keys.Room(int(key>>32%censusPartitions), 8)
	*block = binary.LittleEndian.AppendUint64(*block, key)
}

const censusPartitions = 64

// checkCensus returns errSplitJob if a key is in the pile twice.
func checkCensus(ctx context.Context, keys *spool.Pile) error {
	if err := keys.Err(); err != nil {
		return err
	}
	seen := make([]keyTable, cores())
	return inParallel(ctx, censusPartitions, func(core, partition int) error {
		table, count := &seen[core], 0
		table.reset()
		err := keys.Each(partition, func(block []byte, _ bool) {
			for ; len(block) > 0; block, count = block[8:], count+1 {
				table.number(binary.LittleEndian.Uint64(block))
			}
		})
		if keys.Release(partition); err == nil && len(table.keys) < count {
			return errSplitJob
		}
		return err
	})
}
