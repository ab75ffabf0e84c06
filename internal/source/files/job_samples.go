package files

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// With an average gap over sparseSampleMs, samples hide bursts much as a total does. Over uselessSampleMs,
// they are not worth the seconds that they would make.
const sparseSampleMs, uselessSampleMs = 10_000, 600_000

// addSamples gives a job seconds from the timeline array of its row in JOBS, unless it has better ones. Each
// sample has the time since the job's start, its slot time so far, and its runnable units.
func (w *jobReader) addSamples(j, read *jobRecord, samples [][3]int64) error {
	samples = slices.DeleteFunc(samples, func(s [3]int64) bool { return s[0] <= 0 })
	if len(samples) == 0 || j.to != 0 && (!j.sampled || read.slotMs < j.slotMs || read.unfinished && j.endedMs != null) {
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
	if !read.unfinished {
		runMs = max(1, read.endedMs-startMs)
	}
	totalMs := read.slotMs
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
	j.dropSeconds()
	j.sampled, j.samplesLack = true, 0
	if gapMs > sparseSampleMs {
		j.samplesLack |= lacksBursts
	}
	if mostRunnable == null {
		j.samplesLack |= lacksRunnable
	}
	firstSecond, endSecond := startMs/1000, (startMs+min(lastMs, runMs)-1)/1000+1
	if err := w.store.reserve(j, firstSecond, endSecond, &w.seconds); err != nil {
		return err
	}

	// The samples are fitted to the job's own duration and total, which rule where they differ.
	timeScale, workScale := max(1, float64(lastMs)/float64(runMs)), float64(totalMs)/float64(sampledMs)
	rows := &secondRows{from: firstSecond, to: endSecond}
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
		rows.add(second, min(max(0, due-given), largestPerPeriod), samples[0][2])
		given = due
	}
	_, _, err := w.store.addSeconds(j, rows, &w.seconds)
	return err
}
