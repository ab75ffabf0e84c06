package files

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestAShardFindsEachJobThatItHas(t *testing.T) {
	for _, reach := range []uint64{1, 5, 5000} { // This is how far back a row may repeat a job.
		for _, repeatEvery := range []uint64{1, 500} {
			random, shard, want := rand.New(rand.NewPCG(reach, repeatEvery)), &jobShard{}, map[uint64]address{}
			for row := range uint64(10_000) {
				job := row
				if row%repeatEvery == 0 {
					job -= min(row, 1+random.Uint64N(reach))
				}
				key := xxh3.HashString(strconv.FormatUint(job, 10))
				got, found := shard.find(key)
				if got != want[key] || found != (want[key] != address{}) {
					t.Fatalf("reach %d, every %d: job %d is at %v (%t), want %v", reach, repeatEvery, job, got, found, want[key])
				}
				if !found {
					want[key] = address{page: 1, offset: uint32(row)}
					shard.add(key, want[key])
				}
			}
		}
	}
}
