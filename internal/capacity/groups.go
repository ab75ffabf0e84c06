package capacity

import (
	"slices"
	"strings"
)

// group is a node in the tree of reservation groups. Its children share idle slots
// among themselves first, and compete for others as one claimant.
type group struct {
	name         string
	children     []*group
	reservations []*group // of the root: each reservation's leaf

	unallocated float64
	need        float64 // slots wanted from outside, or if negative, offered to it
	got         float64
	shares      []share
}

func newGroups(pool Pool) *group {
	root := &group{unallocated: float64(pool.Standing() - pool.Baseline())}
	for _, reservation := range pool.Reservations {
		parent := root
		for name := range strings.FieldsFuncSeq(reservation.Group, func(r rune) bool { return r == '/' }) {
			i := slices.IndexFunc(parent.children, func(g *group) bool { return g.name == name })
			if i < 0 {
				i, parent.children = len(parent.children), append(parent.children, &group{name: name})
			}
			parent = parent.children[i]
		}
		leaf := &group{}
		parent.children, root.reservations = append(parent.children, leaf), append(root.reservations, leaf)
	}
	return root
}

func (g *group) ration(claims []Claim, rules []rule) {
	for reservation, leaf := range g.reservations {
		leaf.need = -rules[reservation].baseline
	}
	for _, c := range claims {
		g.reservations[c.Reservation].need += min(c.Demand, rules[c.Reservation].baseline) + c.Borrowed
	}
	g.total()
	g.handOut(g.unallocated)
	for i := range claims {
		claims[i].Borrowed = g.reservations[claims[i].Reservation].got
	}
}

func (g *group) total() float64 {
	if len(g.children) > 0 {
		g.need = 0
		for _, child := range g.children {
			g.need += child.total()
		}
	}
	return g.need
}

func (g *group) handOut(fromOutside float64) {
	g.got, g.shares = fromOutside, g.shares[:0]
	supply := fromOutside
	for _, child := range g.children {
		supply += max(0, -child.need)
		g.shares = append(g.shares, share{want: max(0, child.need), weight: 1})
	}
	split(g.shares, supply)
	for i, child := range g.children {
		child.handOut(g.shares[i].got)
	}
}
