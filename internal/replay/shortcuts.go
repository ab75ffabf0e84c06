package replay

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// runMinuteQuickly is runMinute with the shortcuts among its phases.
func (s *simulation) runMinuteQuickly(start int) {
	if s.prepareMinute(start) {
		return
	}
	for now := start; now < start+history.Minute; now++ {
		for _, p := range s.pools {
			if len(p.active) == 0 && !p.contested.has(now) {
				continue
			}
			s.resize(p, now)
			for _, r := range p.active {
				if s.submit(r, now); r.hasQueue {
					s.dequeue(r, now)
				}
			}
			s.shareQuickly(p, now)
			s.bill(p, now)
			for _, r := range p.active {
				s.advance(r, now)
				s.advanceBatches(r)
				r.finish(now)
			}
			p.advanceSkipped(now)
		}
		if len(s.stepEnds) > 0 && s.release(now) {
			s.resumeForSteps(now + 1)
		}
	}
}

// shareQuickly claims, grants and divides the slots. It starts again whenever
// what is granted shows that a skipped reservation or a batch must be visited after all.
func (s *simulation) shareQuickly(p *poolState, now int) {
	for again := true; again; {
		p.claims = p.claims[:0]
		for _, r := range p.active {
			r.claim()
		}
		p.claimForSkipped(now)
		s.grant(p, now)
		if len(p.claims) > len(p.active) && s.resumeShort(p, now) {
			continue
		}
		again = false
		for i, r := range p.active {
			r.divide(&p.claims[i], now)
			again = r.hasBatches && r.unbatchIfServed() || again
		}
	}
}
