package bigquery

import (
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

// BenchmarkRead reads 130,000 jobs of 23 seconds, which is a million a month. The fake's serving is included.
func BenchmarkRead(b *testing.B) {
	recorded, random := randomHistory(1, 0), rand.New(rand.NewPCG(1, 2))
	for range 130_000 {
		from := start + random.Int64N(end-start-history.Minute)
		job := steadyJob(from, from+23)
		for i := range job.Timeline.SlotMs {
			job.Timeline.SlotMs[i] = 1 + random.Uint32N(200_000)
			job.Timeline.SetRunnable(i, random.Uint32N(2)*random.Uint32N(300))
		}
		recorded.Set.Jobs = append(recorded.Set.Jobs, job)
	}
	service := serve(b, withJobs(recorded), fake.Options{Prepared: true})
	pages, streams, cached := configFor(service), configFor(service), configFor(service)
	streams.StorageEndpoint, cached.Cache = service.StorageEndpoint, cache.Open(b.TempDir())
	read := func(b *testing.B, config Config) {
		b.Helper()
		if _, err := open(b, config).Jobs(b.Context(), everything, history.Sampling{}); err != nil {
			b.Fatal(err)
		}
	}
	read(b, cached)
	for name, config := range map[string]Config{"pages": pages, "streams": streams, "cached": cached} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(b, config)
			}
		})
	}
}
