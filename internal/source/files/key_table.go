package files

// keyTable numbers keys in the order in which they come. They are hashes already, which a map would hash again.
type keyTable struct {
	keys  []uint64
	slots []int32 // one more than a key's number
}

func (t *keyTable) reset() {
	t.keys = t.keys[:0]
	clear(t.slots)
}

func (t *keyTable) number(key uint64) int32 {
	if 4*len(t.keys) >= len(t.slots) {
		t.slots = make([]int32, max(64, 2*len(t.slots)))
		for i, known := range t.keys {
			*t.slot(known) = int32(i + 1)
		}
	}
	slot := t.slot(key)
	if *slot == 0 {
		t.keys = append(t.keys, key)
		*slot = int32(len(t.keys))
	}
	return *slot - 1
}

func (t *keyTable) slot(key uint64) *int32 {
	for at := key; ; at++ {
		if slot := &t.slots[at&uint64(len(t.slots)-1)]; *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}
