package files

import (
	"math/rand/v2"
	"testing"
)

func TestAShardFindsEachJobInAnyOrder(t *testing.T) {
	for _, perSecond := range []uint64{1, 10, 200} {
		for _, reach := range []uint64{1, 5, 1000} { // how far back a row may repeat a job, or come out of order
			random, shard, want := rand.New(rand.NewPCG(perSecond, reach)), &jobShard{}, map[uint64]address{}
			for row := range uint64(2000) {
				key := 1000 + row/2 - random.Uint64N(reach)
				got, found := shard.find(key, int64(key/perSecond))
				if got != want[key] || found != (want[key] != address{}) {
					t.Fatalf("%d a second, reach %d: job %d is at %v (%t), want %v", perSecond, reach, key, got, found, want[key])
				}
				if !found {
					want[key] = address{page: 1, offset: uint32(row)}
					shard.add(key, want[key])
				}
			}
		}
	}
}
