package files

import "testing"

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
