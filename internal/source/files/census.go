package files

import (
	"context"
	"encoding/binary"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

// A job whose rows differ on its creation may be dealt to two partitions by time.
// The census finds that out: it piles up the keys of each partition's jobs.
const censusPartitions = 64

func addToCensus(census *spool.Writer, keys []jobKey) {
	for _, key := range keys {
		block := census.Room(int(key>>32%censusPartitions), 8)
		*block = binary.LittleEndian.AppendUint64(*block, key)
	}
}

// checkCensus returns errNotByTime if a key is in the pile twice.
func checkCensus(ctx context.Context, census *spool.Pile) error {
	if err := census.Err(); err != nil {
		return err
	}
	seen := make([]keyTable, cores())
	return inParallel(ctx, censusPartitions, func(core, partition int) error {
		defer census.Release(partition)
		table, count := &seen[core], 0
		table.reset()
		err := census.Each(partition, func(block []byte, _ bool) {
			for ; len(block) > 0; block, count = block[8:], count+1 {
				table.number(binary.LittleEndian.Uint64(block))
			}
		})
		if err == nil && len(table.keys) < count {
			return errNotByTime
		}
		return err
	})
}
