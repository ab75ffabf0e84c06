package files

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// With an average gap over sparseSampleMs, samples hide bursts much as a total does. Over uselessSampleMs,
// they are not worth the seconds that they would make.
const sparseSampleMs, uselessSampleMs = 10_000, 600_000

// samplesLack is what the samples in a job's timeline array do not show. A larger value is worse.
type samplesLack uint8

const (
	lacksRunnable samplesLack = 1 << iota
	lacksBursts               // They are too far apart.
	lacksEnd                  // The job was still running.
)

// addSamples gives a row of JOBS seconds from its timeline array. Each
// sample has the time since the job's start, its slot time so far, and its runnable units.
func (w *jobReader) addSamples(part *partSeconds, read *jobFacts, samples [][3]int64) error {
	samples = slices.DeleteFunc(samples, func(s [3]int64) bool { return s[0] <= 0 })
	if len(samples) == 0 {
		return nil
	}
	slices.SortFunc(samples, func(a, b [3]int64) int { return slices.Compare(a[:], b[:]) })
	var sampledMs, mostRunnable int64 = 0, null
	for i := range samples {
		sampledMs, mostRunnable = max(sampledMs, samples[i][1]), max(mostRunnable, samples[i][2])
		samples[i][1] = sampledMs
	}
	lastMs := samples[len(samples)-1][0]
	startMs, runMs := read.startMs(), min(lastMs, maxJobDays*history.Day*1000)
	if read.EndedMs != null {
		runMs = max(1, read.EndedMs-startMs)
	}
	totalMs := read.SlotMs
	if totalMs == null {
		totalMs = sampledMs
	}
	if runMs > lastMs+1000 && totalMs > sampledMs { // The rest of the work came after the last sample.
		samples, lastMs, sampledMs = append(samples, [3]int64{runMs, totalMs, 0}), runMs, totalMs
	}
	gapMs := min(lastMs, runMs) / int64(len(samples))
	if sampledMs == 0 || gapMs > uselessSampleMs {
		return nil
	}
	part.flags = partFlags{Sampled: true, HasIdleEnd: true}
	if gapMs > sparseSampleMs {
		part.flags.Lacks |= lacksBursts
	}
	if mostRunnable == null {
		part.flags.Lacks |= lacksRunnable
	}
	if read.EndedMs == null {
		part.flags.Lacks |= lacksEnd
	}
	firstSecond, endSecond := startMs/1000, (startMs+min(lastMs, runMs)-1)/1000+1
	if w.store.sampledSeconds.Add(endSecond-firstSecond) > w.store.secondsForBytes() {
		return w.store.limits.longJobsFault()
	}
	part.from, part.SlotMs = firstSecond, w.makeRoom(int(endSecond-firstSecond))
	if mostRunnable > 0 {
		part.Runnable = w.makeRoom(part.Len())
	}

	// The samples are fitted to the job's own duration and total, which rule where they differ.
	timeScale, workScale := max(1, float64(lastMs)/float64(runMs)), float64(totalMs)/float64(sampledMs)
	var before [3]int64
	var given int64
	for second := firstSecond; second < endSecond; second++ {
		elapsed := min(float64(lastMs), float64((second+1)*1000-startMs)*timeScale)
		for float64(samples[0][0]) < elapsed {
			before, samples = samples[0], samples[1:]
		}
		share := (elapsed - float64(before[0])) / float64(samples[0][0]-before[0])
		due := int64(math.Round(workScale * (float64(before[1]) + share*float64(samples[0][1]-before[1]))))
		if second == endSecond-1 {
			due = totalMs
		}
		part.SlotMs[second-firstSecond] = uint32(min(max(0, due-given), largestPerPeriod))
		part.SetRunnable(int(second-firstSecond), storedUnits(samples[0][2]))
		given = due
	}
	return nil
}

// compareSamples ranks two downloads of a job's samples: by the work that they show, and then by what they lack.
// Their content settles a tie, so that the order of reading changes nothing.
func compareSamples(a, b jobPart) int {
	x, y := a.draft, b.draft
	return cmp.Or(
		cmp.Compare(x.SlotMs(), y.SlotMs()), cmp.Compare(b.Flags.Lacks, a.Flags.Lacks),
		cmp.Compare(x.FirstSecond, y.FirstSecond),
		slices.Compare(x.Timeline.SlotMs, y.Timeline.SlotMs), slices.Compare(x.Timeline.Runnable, y.Timeline.Runnable),
	)
}
