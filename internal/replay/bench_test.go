package replay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// busyHistory has 3,000 jobs a day that use about 350 slots on average.
func busyHistory(days int64, projects, reservations int) *testHistory {
	random := rand.New(rand.NewPCG(1, 1))
	h := &testHistory{seconds: days * history.Day}
	for i := range reservations {
		h.reserve(fmt.Sprint(i), history.Settings{Baseline: 100, MaxSlots: 20_000})
	}
	for range 3000 * days {
		project, slots := random.IntN(projects), 200*math.Exp(random.NormFloat64())
		j := h.add(fmt.Sprint(project%reservations), fmt.Sprint(project), random.Int64N(h.seconds), 0, 1+random.IntN(60))
		for i := range j.Timeline.SlotMs {
			j.Timeline.SlotMs[i] = uint32(2000 * slots * random.Float64())
		}
	}
	return h
}

// BenchmarkReplay shows that time grows with the length of the history, and no faster, however small the size.
func BenchmarkReplay(b *testing.B) {
	for _, days := range []int64{18, 180} {
		r := busyHistory(days, 4, 1).replayer(b)
		for _, c := range []struct {
			name     string
			settings history.Settings
		}{
			{"ample", autoscaled(5000)}, {"saturated", autoscaled(400)}, {"hopeless", autoscaled(50)},
			{"deep queue", withTarget(300, 5)}, {"idle queue", withTarget(5000, 100)},
		} {
			b.Run(fmt.Sprintf("%d days/%s", days, c.name), func(b *testing.B) {
				for b.Loop() {
					r.forget()
					r.first(c.settings)
				}
			})
		}
	}
}

func BenchmarkManyReservations(b *testing.B) {
	h := busyHistory(30, 1000, 50)
	r := h.replayer(b)
	b.Run("move a project", func(b *testing.B) {
		moves := 0
		for b.Loop() {
			s := r.scenario()
			s.Places[moves%1000], moves = (s.Places[moves%1000]+1+moves/1000)%50, moves+1
			r.run(s)
		}
	})
	b.Run("remembered", func(b *testing.B) {
		s := r.scenario()
		for b.Loop() {
			r.run(s)
		}
	})
}
