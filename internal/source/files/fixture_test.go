package files

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// start is the 13th, so that no date is ambiguous unless a test makes it so.
var start = time.Date(2026, time.November, 13, 8, 0, 0, 0, time.UTC).Unix()

const byteOrderMark = "\ufeff"

const stampLayout = "2006-01-02 15:04:05.999 UTC"

func stamp(second float64) string {
	return time.UnixMilli(start*1000 + int64(second*1000)).UTC().Format(stampLayout)
}

// sheet is an export: a header, then rows. Its methods return changed copies.
type sheet [][]string

// timeline returns three jobs in reservation etl, each of four seconds.
func timeline() sheet {
	t := sheet{
		strings.Fields(`period_start period_slot_ms period_estimated_runnable_units project_id job_id job_type statement_type
		reservation_id edition job_creation_time job_start_time job_end_time cache_hit total_bytes_billed`),
	}
	for job := range 3 {
		created := float64(5*history.Hour*job + 7)
		for second := range 4 {
			t = append(t, []string{
				stamp(created + float64(second)), strconv.Itoa(360_000 + 1000*job + second), strconv.Itoa(second), "etl-prod",
				fmt.Sprint("job_", job), "QUERY", "SELECT", "acme:US.etl", "ENTERPRISE",
				stamp(created), stamp(created + 1), stamp(created + 4), "false", "1073741824",
			})
		}
	}
	return t
}

// jobList returns the same jobs as JOBS shows them.
func jobList() sheet {
	t := sheet{
		strings.Fields(
			"project_id job_id job_type statement_type reservation_id creation_time start_time end_time total_slot_ms",
		),
	}
	for job := range 3 {
		created := float64(5*history.Hour*job + 7)
		t = append(t, []string{
			"etl-prod", fmt.Sprint("job_", job), "QUERY", "SELECT", "acme:US.etl",
			stamp(created), stamp(created + 1), stamp(created + 4), strconv.Itoa(4*(360_000+1000*job) + 6),
		})
	}
	return t
}

// minutes returns five minutes of etl, with a baseline of 100 and 500 more by autoscaling.
func minutes() sheet {
	t := sheet{
		strings.Fields(`period_start project_id reservation_name reservation_id edition slots_assigned ignore_idle_slots
		autoscale_max_slots period_autoscale_slot_seconds`),
	}
	for minute := range 5 {
		t = append(
			t,
			[]string{
				stamp(float64(60 * minute)),
				"acme",
				"etl",
				"acme:US.etl",
				"ENTERPRISE",
				"100",
				"true",
				"500",
				strconv.Itoa(3000 * minute),
			},
		)
	}
	return t
}

func parseSheet(text string) sheet {
	var t sheet
	for line := range strings.Lines(strings.TrimSpace(text)) {
		t = append(t, strings.Split(strings.TrimSpace(line), ","))
	}
	return t
}

func (t sheet) clone() (copied sheet) {
	for _, row := range t {
		copied = append(copied, slices.Clone(row))
	}
	return copied
}

// edit changes the given rows, counted from 1, or else all. It adds the column if that is new.
func (t sheet) edit(name string, change func(string) string, rows ...int) sheet {
	t = t.clone()
	if !slices.Contains(t[0], name) {
		for i := range t {
			t[i] = append(t[i], "")
		}
		t[0][len(t[0])-1] = name
	}
	field := slices.Index(t[0], name)
	for i := 1; i < len(t); i++ {
		if rows == nil || slices.Contains(rows, i) {
			t[i][field] = change(t[i][field])
		}
	}
	return t
}

func (t sheet) set(name, value string, rows ...int) sheet {
	return t.edit(name, func(string) string { return value }, rows...)
}

func (t sheet) times(spell func(time.Time) string) sheet {
	for _, name := range t[0] {
		if name == "period_start" || strings.HasSuffix(name, "_time") {
			t = t.edit(name, func(value string) string {
				instant, _ := time.Parse(stampLayout, value)
				return spell(instant)
			})
		}
	}
	return t
}

func (t sheet) layout(layout string) sheet {
	return t.times(func(instant time.Time) string { return instant.Format(layout) })
}

func (t sheet) rename(from, to string) sheet {
	t = t.clone()
	t[0][slices.Index(t[0], from)] = to
	return t
}

func (t sheet) without(names ...string) sheet {
	t = t.clone()
	for _, name := range names {
		field := slices.Index(t[0], name)
		for i := range t {
			t[i] = slices.Delete(t[i], field, field+1)
		}
	}
	return t
}

// rows keeps the rows from first to last, counted from 1.
func (t sheet) rows(first, last int) sheet { return slices.Concat(t[:1], t[first:last+1]) }

func (t sheet) plus(other sheet) sheet { return slices.Concat(t, other[1:]) }

func (t sheet) delimited(delimiter rune) string {
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = delimiter
	if err := writer.WriteAll(t); err != nil {
		panic(err)
	}
	return text.String()
}

func (t sheet) csv() string { return t.delimited(',') }

// objects writes each row as JSON. Values that start with a bracket are JSON already, and empty ones are omitted.
func (t sheet) objects() (objects []string) {
	for _, row := range t[1:] {
		object := map[string]json.RawMessage{}
		for i, value := range row {
			if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") || value == "null" {
				object[t[0][i]] = json.RawMessage(value)
			} else if value != "" {
				object[t[0][i]], _ = json.Marshal(value)
			}
		}
		text, err := json.Marshal(object)
		if err != nil {
			panic(err)
		}
		objects = append(objects, string(text))
	}
	return objects
}

func (t sheet) jsonLines() string { return strings.Join(t.objects(), "\n") + "\n" }
func (t sheet) jsonArray() string { return "[" + strings.Join(t.objects(), ",") + "]" }

func (t sheet) prettyJSON() string {
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(t.jsonArray()), "", "  ") // it is valid
	return text.String()
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(content)) // a buffer cannot fail
	_ = writer.Close()
	return packed.String()
}

// folder is files' contents by name.
type folder map[string]string

// numbered names the contents export-0, export-1 and so on.
func numbered(contents ...string) folder {
	files := folder{}
	for i, content := range contents {
		files[fmt.Sprint("export-", i)] = content
	}
	return files
}

func (f folder) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f folder) config(t testing.TB) Config { return Config{Paths: []string{f.write(t)}} }

func mustLoad(t testing.TB, config Config) *history.Recorded {
	t.Helper()
	recorded, err := load(t.Context(), config, defaultLimits)
	if err != nil {
		t.Fatal(err)
	}
	return recorded
}

// load leaves out the tags, whose numbers depend on the order of reading.
func load(ctx context.Context, config Config, limits sizeLimits) (*history.Recorded, error) {
	content, err := newSource(config, limits).historyFor(ctx, history.Request{})
	if err != nil {
		return nil, err
	}
	content.Set.Tags = history.Tags{}
	for _, job := range content.Set.Jobs {
		job.Query, job.Labels, job.User = 0, 0, 0
	}
	return &content.Recorded, nil
}

func read(t testing.TB, contents ...string) *history.Recorded {
	t.Helper()
	return mustLoad(t, numbered(contents...).config(t))
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.900s\nwant %.900s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func wantRefusal(t *testing.T, config Config, words ...string) {
	t.Helper()
	_, err := New(config).Inventory(t.Context(), 0)
	if err == nil {
		t.Fatal("the input was accepted")
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error does not say %q: %.600s", word, err)
		}
	}
}
