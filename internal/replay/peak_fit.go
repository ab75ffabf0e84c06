package replay

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// sharpnesses are those that a fit tries. A bill that needs more than the last has another cause.
var sharpnesses = [...]float64{edgeSharpness, 0.4, 1, 3}

// fittedPeaks is what a reservation's bill says of peaks inside a second.
type fittedPeaks struct {
	sharpness   float64
	slotSeconds float64 // that they add to the bill
}

// peakFit bills a reservation's real usage at one sharpness.
type peakFit struct {
	peakFinder
	meter capacity.Meter
}

func (f *peakFit) bill(second int64, _, autoscaled float64) {
	if autoscaled > 0 {
		f.meter.Observe(second, 1, autoscaled)
	}
}

// fitPeaks finds the sharpness at which the usage of each of a pool's reservations gives its reported bill.
func (r *record) fitPeaks(pool *RealPool) {
	loads, fits := make([]*history.Series, len(pool.Reservations)), make([][]peakFit, len(pool.Reservations))
	for i, reservation := range pool.Reservations {
		if reservation.Name == history.OnDemand {
			continue
		}
		place := r.places[reservation.Name]
		loads[i] = r.loadOf(place)
		if charged, _ := place.account.Charged(); charged > place.account.Metered && !place.mostlyCoarse() {
			for _, sharpness := range sharpnesses {
				finder := peakFinder{sharpness: sharpness, epochs: pool.Epochs, index: i}
				fits[i] = append(fits[i], peakFit{finder, capacity.NewMeter(pool.Epochs, i)})
			}
		}
	}
	if !slices.ContainsFunc(fits, func(f []peakFit) bool { return f != nil }) {
		return
	}
	r.explain(pool.Epochs, loads, func(second int64, c *capacity.Claim) {
		for k := range fits[c.Reservation] {
			f := &fits[c.Reservation][k]
			f.observe(second, min(c.Demand, c.Open), c.Autoscaled, f.bill)
		}
	})
	for i, tried := range fits {
		for k := range tried {
			f, place := &tried[k], r.places[pool.Reservations[i].Name]
			f.flush(f.bill)
			charged, _ := place.account.Charged()
			soFar := place.account.Metered + place.peaks.slotSeconds
			if more := f.meter.Close().SlotSecondsAbove(0) - soFar; more > 0 {
				share := clamp((charged-soFar)/more, 0, 1)
				place.peaks.sharpness += share * (f.sharpness - place.peaks.sharpness)
				place.peaks.slotSeconds += share * more
			}
		}
	}
}

// explain visits each second of a pool's usage, with where its slots came from.
func (r *record) explain(epochs []capacity.Epoch, loads []*history.Series, visit func(int64, *capacity.Claim)) {
	schedule, claims := capacity.NewSchedule(epochs), make(capacity.Claims, 0, len(loads))
	minutes := make([]*[history.Minute]uint32, len(loads))
	var busy []int
	for start := r.window.Start; start < r.window.End; start += history.Minute {
		busy = busy[:0]
		for i, load := range loads {
			if minutes[i] = load.MinuteAt(start); minutes[i] != nil {
				busy = append(busy, i)
			}
		}
		for k := int64(0); k < history.Minute && len(busy) > 0; k++ {
			claims = claims[:0]
			for _, i := range busy {
				if slotMs := minutes[i][k]; slotMs > 0 {
					claims.Add(i, float64(slotMs)/1000, 0)
				}
			}
			schedule.At(start + k).Explain(claims)
			for i := range claims {
				visit(start+k, &claims[i])
			}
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
