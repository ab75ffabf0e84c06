package replay

// A replay reads each profile a second at a time, between other work, so it would wait for main memory once for
// every cache line. Reading the lines of the next jobs together lets the processor wait for many at once.
const (
	prefetchedJobs    = 64
	prefetchedSeconds = 512
	secondsPerLine    = 16
)

type prefetcher struct {
	prefetched int    // arrivals
	checksum   uint32 // It only keeps the compiler from dropping the reads.
}

func (r *reservationState) prefetch() {
	r.prefetched = min(r.nextArrival+prefetchedJobs, len(r.arrivals))
	sum := r.checksum
	for i := r.nextArrival; i < r.prefetched; i++ {
		profile := r.reading.profiles[r.arrivals[i].job]
		last := min(len(profile), prefetchedSeconds) - 1
		for k := 0; k < last+secondsPerLine && last >= 0; k += secondsPerLine {
			sum += profile[min(k, last)]
		}
	}
	r.checksum = sum
}
