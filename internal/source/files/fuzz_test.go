package files

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// fuzzExports checks that any file gives a sound history, or an error that names it.
func fuzzExports(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	dir := folder{"jobs": jobList().set("project_id", "other").without("reservation_id").jsonLines()}.write(f)
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(dir, "export-0")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := newSource(Config{Paths: []string{dir}}, defaultBounds).content.get(t.Context())
		if err != nil {
			if !strings.Contains(err.Error(), "export-0") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		for _, job := range whole(t, got).Set.Jobs {
			if job.EndedMs != 0 && job.EndedMs < job.CreatedMs || job.Timeline.Len() > (maxJobDays+1)*history.Day || job.OnDemandBytes < history.Unknown ||
				int(job.Project) >= len(got.Set.Projects) || int(job.Reservation) >= len(got.Set.Reservations) {
				t.Fatalf("unsound job, created at %d and ended at %d", job.CreatedMs, job.EndedMs)
			}
		}
	})
}

func seedsIn(shape func(table) string) []string {
	return []string{
		shape(timeline().rows(3, 5).set("error_result", `{"reason":"stopped"}`).set("query", queryText)), shape(jobList().rows(1, 1)),
		shape(minutes().rows(1, 2)), shape(reservationLog()), shape(commitmentLog()),
	}
}

func FuzzDelimited(f *testing.F) {
	fuzzExports(f, slices.Concat(seedsIn(table.csv), seedsIn(shapes["CR"]), seedsIn(shapes["no last newline"]), seedsIn(shapes["a column twice"]), seedsIn(shapes["UTF-16"])[1:2], seedsIn(shapes["gzip"])[1:2])...)
}

func FuzzJSON(f *testing.F) {
	fuzzExports(f, slices.Concat(seedsIn(table.jsonLines), seedsIn(table.prettyJSON), seedsIn(shapes["JSON with NaN"])[:1])...)
}

func FuzzParquet(f *testing.F) { fuzzExports(f, parquetOf(bigQueryRows())) }

// FuzzValues holds the fields' own parsers to the standard library's.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"2026-11-13 15:04:05.678 UTC", "2026-11-13T15:04:05Z", "11/13/26 3:04 pm", "1,234.0", "1.7945822e9", "a,\"b\"\"\n\",c\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := &cell{text: []byte(text)}
		if n, err := value.amount(1000, false); err == nil && (n < null || n > 1000) {
			t.Errorf("the amount is %d", n)
		}
		ms, err := new(clock).instant(value)
		if err == nil && ms != null && (ms < firstMs || ms > lastMs) {
			t.Errorf("the instant is %d", ms)
		}
		if want, standard := time.Parse(time.RFC3339, text); standard == nil && err == nil && ms != want.UnixMilli() {
			t.Errorf("the instant is %d, want %d", ms, want.UnixMilli())
		}

		var line strings.Builder
		if err := csv.NewWriter(&line).WriteAll([][]string{{"a", text, "b"}}); err != nil {
			t.Fatal(err)
		}
		s := splitter{delimited: &delimited{delimiter: ',', newline: '\n'}, text: []byte(line.String())}
		s.findLineEnd()
		fields := []string{string(s.field()), strings.ReplaceAll(string(s.field()), `""`, `"`), string(s.field())}
		wantEqual(t, "fields", fields, []string{"a", strings.TrimSpace(text), "b"})
		wantEqual(t, "the row's end", s.wholeRows(append(s.text, `c,"d`+"\n"...)), line.Len())
	})
}
