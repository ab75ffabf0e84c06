package history

import "slices"

// A rounded duration has four significant digits: up to exactDurations of its unit, which is a power of ten.
const (
	exactDurations     = 10_000
	durationsPerDecade = exactDurations - exactDurations/10
)

// Durations counts finished jobs by their milliseconds, as RoundDuration gives them. Without jobs it is empty.
type Durations []uint32

// RoundDuration rounds half up to four significant digits, which bounds the
// size of a histogram and moves no value by more than 0.05%.
func RoundDuration(ms int64) int64 { return durationAt(placeOf(ms)) }

// placeOf returns a duration's index in Durations.
func placeOf(ms int64) int {
	place, halves := 0, 2*max(0, ms)
	for ; halves >= 2*exactDurations; halves /= 10 {
		place += durationsPerDecade
	}
	return place + int(halves+1)/2
}

func durationAt(place int) int64 {
	unit := int64(1)
	for ; place > exactDurations; place -= durationsPerDecade {
		unit *= 10
	}
	return int64(place) * unit
}

// Add counts some jobs of one duration.
func (d *Durations) Add(ms, jobs int64) {
	place := placeOf(ms)
	d.extend(place + 1)
	(*d)[place] += uint32(jobs)
}

func (d *Durations) extend(places int) {
	if places > len(*d) {
		*d = slices.Grow(*d, places-len(*d))[:places]
	}
}

// AddAll counts other jobs.
func (d *Durations) AddAll(other Durations) {
	d.extend(len(other))
	for place, jobs := range other {
		(*d)[place] += jobs
	}
}

// All yields each duration that some jobs have, from the shortest.
func (d Durations) All(yield func(ms, jobs int64) bool) {
	for place, jobs := range d {
		if jobs > 0 && !yield(durationAt(place), int64(jobs)) {
			return
		}
	}
}
