package capacity

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// BusyMinute is one minute of the real usage of a pool's reservations.
type BusyMinute struct {
	start  int64
	busy   []int
	slotMs []*[history.Minute]uint32
	claims Claims
}

// Load turns to another minute.
func (b *BusyMinute) Load(start int64, loads []*history.Series) {
	b.start, b.busy, b.slotMs, b.claims = start, b.busy[:0], b.slotMs[:0], slices.Grow(b.claims[:0], len(loads))
	for i, load := range loads {
		if minute := load.MinuteAt(start); minute != nil {
			b.busy, b.slotMs = append(b.busy, i), append(b.slotMs, minute)
		}
	}
}

// Explain returns where the slots of one of its seconds came from, until the next call.
func (b *BusyMinute) Explain(schedule *Schedule, second uint) Claims {
	b.claims = b.claims[:0]
	for i, minute := range b.slotMs {
		if slotMs := minute[second]; slotMs > 0 {
			b.claims.Add(b.busy[i], float64(slotMs)/1000, 0)
		}
	}
	if len(b.claims) > 0 {
		schedule.At(b.start + int64(second)).Explain(b.claims)
	}
	return b.claims
}
