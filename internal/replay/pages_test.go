package replay

import (
	"math/rand/v2"
	"testing"
)

func TestProfilesOfAnyLengthKeepTheirOwnSeconds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []uint32{pageSeconds, 1, pageSeconds - 1, pageSeconds + 1, 3 * pageSeconds}
	for range 200 {
		lengths = append(lengths, 1+random.Uint32N(1<<random.IntN(16)))
	}
	var work pages
	var next uint32
	starts := make([]uint32, len(lengths))
	for i, length := range lengths {
		starts[i] = work.reserve(next, length)
		next = starts[i] + length
		for k := range length {
			work.slice(starts[i], next)[k] = uint32(i)<<16 + k
		}
	}
	for i, length := range lengths {
		for k := range length {
			if got, want := work.at(starts[i]+k), uint32(i)<<16+k; got != want {
				t.Fatalf("second %d of profile %d holds %d, want %d", k, i, got, want)
			}
		}
	}
}
