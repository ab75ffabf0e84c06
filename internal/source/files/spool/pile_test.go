package spool

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// fill writes records of many sizes, and returns what each partition was given.
func fill(pile *Pile, random *rand.Rand) [][]byte {
	writer, given := pile.Writer(), make([][]byte, len(pile.blocks))
	for range 300 {
		partition, record := random.IntN(len(given)), bytes.Repeat([]byte{byte(random.Uint32())}, 1+random.IntN(1<<random.IntN(17)))
		block := writer.Room(partition, len(record))
		*block, given[partition] = append(*block, record...), append(given[partition], record...)
	}
	writer.Flush()
	return given
}

func wantContent(t *testing.T, pile *Pile, partition int, want []byte) {
	t.Helper()
	blocks, err := pile.Read(partition, new([]byte))
	if err != nil || !bytes.Equal(bytes.Join(blocks, nil), want) {
		t.Fatalf("partition %d does not read as it was written: %v", partition, err)
	}
	var lasting []byte
	err = pile.Each(partition, func(block []byte, _ bool) {
		if lasting = append(lasting, block...); cap(block)-len(block) < Slack {
			t.Errorf("a block of partition %d has no slack", partition)
		}
	})
	if err != nil || !bytes.Equal(lasting, want) {
		t.Fatalf("partition %d does not read block by block as it was written: %v", partition, err)
	}
}

func TestReleasedRoomServesOtherPilesAndHarmsNone(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for _, memory := range []int{0, 300 << 10, 1 << 30} {
		var store Store
		random := rand.New(rand.NewPCG(1, 1))
		first, second := store.NewPile(4, memory), store.NewPile(4, memory)
		firstGiven := fill(first, random)
		first.Release(0)
		first.Release(1)
		freed := len(store.spare) + len(store.gaps)
		secondGiven := fill(second, random)
		if left := len(store.spare) + len(store.gaps); left >= freed {
			t.Errorf("with %d bytes, %d of %d released blocks are left", memory, left, freed)
		}
		clear(firstGiven[:2])
		for partition := range firstGiven {
			wantContent(t, first, partition, firstGiven[partition])
			wantContent(t, second, partition, secondGiven[partition])
		}
		if first.InMemory() != (memory == 1<<30) {
			t.Errorf("with %d bytes, InMemory is %v", memory, first.InMemory())
		}
		store.Close()
	}
}

func TestNoRoomOnDiskSaysWhatToDo(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	pile := new(Store).NewPile(1, 0)
	if pile.Add(0, []byte("record")); pile.Err() == nil || !strings.Contains(pile.Err().Error(), "TMPDIR") {
		t.Errorf("the error is %v", pile.Err())
	}
}
