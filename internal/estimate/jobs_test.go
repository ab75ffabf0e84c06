package estimate

import (
	"context"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// samplingLog is a source that notes how thinly each set of jobs is sampled.
type samplingLog struct {
	history.Source
	oneIn []int64
}

func (s *samplingLog) Jobs(ctx context.Context, r history.Request, kept history.Sampling) (*history.JobSet, error) {
	s.oneIn = append(s.oneIn, max(1, kept.OneIn))
	return s.Source.Jobs(ctx, r, kept)
}

func TestSizesShareTheLeversSampleUnlessItIsThinner(t *testing.T) {
	for name, c := range map[string]struct {
		elsewhere sketch.Jobs
		want      []int64
	}{
		"few jobs elsewhere":  {hourly(history.OnDemand, 50), []int64{2}},
		"many jobs elsewhere": {sketch.Jobs{In: history.OnDemand, Every: 200, Seconds: 6, Slots: 50}, []int64{2, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			h := week(history.Settings{MaxSlots: 500}).Run(spiky("etl", 200)).Run(c.elsewhere)
			source := &samplingLog{Source: h.Source()}
			e := New(Config{Source: source, Budget: history.Budget{Jobs: 1500, Seconds: 1e6}})
			must(e.Recommendation(t.Context(), asking(etl, Limits{})))
			if !slices.Equal(source.oneIn, c.want) {
				t.Errorf("the samples keep one in %v, want %v", source.oneIn, c.want)
			}
		})
	}
}
