package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const (
	handoverClasses = 12
	// handoverTrust is the part of the unexplained waiting that is put down to
	// handing over. The rest stays with each job as it was observed.
	handoverTrust = 0.8
	priorExposure = 0.1
)

// calibrate learns from a replay of the real settings. The waiting that it does
// not explain, in jobs of each size, tells how slowly slots are handed over.
func (l *laneRun) calibrate() {
	var classes [handoverClasses]struct{ unexplained, exposure float64 }
	for i, e := range l.effects {
		if j := &l.jobs[i]; e.exposure > 0 {
			classes[j.class].unexplained += float64(j.lost - e.delay)
			classes[j.class].exposure += float64(e.exposure)
		}
	}
	for i, e := range l.effects {
		class, j := classes[l.jobs[i].class], l.origins[i]
		j.handover = float32(handoverTrust * max(0, class.unexplained) / (class.exposure + priorExposure))
		j.real = j.wait(e)
	}
}

// wait returns the seconds that a replay makes a job wait.
func (j *job) wait(e effect) float32 { return e.delay + float32(j.handover*e.exposure) }

// learn takes over what calibration found, wherever the lane's jobs really ran.
func (l *lane) learn() {
	for i, origin := range l.origins {
		l.jobs[i].handover, l.jobs[i].real = origin.handover, origin.real
	}
	l.origins = nil
}

func (f *flow) waited() bool {
	return slices.ContainsFunc(f.jobs, func(j job) bool { return j.lost > 0 })
}

// billCheck compares the autoscaling in a replay of the real settings with what is known of it.
type billCheck struct {
	errorPercent *float64 // against the bill
	excess       float64  // the share that the replay falls short by, if that is believed
	standing     int64    // the lane's slots before autoscaling, at the window's end
}

func checkBill(in *Input, p part, member int, levels capacity.Levels) (check billCheck) {
	lane := p.members[member]
	account, replayed := in.Lanes[lane].Account, levels.SlotSecondsAbove(float64(p.standing))
	_, check.standing = in.Epochs[len(in.Epochs)-1].Alone(lane)
	near := func(reference float64) bool {
		return reference > 0 && math.Abs(replayed/reference-1) <= usage.BillTolerance
	}
	charged, known := account.Charged()
	if known {
		check.errorPercent = new(100 * (replayed/charged - 1))
	}
	switch {
	case known && near(charged):
		check.excess = charged/replayed - 1
	case len(p.members) == 1 && near(account.Metered):
		// The meter is exact only for a lane that shares idle slots with no other.
		check.excess = account.Metered/replayed - 1
	}
	return check
}

// correct returns the slot-seconds that some replayed autoscaling would be billed.
// Nothing is known of the bill for slots that used to be baseline, so those stay as replayed.
func (c billCheck) correct(levels capacity.Levels, above int64, pool capacity.Pool, lane int) float64 {
	_, standing := pool.Alone(lane)
	return levels.SlotSecondsAbove(float64(above)) + c.excess*levels.SlotSecondsAbove(float64(above+max(0, c.standing-standing)))
}
