package capacity

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Claim is what one reservation asks for in one second, and what it is given.
type Claim struct {
	Reservation int
	Demand      float64
	Projects    int // with work to run

	Borrowed   float64
	Autoscaled float64
	Open       float64 // the most that it could have had; it is served the lesser of this and Demand
}

// Claims are those of one second. Make them with room for every reservation.
type Claims []Claim

// Add writes a claim in place, as appending a whole value is slow in the loops over seconds.
// What it is given is stale until the slots are handed out.
func (claims *Claims) Add(reservation int, demand float64, projects int) {
	*claims = (*claims)[:len(*claims)+1]
	c := &(*claims)[len(*claims)-1]
	c.Reservation, c.Demand, c.Projects = reservation, demand, projects
}

// Sharer hands out a pool's slots. It is not safe for concurrent use.
type Sharer struct {
	rules         []rule
	idle          float64 // when nothing runs
	byReservation bool
	groups        *group // nil without groups
	shares        []share
}

// rule is a reservation's settings, reduced to limits.
type rule struct {
	baseline, borrowable, autoscalable, ceiling float64
	reach, standing                             float64 // see Pool.Alone
}

// NewSharer prepares a pool for sharing.
func NewSharer(pool Pool) *Sharer {
	s := &Sharer{idle: float64(pool.Standing()), byReservation: pool.SharesByReservation()}
	for _, reservation := range pool.Reservations {
		reach, standing := alone(reservation, int64(s.idle))
		r := rule{
			baseline: float64(reservation.Baseline), autoscalable: float64(Autoscalable(reservation)), ceiling: math.Inf(1),
			reach: float64(reach), standing: float64(standing),
		}
		if reservation.Mode != history.NoScalingMode {
			r.ceiling = float64(reservation.MaxSlots)
		}
		if Borrows(reservation) {
			r.borrowable = r.ceiling - r.baseline
		}
		s.rules = append(s.rules, r)
	}
	if slices.ContainsFunc(pool.Reservations, func(s history.Settings) bool { return s.Group != "" }) {
		s.groups = newGroups(pool)
	}
	return s
}

// Share serves each claim from its baseline, then idle slots, then autoscaling.
// Reservations without a claim use nothing. It reports whether several competed for too few idle slots.
func (s *Sharer) Share(claims []Claim) (rationed bool) {
	if len(claims) != 1 {
		return s.shareAmong(claims)
	}
	c := &claims[0]
	r := &s.rules[c.Reservation]
	fixed := min(c.Demand, r.standing)
	c.Open, c.Borrowed, c.Autoscaled = r.reach, fixed-min(c.Demand, r.baseline), min(c.Demand, r.reach)-fixed
	return false
}

func (s *Sharer) shareAmong(claims []Claim) (rationed bool) {
	idle, wanted := s.idle, 0.0
	for i := range claims {
		c := &claims[i]
		r := &s.rules[c.Reservation]
		own := min(c.Demand, r.baseline)
		c.Borrowed = min(c.Demand-own, r.borrowable)
		idle -= own
		wanted += c.Borrowed
	}
	left := idle - wanted
	rationed = left < 0
	if rationed {
		s.ration(claims, idle)
		left = 0
	}
	for i := range claims {
		c := &claims[i]
		r := &s.rules[c.Reservation]
		unused := r.baseline - min(c.Demand, r.baseline)
		c.Open = r.baseline + r.autoscalable + min(r.borrowable, c.Borrowed+left-min(left, unused))
		c.Open = min(c.Open, r.ceiling)
		c.Autoscaled = min(c.Demand, c.Open) - (r.baseline - unused) - c.Borrowed
	}
	return rationed
}

// ration cuts what the claims would borrow down to the idle slots that there are.
func (s *Sharer) ration(claims []Claim, idle float64) {
	if s.groups != nil {
		s.groups.ration(claims, s.rules)
		return
	}
	s.shares = s.shares[:0]
	for i := range claims {
		if c := &claims[i]; c.Borrowed > 0 {
			weight := float64(max(1, c.Projects))
			if s.byReservation {
				weight = 1
			}
			s.shares = append(s.shares, share{want: c.Borrowed, weight: weight})
		}
	}
	split(s.shares, max(0, idle))
	shares := s.shares
	for i := range claims {
		if c := &claims[i]; c.Borrowed > 0 {
			c.Borrowed, shares = shares[0].got, shares[1:]
		}
	}
}

// Explain is Share for claims that are known to have been served. How idle
// slots were really split is not recorded, so a reservation that used more than its
// even part allows is given those that others could have autoscaled instead.
func (s *Sharer) Explain(claims []Claim) {
	if !s.Share(claims) {
		return
	}
	for i := range claims {
		short := &claims[i]
		for k := 0; k < len(claims) && short.Demand > short.Open; k++ {
			other, r := &claims[k], &s.rules[short.Reservation]
			wanted := min(min(short.Demand, r.ceiling)-short.Open, r.borrowable-short.Borrowed)
			moved := min(wanted, other.Borrowed, s.rules[other.Reservation].autoscalable-other.Autoscaled)
			if moved > 0 {
				short.Borrowed, short.Open = short.Borrowed+moved, short.Open+moved
				other.Borrowed, other.Autoscaled = other.Borrowed-moved, other.Autoscaled+moved
				other.Open = max(other.Demand, other.Open-moved)
			}
		}
	}
}
