package replay

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Work units wait even while slots are free, and Google does not say why. More slots would not cure that
// background wait, so it stays in a job's profile. The seconds that were not full show how long it is for
// each second of work. In full seconds, only the waiting beyond that is taken for a shortage of slots.

// backgroundPrior is the seconds of work for which a wider estimate counts beside a narrower one.
const backgroundPrior = 30

// waitingTime sums some seconds of jobs: the least time that their work could take, and the rest.
type waitingTime struct{ working, waiting float64 }

func (t *waitingTime) add(more waitingTime) {
	t.working, t.waiting = t.working+more.working, t.waiting+more.waiting
}

// ratio returns the waiting for each second of work, which is near a prior where there is little work to go by.
func (t *waitingTime) ratio(prior float64) float64 {
	return (t.waiting + backgroundPrior*prior) / (t.working + backgroundPrior)
}

// waitingTimes are by the class of a job's work.
type waitingTimes [workClasses]struct{ free, full waitingTime }

func waitingTimesOf(jobs []observedJob, window *history.Window) (times waitingTimes) {
	for _, j := range jobs {
		class := &times[classOf(j.SlotMs())]
		j.eachSecond(window, nil, func(s jobSecond) {
			sum := &class.free
			if s.full {
				sum = &class.full
			}
			sum.add(waitingTime{s.least, s.took - s.least})
		})
	}
	return times
}

// setBackground sets what share of each stream's waiting in full seconds is background wait. A stream that is
// seldom free leans on the whole location, and each class there on the one below, as large jobs leave few slots free.
func setBackground(streams []*stream, times []waitingTimes) {
	var usual float64
	for class := range workClasses {
		var free waitingTime
		for i := range times {
			free.add(times[i][class].free)
		}
		usual = free.ratio(usual)
		for i, s := range streams {
			if own := times[i][class].free.ratio(usual); own > 0 {
				s.background[class] = min(1, own/times[i][class].full.ratio(own))
			}
		}
	}
}

// learnService learns from the history what Google does not publish: which peaks
// are billed, how large work units are, and how long they wait beside free slots.
func (r *record) learnService(ctx context.Context) error {
	group, first := errgroup.WithContext(ctx)
	for i := range r.pools {
		goOnCore(first, group, func() { r.fitPeaks(&r.pools[i]) })
	}
	for name, place := range r.places {
		goOnCore(first, group, func() { r.findLimits(name, place) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	times := make([]waitingTimes, len(r.streams))
	group, ctx = errgroup.WithContext(ctx)
	for i, s := range r.streams {
		goOnCore(ctx, group, func() {
			jobs := r.sampleOf(s.workloads)
			s.slotsPerUnit, s.unitSeconds = slotsPerUnit(jobs), unitSeconds(jobs)
			times[i] = waitingTimesOf(jobs, &r.window)
		})
	}
	err := group.Wait()
	setBackground(r.streams, times)
	return err
}
