package usage

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// DurationPercentiles returns some ascending percentiles in seconds, or nil without jobs.
func DurationPercentiles(d history.Durations, percents ...int64) (seconds []float64) {
	var total, counted int64
	for _, jobs := range d.All {
		total += jobs
	}
	for ms, jobs := range d.All {
		counted += jobs
		for len(seconds) < len(percents) && counted >= percentile.Rank(total, percents[len(seconds)]) {
			seconds = append(seconds, float64(ms)/1000)
		}
	}
	return seconds
}
