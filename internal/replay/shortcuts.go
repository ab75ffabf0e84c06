package replay

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// runMinuteQuickly is runMinute with the shortcuts among its phases.
func (s *simulation) runMinuteQuickly(start int) {
	if s.skipMinute(start) {
		return
	}
	for now := start; now < start+history.Minute; now++ {
		for _, p := range s.pools {
			s.resize(p, now)
			s.submit(p, now)
			s.dequeue(p, now)
			s.shareQuickly(p, now)
			s.bill(p, now)
			s.advance(p, now)
			s.advanceBatches(p)
			s.finish(p, now)
			s.advanceSkipped(p, now)
		}
		if s.release(now) {
			s.resumeForSteps(now + 1)
		}
	}
}

// shareQuickly claims, grants and divides the slots. It starts again whenever
// what is granted shows that a skipped reservation or a batch must be visited after all.
func (s *simulation) shareQuickly(p *poolState, now int) {
	for {
		s.claim(p)
		p.claimForSkipped(now)
		s.grant(p, now)
		if s.resumeShort(p, now) {
			continue
		}
		s.divide(p, now)
		if !s.unbatchIfServed(p) {
			return
		}
	}
}
