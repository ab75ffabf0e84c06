package explain

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// ledger divides a scope's jobs among projects or groups, with what each part used and pays.
type ledger struct {
	entries []entry
	of      []int32 // by job: its entry, or billing.NoPart
	unused  float64 // the cost of the slots that no job can be charged for
}

type entry struct {
	heading
	amounts
}

// heading says which jobs an entry has.
type heading struct {
	name, reservation string
	day               int64 // of their creation, in a ledger that tells days apart
}

type amounts struct {
	work   history.ProjectTotals
	charge billing.Charge
}

func (a amounts) plus(other amounts) amounts {
	return amounts{a.work.Plus(other.work), a.charge.Plus(other.charge)}
}

func newLedger(h History) *ledger {
	return &ledger{of: slices.Repeat([]int32{billing.NoPart}, len(h.Jobs.Jobs))}
}

// dayOf returns the day under which a job is entered, as in history.GroupKey.
func dayOf(job *history.Job, window history.Period) int64 {
	return history.FloorTo(max(job.CreatedMs/1000, window.Start), history.Day)
}

// charged fills in what each entry pays, for slots or on demand.
func (l *ledger) charged(h History, chargeback *billing.Chargeback) *ledger {
	parts := make([]billing.Part, len(l.entries))
	for k, e := range l.entries {
		parts[k] = billing.Part{Reservation: e.reservation, SlotMs: e.work.SlotMs, Scale: 1}
	}
	paid, unused := chargeback.Share(h.Jobs.Jobs, h.Sampling, parts, l.of)
	l.unused = unused
	onDemand := h.Scope.Streams.In(history.OnDemand).Work()
	for k := range l.entries {
		e := &l.entries[k]
		e.charge = paid[k]
		if e.reservation == history.OnDemand {
			e.charge.Used = h.Tariff.OnDemandShare(e.work, onDemand)
		}
	}
	return l
}

// byName sums the entries, with result.Unused if there is such a cost.
func (l *ledger) byName() map[string]amounts {
	sums := map[string]amounts{}
	for _, e := range l.entries {
		sums[e.name] = sums[e.name].plus(e.amounts)
	}
	if l.unused > 0 {
		sums[result.Unused] = amounts{charge: billing.Charge{Idle: l.unused}}
	}
	return sums
}

// byKey sums amounts by the key that each name has in a result.
func byKey(byName map[string]amounts, keys map[string]string) map[string]amounts {
	sums := map[string]amounts{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sums[keys[name]] = sums[keys[name]].plus(byName[name])
	}
	return sums
}

// shares describes a ledger under the keys of a result. Without a comparison, previous is nil.
func shares(
	h History, l *ledger, known bool, previous map[string]amounts, keys map[string]string,
) map[string]result.Share {
	now, before := byKey(l.byName(), keys), byKey(previous, keys)
	for key := range before {
		now[key] = now[key].plus(amounts{}) // What has stopped is still listed.
	}
	observed, peakSlotMs := observe(h, l, now, keys)
	listed := map[string]result.Share{}
	for key, own := range now {
		onDemand, priced := h.Tariff.OnDemand(own.work)
		listed[key] = result.Share{
			SlotHours: slotHours(own.work.SlotMs), JobCount: own.work.Jobs, P95Seconds: observed[key].p95Seconds(),
			PeakSharePercent:    result.Round(usage.Percent(float64(observed[key].peakSlotMs), float64(peakSlotMs))),
			OnDemandMonthlyCost: result.MoneyIf(priced && key != result.Unused, onDemand),
			MonthlyCost:         result.MoneyIf(known, own.charge.Total()),
			PreviousMonthlyCost: result.MoneyIf(previous != nil, before[key].charge.Total()),
		}
	}
	return listed
}

// observation is what some jobs show that their totals do not.
type observation struct {
	durationsMs []int64
	weights     []uint32 // nil where no job stands for others
	jobs        int64    // the sum of the weights
	peakSlotMs  int64
}

func observe(
	h History, l *ledger, listed map[string]amounts, keys map[string]string,
) (byKey map[string]*observation, peakSlotMs int64) {
	window, peaks, sampling := h.Scope.Location.Window(), h.Scope.Peaks(), h.Sampling
	byKey = map[string]*observation{}
	for key, own := range listed {
		byKey[key] = &observation{durationsMs: make([]int64, 0, own.work.Jobs/max(1, sampling.OneIn))}
	}
	byEntry, others := make([]*observation, len(l.entries)), byKey[result.Others]
	for k, e := range l.entries {
		byEntry[k] = byKey[keys[e.name]]
	}
	for i, k := range l.of {
		if k == billing.NoPart {
			continue
		}
		job := h.Jobs.Jobs[i]
		o, weight := byEntry[k], sampling.Weight(job)
		if o != others && job.EndedMs != 0 && window.Contains(job.CreatedMs/1000) {
			o.durationsMs, o.jobs = append(o.durationsMs, max(0, job.EndedMs-job.CreatedMs)), o.jobs+weight
			if !sampling.KeepsAll() {
				o.weights = append(o.weights, uint32(weight))
			}
		}
		atPeak := weight * peaks.SlotMsOf(job)
		o.peakSlotMs, peakSlotMs = o.peakSlotMs+atPeak, peakSlotMs+atPeak
	}
	return byKey, peakSlotMs
}

// p95Seconds is nil without finished jobs.
func (o *observation) p95Seconds() *float64 {
	if o.jobs == 0 {
		return nil
	}
	ms := percentile.Weighted(o.durationsMs, o.weights, percentile.Rank(o.jobs, 95))[0]
	return new(float64(history.RoundDuration(ms)) / 1000)
}
