package bigquery

import (
	"fmt"
	"math/rand/v2"
	"runtime"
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
		recorded.Set.Jobs = append(recorded.Set.Jobs, &job)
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

// BenchmarkDistinctTags reports what is kept of a job that shares neither its query hash nor its labels.
func BenchmarkDistinctTags(b *testing.B) {
	const jobs = 1_000_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before, lines := heap(), make([]string, jobs)
		for i := range lines {
			labels := fmt.Sprintf(`[{"key":"dbt_invocation_id","value":"%036d"},{"key":"team","value":"data"}]`, i)
			ms := start*1000 + i
			lines[i] = fmt.Sprintf("jobs,,0,0,etl,alpha,0,0,QUERY,64,%064x,%d,%s,0,,1,0,%d,0,0,5,0,0,%d,1,1,0,500,0",
				i, len(labels), labels, ms, ms/1000)
		}
		day, err := decodeJobs(lines)
		if err != nil {
			b.Fatal(err)
		}
		set, _ := joinDays(b.Context(), []*dayJobs{day}, nil, inDetail, history.Sampling{})
		b.ReportMetric((heap()-before)/float64(len(set.Jobs)), "kept-B/job")
		runtime.KeepAlive(day)
		runtime.KeepAlive(set)
	}
}
