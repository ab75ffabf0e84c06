package main

import (
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// origin is where a case's provider reads from.
type origin uint8

const (
	fromFiles origin = iota
	fromService
	fromServiceByREST // which refuses the Storage Read API
	fromSample
	noProvider
)

// cacheState is what the cache holds when a timed plan starts.
type cacheState uint8

const (
	emptyCache   cacheState = iota // as in a first plan, which fills it
	samePlan                       // after the same plan
	otherQueries                   // after a plan of the same history with other arguments
)

// dataSource is a kind, and the lines of its arguments other than the window.
type dataSource struct{ kind, arguments string }

type benchCase struct {
	name    string
	from    origin
	history recipe
	files   synthetic.Export
	cache   cacheState
	sources []dataSource
	peer    bool // DuckDB computes the same
}

const (
	utilization    = "utilization"
	model          = "model"
	recommendation = "recommendation"
)

func (c benchCase) isLive() bool { return c.from == fromService || c.from == fromServiceByREST }

func inReservation(name string) string { return fmt.Sprintf("reservation = %q\n", name) }

func each(arguments string, kinds ...string) (sources []dataSource) {
	for _, kind := range kinds {
		sources = append(sources, dataSource{kind, arguments})
	}
	return sources
}

func allThree(arguments string) []dataSource {
	return each(arguments, utilization, model, recommendation)
}

// twenty is every kind of data source, over several reservations.
func twenty() (sources []dataSource) {
	for i := 0; len(sources) < 20; i++ {
		sources = append(sources, allThree(inReservation(poolMember(i)))...)
	}
	return sources[:20]
}

func cases() []benchCase {
	var (
		small      = single("5k", 30, 5e3, 4, 0, 300)
		medium     = single("100k", 30, 1e5, 16, 50, 300)
		large      = single("1m", 30, 1e6, 16, 300, 1200)
		huge       = single("10m", 30, 1e7, 16, 3000, 10_500)
		vast       = repeating(single("100m", 30, 1e8, 16, 30_000, 100_000))
		halfYear   = single("180days", 180, 6e5, 16, 50, 300)
		projects   = single("1000projects", 30, 3e5, 1000, 100, 500)
		ten, fifty = pool(10, 1e5), pool(50, 3e5)

		parquet    = synthetic.Export{Format: synthetic.Parquet}
		csv        = synthetic.Export{Format: synthetic.CSV}
		usage, all = each(inReservation(prod), utilization), allThree(inReservation(prod))
		edition    = "edition = \"ENTERPRISE\"\n"
	)
	reported := func(format string) []dataSource {
		return allThree(inReservation(prod) + fmt.Sprintf("report_format = %q\n", format))
	}
	return []benchCase{
		{name: "terraform/alone", from: noProvider},
		{name: "sample/all", from: fromSample, sources: allThree(inReservation("sample-etl"))},
		{name: "small/utilization", history: small, files: csv, sources: usage, peer: true},
		{name: "small/all", history: small, files: csv, sources: all},
		{name: "small/all-cached", history: small, files: csv, sources: all, cache: samePlan},
		{name: "small/all-markdown", history: small, files: csv, sources: reported("markdown")},
		{name: "small/all-html", history: small, files: csv, sources: reported("html")},

		{name: "format/csv", history: medium, files: csv, sources: usage, peer: true},
		{name: "format/csv-by-time", history: medium, files: synthetic.Export{Format: synthetic.CSV, ByTime: true}, sources: usage, peer: true},
		{name: "format/csv-gzip", history: medium, files: synthetic.Export{Format: synthetic.CSV, Gzip: true}, sources: usage, peer: true},
		{name: "format/tsv", history: medium, files: synthetic.Export{Format: synthetic.TSV}, sources: usage, peer: true},
		{name: "format/json-lines", history: medium, files: synthetic.Export{Format: synthetic.JSONLines}, sources: usage, peer: true},
		{name: "format/json-array", history: medium, files: synthetic.Export{Format: synthetic.JSONArray}, sources: usage, peer: true},
		{name: "format/parquet", history: medium, files: parquet, sources: usage, peer: true},
		{name: "format/jobs-only-all", history: medium, files: synthetic.Export{Format: synthetic.CSV, JobsOnly: true}, sources: all},

		{name: "100k/all", history: medium, files: parquet, sources: all},
		{name: "million/utilization-csv", history: large, files: csv, sources: usage, peer: true},
		{name: "million/utilization", history: large, files: parquet, sources: usage, peer: true},
		{name: "million/utilization-by-time", history: large, files: synthetic.Export{Format: synthetic.Parquet, ByTime: true}, sources: usage, peer: true},
		{name: "million/all", history: large, files: parquet, sources: all, peer: true},
		{name: "million/all-cached", history: large, files: parquet, sources: all, cache: samePlan, peer: true},
		{name: "million/all-edited", history: large, files: parquet, sources: all, cache: otherQueries},
		{name: "10-million/utilization", history: huge, files: parquet, sources: usage, peer: true},
		{name: "10-million/all", history: huge, files: parquet, sources: all},

		{name: "180-days/utilization", history: halfYear, files: parquet, sources: usage, peer: true},
		{name: "180-days/all", history: halfYear, files: parquet, sources: all},
		{name: "180-days/all-html", history: halfYear, files: parquet, sources: reported("html")},
		{name: "50-reservations/utilization", history: fifty, files: parquet, sources: each(edition, utilization)},
		{name: "50-reservations/recommendation", history: fifty, files: parquet, sources: each(edition, recommendation)},
		{name: "50-reservations/all-for-one", history: fifty, files: parquet, sources: all},
		{name: "1000-projects/all", history: projects, files: parquet, sources: all},
		{name: "1000-projects/on-demand", history: onDemand(1000, 3e5), files: parquet, sources: each("on_demand = true\n", utilization, recommendation)},
		{name: "saturated/all", history: saturated(), files: parquet, sources: all},
		{name: "20-sources/first", history: ten, files: parquet, sources: twenty()},
		{name: "20-sources/cached", history: ten, files: parquet, sources: twenty(), cache: samePlan},

		{name: "live/small-all", from: fromService, history: small, sources: all},
		{name: "live/small-all-cached", from: fromService, history: small, sources: all, cache: samePlan},
		{name: "live/100k-all", from: fromService, history: medium, sources: all},
		{name: "live/100k-all-rest", from: fromServiceByREST, history: medium, sources: all},
		{name: "live/million-utilization", from: fromService, history: large, sources: usage},
		{name: "live/million-all", from: fromService, history: large, sources: all},
		{name: "live/million-all-cached", from: fromService, history: large, sources: all, cache: samePlan},
		{name: "live/100-million-utilization", from: fromService, history: vast, sources: usage},
		{name: "live/100-million-all", from: fromService, history: vast, sources: all},
	}
}
