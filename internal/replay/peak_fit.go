package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// sharpnesses are those that a fit tries. A bill that needs more than the last has another cause.
var sharpnesses = [...]float64{0, edgeSharpness, 0.5, 1.1, 3}

// leastPeakShare is how much of a bill the averages must leave unexplained for spikes to be looked for. They
// slow every replay, and a smaller gap is closed as well by correcting the bill in proportion.
const leastPeakShare = 0.01

// sharpnessesFor returns those that are worth trying for a bill. Without spikes, that is none or the edges.
func sharpnessesFor(metered, charged float64) []float64 {
	if metered >= (1-leastPeakShare)*charged {
		return sharpnesses[:2]
	}
	return sharpnesses[:]
}

// fittedPeaks is what a reservation's bill says of peaks inside a second.
type fittedPeaks struct {
	sharpness   float64
	slotSeconds float64 // that they add to the bill
}

// peakFit bills a reservation's real usage at one sharpness.
type peakFit struct {
	peakFinder
	meter capacity.Meter

	minutes       []history.BilledMinute // as reported, from the one being metered on
	minuteEnd     int64
	soFar, missed float64 // slot-seconds: metered before that minute, and by which the minutes were off
}

// bill meters a minute. It takes the sixty seconds from the minute's second one on, since peaks come a second late.
func (f *peakFit) bill(start int64, served servedMinute) {
	f.raise(start+1, &served)
	f.compareUntil(start)
	served.observeAutoscaled(&f.meter, start)
}

func (f *peakFit) compareUntil(second int64) {
	for ; f.minuteEnd <= second && len(f.minutes) > 0; f.minuteEnd += history.Minute {
		before := f.soFar
		f.soFar = f.meter.BilledBefore(f.minuteEnd)
		if f.minutes[0].Start < f.minuteEnd {
			f.missed += math.Abs(f.soFar - before - float64(f.minutes[0].SlotSeconds))
			f.minutes = f.minutes[1:]
		}
	}
}

// peaksOf returns the sharpness that gives a bill, between those that were tried. The peaks at the edges of work
// make a hold start earlier more than they raise it, so a total can hide them. The single minutes show them.
func peaksOf(tried []peakFit, charged float64) (peaks fittedPeaks) {
	var added [len(sharpnesses)]float64
	for i := range tried {
		tried[i].compareUntil(math.MaxInt64)
		added[i] = tried[i].meter.Close().SlotSecondsAbove(0) - tried[0].meter.Close().SlotSecondsAbove(0)
	}
	if tried[1].missed < tried[0].missed {
		peaks = fittedPeaks{edgeSharpness, added[1]}
	}
	if len(tried) < len(sharpnesses) {
		return peaks
	}
	wanted := charged - tried[0].meter.Close().SlotSecondsAbove(0)
	for i, sharpness := range sharpnesses {
		if more := added[i] - peaks.slotSeconds; more > 0 && sharpness > peaks.sharpness {
			share := clamp((wanted-peaks.slotSeconds)/more, 0, 1)
			peaks = fittedPeaks{peaks.sharpness + share*(sharpness-peaks.sharpness), peaks.slotSeconds + share*more}
		}
	}
	return peaks
}

// fitPeaks finds the sharpness at which the usage of each of a pool's reservations gives its reported bill.
func (r *record) fitPeaks(pool *RealPool) {
	demands, fits := make([]usage.Demand, len(pool.Reservations)), make([][]peakFit, len(pool.Reservations))
	for i, reservation := range pool.Reservations {
		if reservation.Name == history.OnDemand {
			continue
		}
		place := r.places[reservation.Name]
		demands[i] = usage.Demand{Load: r.loadOf(place), Growth: 1}
		if charged, known := place.account.Charged(); known && !place.mostlyCoarse() {
			for _, sharpness := range sharpnessesFor(place.account.Metered, charged) {
				fits[i] = append(fits[i], peakFit{
					peakFinder: peakFinder{peakShape: shapeOf(sharpness), epochs: pool.Epochs, index: i},
					meter:      capacity.NewMeter(pool.Epochs, i),
					minutes:    place.account.Billed, minuteEnd: r.window.Start + history.Minute,
				})
			}
		}
	}
	if !slices.ContainsFunc(fits, func(f []peakFit) bool { return f != nil }) {
		return
	}
	served, schedule := make([]servedMinute, len(demands)), capacity.NewSchedule(pool.Epochs)
	billMinute := func(start int64) {
		for i, tried := range fits {
			if tried != nil && (served[i].seconds != 0 || tried[0].holdsBack()) {
				for k := range tried {
					tried[k].bill(start, served[i])
				}
				served[i].clear()
			}
		}
	}
	var busy usage.BusyMinute
	for start := r.window.Start; start < r.window.End+history.Minute; start += history.Minute {
		busy.Load(start, demands)
		for k := range int64(history.Minute) {
			for _, c := range busy.Explain(schedule.At(start+k), k) {
				served[c.Reservation].note(uint(k+history.Minute-1)%history.Minute, &c)
			}
			if k == 0 {
				billMinute(start - history.Minute)
			}
		}
	}
	for i, tried := range fits {
		if tried != nil {
			place := r.places[pool.Reservations[i].Name]
			charged, _ := place.account.Charged()
			place.peaks = peaksOf(tried, charged)
		}
	}
}

// sharpnessOf returns that of some workloads together. Work that ran where nothing autoscales,
// on demand or on a baseline alone, has no bill to show its peaks, so it is taken to be like the rest.
func (r *record) sharpnessOf(workloads []int) float64 {
	var usual, billed, own, all float64
	for i := range r.observed {
		if w := &r.observed[i]; w.place.account.Metered+w.place.peaks.slotSeconds > 0 && !w.place.mostlyCoarse() {
			usual, billed = usual+w.place.peaks.sharpness*float64(w.SlotMs), billed+float64(w.SlotMs)
		}
	}
	for _, i := range workloads {
		w := &r.observed[i]
		sharpness := w.place.peaks.sharpness
		if !w.place.autoscales() && !w.place.mostlyCoarse() {
			sharpness = usual / max(1, billed)
		}
		own, all = own+sharpness*float64(w.SlotMs), all+float64(w.SlotMs)
	}
	return own / max(1, all)
}

func (p *realPlace) autoscales() bool {
	return slices.ContainsFunc(p.epochs, func(e capacity.Epoch) bool {
		return capacity.Autoscalable(e.Reservations[p.index]) > 0
	})
}
