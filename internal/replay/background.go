package replay

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Work units wait even while slots are free, and Google does not say why. More slots would not cure that
// background wait, so it stays in a job's profile. Seconds with slots to spare show how long it is for
// each second of work. In fuller ones, only the waiting beyond that is taken for a shortage of slots.
const (
	// backgroundPrior is the seconds of work for which a wider estimate counts beside a narrower one.
	backgroundPrior = 30
	// widerStages is how much more background wait there may be once busy seconds count, in which wider stages run.
	widerStages = 1.25
)

// backgroundShares are the shares of waiting that more slots would not cure, by fullness.
type backgroundShares [stalled + 1]float64

// waitingTime sums some seconds of jobs: the least time that their work could take, and the rest.
type waitingTime struct{ working, waiting float64 }

func (t *waitingTime) add(more waitingTime) {
	t.working, t.waiting = t.working+more.working, t.waiting+more.waiting
}

// ratio returns the waiting for each second of work, which is near a prior where there is little work to go by.
func (t *waitingTime) ratio(prior float64) float64 {
	return (t.waiting + backgroundPrior*prior) / (t.working + backgroundPrior)
}

// waitingTimes are by the class of a job's work, and by fullness.
type waitingTimes [workClasses][stalled + 1]waitingTime

func waitingTimesOf(jobs []observedJob, window *history.Window) (times waitingTimes) {
	for _, j := range jobs {
		class := &times[classOf(j.SlotMs())]
		j.eachSecond(window, nil, func(s jobSecond) { class[s.fullness].add(waitingTime{s.least, s.took - s.least}) })
	}
	return times
}

// shareWhileBusy returns the share of a location's waiting in busy seconds that its roomy ones explain.
func shareWhileBusy(times []waitingTimes) float64 {
	var inRoomy, inBusy waitingTime
	for i := range times {
		for _, class := range times[i] {
			inRoomy.add(class[roomy])
			inBusy.add(class[busy])
		}
	}
	if inBusy.waiting == 0 {
		return 1
	}
	explained := widerStages * inRoomy.ratio(inBusy.ratio(0)) * (inRoomy.working + inBusy.working)
	return clamp((explained-inRoomy.waiting)/inBusy.waiting, 0, 1)
}

// setBackground sets each stream's background shares. One that seldom has slots to spare leans on the
// whole location, and each class there on the one below, since large jobs leave few slots free.
func setBackground(streams []*stream, times []waitingTimes) {
	whileBusy := shareWhileBusy(times)
	var usual float64
	for class := range workClasses {
		var all waitingTime
		own := make([]waitingTime, len(streams))
		for i := range times {
			t := &times[i][class]
			own[i] = waitingTime{t[roomy].working + t[busy].working, t[roomy].waiting + whileBusy*t[busy].waiting}
			all.add(own[i])
		}
		usual = all.ratio(usual)
		for i, s := range streams {
			s.background[class] = backgroundShares{roomy: 1, busy: whileBusy}
			if ratio := own[i].ratio(usual); ratio > 0 {
				s.background[class][full] = min(1, ratio/times[i][class][full].ratio(ratio))
			}
		}
	}
}

// learnService learns from the history what Google does not publish:
// how large work units are, and how long they wait beside free slots.
func (r *record) learnService(ctx context.Context) error {
	group, first := errgroup.WithContext(ctx)
	for name, place := range r.places {
		goOnCore(first, group, func() { r.findLimits(name, place) })
		if place.epochs != nil {
			goOnCore(first, group, func() { r.findBusy(place) })
		}
		if place.epochs != nil && place.coarseSlotMs > 0 {
			goOnCore(first, group, func() { r.listSupply(place) })
		}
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
