// Package estimate answers each data source's question: it loads a window, evaluates scenarios, and compares them.
package estimate

import (
	"cmp"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/memo"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Config is what the provider block sets.
type Config struct {
	Source            history.Source
	Prices            pricing.Contract
	FluidReservations []string
	Cache             *cache.Store
	Now               time.Time
	Budget            history.Budget // default: history.DefaultBudget
}

// Estimator serves every data source of one provider block, sharing work among
// them. It is safe for concurrent use. Callers must not change what it returns.
type Estimator struct {
	config Config

	locations *memo.Bounded[string, *usage.Location]
	jobs      *memo.Bounded[string, *jobs]
	work      *memo.Bounded[string, *scenario.Work]
	replayers *memo.Bounded[string, *replay.Replayer]
}

// keptWindows is how many of each large thing outlast the data sources that made them. A plan may have many windows.
const keptWindows = 2

func lastFew[V any]() *memo.Bounded[string, V] {
	return memo.NewBounded[string](keptWindows, func(V) int { return 1 })
}

// New returns an estimator that has read nothing yet.
func New(config Config) *Estimator {
	config.Budget = cmp.Or(config.Budget, history.DefaultBudget)
	config.FluidReservations = lowered(config.FluidReservations)
	return &Estimator{
		config, lastFew[*usage.Location](), lastFew[*jobs](), lastFew[*scenario.Work](), lastFew[*replay.Replayer](),
	}
}
