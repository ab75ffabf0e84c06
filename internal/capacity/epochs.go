package capacity

import (
	"slices"
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Epoch is a stretch of time in which nothing about a pool changed.
type Epoch struct {
	history.Period
	Pool
	Commitments []history.CommitmentChange // those in effect
}

// Owned is what a pool is made of, through time.
type Owned struct {
	Reservations        []*history.Reservation // in the order of each epoch's settings
	Commitments         []*history.Commitment
	ReservationFairness bool
}

// At returns the pool as it stood at a second. A reservation that did not exist has no slots.
func (o Owned) At(second int64) Epoch {
	epoch := Epoch{Period: history.Period{Start: second, End: second + 1}}
	epoch.ReservationFairness = o.ReservationFairness
	for _, reservation := range o.Reservations {
		settings, exists := reservation.At(second)
		settings = InEdition(reservation.Edition, settings)
		settings.IgnoreIdle = settings.IgnoreIdle || !exists
		epoch.Reservations = append(epoch.Reservations, settings)
	}
	for _, commitment := range o.Commitments {
		if inEffect := commitment.At(second); inEffect.Slots > 0 {
			epoch.Committed += inEffect.Slots
			epoch.Commitments = append(epoch.Commitments, inEffect)
		}
	}
	return epoch
}

// Epochs cuts a period at each change.
func (o Owned) Epochs(period history.Period) []Epoch {
	cuts := []int64{period.Start}
	for _, reservation := range o.Reservations {
		cuts = append(cuts, reservation.Created)
		for _, change := range reservation.Changes {
			cuts = append(cuts, change.At)
		}
	}
	for _, commitment := range o.Commitments {
		for _, change := range commitment.Changes {
			cuts = append(cuts, change.At)
		}
	}
	cuts = slices.DeleteFunc(cuts, func(cut int64) bool { return cut != period.Start && !period.Contains(cut) })
	slices.Sort(cuts)
	var epochs []Epoch
	for _, cut := range slices.Compact(cuts) {
		epoch := o.At(cut)
		epoch.End = period.End
		if len(epochs) > 0 {
			last := &epochs[len(epochs)-1]
			if slices.Equal(last.Reservations, epoch.Reservations) &&
				slices.EqualFunc(last.Commitments, epoch.Commitments, sameTerms) {
				continue
			}
			last.End = cut
		}
		epochs = append(epochs, epoch)
	}
	return epochs
}

func sameTerms(a, b history.CommitmentChange) bool { return a.Slots == b.Slots && a.Plan == b.Plan }

// EpochAt returns the index of the epoch in force at a second. The first and the last go on for ever.
func EpochAt(epochs []Epoch, second int64) int {
	return sort.Search(len(epochs)-1, func(i int) bool { return second < epochs[i].End })
}

// AloneThrough is Pool.Alone for some epochs: the average standing slots, and those with the most autoscaling on top.
func AloneThrough(epochs []Epoch, reservation int) (reach, standing int64) {
	var slotSeconds, seconds, autoscalable int64
	for _, epoch := range epochs {
		reach, standing := epoch.Alone(reservation)
		slotSeconds, seconds = slotSeconds+standing*epoch.Seconds(), seconds+epoch.Seconds()
		autoscalable = max(autoscalable, reach-standing)
	}
	return slotSeconds/seconds + autoscalable, slotSeconds / seconds
}

// Schedule hands out the Sharer of each second, for seconds in ascending
// order. The last epoch goes on for ever.
type Schedule struct {
	epochs []Epoch
	sharer *Sharer
}

// NewSchedule starts at the first epoch.
func NewSchedule(epochs []Epoch) Schedule { return Schedule{epochs, NewSharer(epochs[0].Pool)} }

// At returns the sharer in force at a second.
func (s *Schedule) At(second int64) *Sharer {
	if second >= s.epochs[0].End && len(s.epochs) > 1 {
		s.advance(second)
	}
	return s.sharer
}

// Epoch returns the one in force at a second.
func (s *Schedule) Epoch(second int64) *Epoch {
	s.At(second)
	return &s.epochs[0]
}

// Settings returns a reservation's settings at a second.
func (s *Schedule) Settings(second int64, reservation int) *history.Settings {
	return &s.Epoch(second).Reservations[reservation]
}

// Lasts reports whether the sharer last handed out is in force until a second.
func (s *Schedule) Lasts(until int64) bool { return len(s.epochs) == 1 || until <= s.epochs[0].End }

func (s *Schedule) advance(second int64) {
	for second >= s.epochs[0].End && len(s.epochs) > 1 {
		s.epochs = s.epochs[1:]
	}
	s.sharer = NewSharer(s.epochs[0].Pool)
}
