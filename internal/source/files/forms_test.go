package files

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func TestWorkedExample(t *testing.T) {
	got := read(t, timeline().rows(1, 4).csv(), minutes().rows(1, 2).csv())
	settings := history.Settings{Baseline: 100, MaxSlots: 600, IgnoreIdle: true}
	wantEqual(t, "history", got, &history.Recorded{
		Capacity: history.Inventory{
			Project: "acme", Location: "US", JobSpan: history.Period{Start: start + 7, End: start + 11},
			Reservations: []history.Reservation{
				{
					Name:    "etl",
					Edition: history.Enterprise,
					Changes: []history.Change{{At: start, Settings: settings}},
					Live:    &settings,
				},
			},
		},
		Set: history.JobSet{
			Projects:     []string{"etl-prod"},
			Reservations: []string{"etl"},
			Jobs: []*history.Job{
				{
					CreatedMs:     (start + 7) * 1000,
					StartedMs:     (start + 8) * 1000,
					EndedMs:       (start + 11) * 1000,
					FirstSecond:   start + 7,
					OnDemandBytes: 1 << 30,
					Timeline: history.TimelineOf(
						[]history.Second{
							{SlotMs: 360_000},
							{SlotMs: 360_001, Runnable: 1},
							{SlotMs: 360_002, Runnable: 2},
							{SlotMs: 360_003, Runnable: 3},
						}...),
				},
			},
		},
		Billed: map[string][]history.BilledMinute{"etl": {{Start: start}, {Start: start + 60, SlotSeconds: 3000}}},
	})
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // any text can be
	return encoded
}

func bqTable(t sheet) string {
	border := "+-----+-----+\n"
	var lines []string
	for _, row := range t {
		lines = append(lines, "| "+strings.Join(row, "  | ")+" |\n")
	}
	return border + lines[0] + border + strings.Join(lines[1:], "") + border
}

const queryText = "SELECT \"a\", 'b' -- \"\n, c;\r\n\t{\"}\n{\" FROM t\n"

// shapes are the ways to save any sheet.
var shapes = map[string]func(sheet) string{
	"TSV":         func(t sheet) string { return t.delimited('\t') },
	"semicolons":  func(t sheet) string { return "sep=;\n" + t.delimited(';') },
	"bq's table":  bqTable,
	"JSON lines":  sheet.jsonLines,
	"JSON array":  sheet.jsonArray,
	"pretty JSON": sheet.prettyJSON,
	"JSON after status": func(t sheet) string {
		return "Waiting on bqjob_r1 ... (0s)\rWaiting on bqjob_r1 ... DONE\n" + t.jsonArray()
	},
	"joined JSON arrays": func(t sheet) string {
		return t.rows(1, 2).jsonArray() + "\n" + t.rows(2, len(t)-1).jsonArray()
	},
	"JSON numbers": func(t sheet) string {
		return regexp.MustCompile(`"(\d+|true|false)"`).ReplaceAllString(t.jsonLines(), "$1")
	},
	"gzip": func(t sheet) string { return gzipped(t.csv()) },
	"joined gzip shards": func(t sheet) string {
		return gzipped(t.rows(1, 2).csv()) + gzipped(byteOrderMark+t.rows(3, len(t)-1).csv())
	},
	"byte-order mark":  func(t sheet) string { return byteOrderMark + t.csv() },
	"JSON with a mark": func(t sheet) string { return byteOrderMark + t.jsonArray() },
	"UTF-16":           func(t sheet) string { return utf16(unicode.LittleEndian, t.csv()) },
	"UTF-16 JSON":      func(t sheet) string { return utf16(unicode.BigEndian, t.prettyJSON()) },
	"CRLF":             func(t sheet) string { return strings.ReplaceAll(t.csv(), "\n", "\r\n") },
	"CR CR LF":         func(t sheet) string { return strings.ReplaceAll(t.csv(), "\n", "\r\r\n") },
	"CR":               func(t sheet) string { return strings.ReplaceAll(t.csv(), "\n", "\r") },
	"no last newline":  func(t sheet) string { return strings.TrimSpace(t.csv()) },
	"title rows":       func(t sheet) string { return "Usage by job_id,,\n\n\"November\n" + t.csv() },
	"a title that lists columns": func(t sheet) string {
		return "-- SELECT period_start, period_slot_ms, job_id, edition FROM t\n" + t.csv()
	},
	"a column twice": func(t sheet) string {
		return regexp.MustCompile(`(?m)^([^,\n]+).*$`).ReplaceAllString(t.csv(), "$0,$1")
	},
	"JSON with NaN": func(t sheet) string {
		return strings.ReplaceAll(t.set("error_result", "null").set("query", `"a": NaN`).jsonLines(), "null", "NaN")
	},
	"blank rows":         func(t sheet) string { return strings.ReplaceAll(t.csv(), "\n", "\n\n,,,\n \n") },
	"trailing commas":    func(t sheet) string { return strings.ReplaceAll(t.csv(), "\n", ",\n") },
	"padding":            func(t sheet) string { return strings.ReplaceAll(t.csv(), ",", " , ") },
	"every field quoted": func(t sheet) string { return regexp.MustCompile(`[^,\n]+`).ReplaceAllString(t.csv(), `"$0"`) },
	"query text":         func(t sheet) string { return t.set("query", queryText).set("note", "x").csv() },
	"query text in JSON": func(t sheet) string {
		return t.set("query", queryText).set("labels", `[{"job_id":"x"}]`).prettyJSON()
	},
	"a stray quote": func(t sheet) string {
		return strings.ReplaceAll(t.set("note", "@").delimited('\t'), "@", `5" disk`)
	},
	"headers in capitals": func(t sheet) string {
		header, rest, _ := strings.Cut(t.csv(), "\n")
		return strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + "\n" + rest
	},
	"columns reversed": func(t sheet) string {
		t = t.clone()
		for _, row := range t {
			slices.Reverse(row)
		}
		return t.csv()
	},
	"rows shuffled and repeated": func(t sheet) string {
		t = t.plus(t)
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(t)-1, func(i, k int) { t[i+1], t[k+1] = t[k+1], t[i+1] })
		return t.csv()
	},
	"floats": func(t sheet) string { return regexp.MustCompile(`,(\d+)([,\n])`).ReplaceAllString(t.csv(), ",$1.0$2") },

	"bq's times":   func(t sheet) string { return t.layout(time.DateTime).csv() },
	"RFC 3339":     func(t sheet) string { return t.layout("2006-01-02T15:04:05.000000Z").csv() },
	"a named zone": func(t sheet) string { return t.layout("2006-01-02 15:04:05 Etc/UTC").csv() },
	"pandas times": func(t sheet) string { return t.layout("2006-01-02 15:04:05+00:00").csv() },
	"US times":     func(t sheet) string { return t.layout("1/2/2006 3:04:05 PM").csv() },
	"German times": func(t sheet) string { return t.layout("02.01.2006 15:04:05").csv() },
	"another zone": func(t sheet) string {
		return t.times(func(i time.Time) string { return i.In(time.FixedZone("", -9000)).Format(time.RFC3339) }).csv()
	},
	"epoch seconds": func(t sheet) string {
		return t.times(func(i time.Time) string { return fmt.Sprintf("%.9E", float64(i.Unix())) }).csv()
	},
	"epoch milliseconds": func(t sheet) string {
		return t.times(func(i time.Time) string { return fmt.Sprint(i.UnixMilli()) }).jsonLines()
	},
}

func TestShapesGiveTheCleanResult(t *testing.T) {
	for view, jobs := range map[string]sheet{"timeline": timeline(), "jobs": jobList()} {
		want := read(t, jobs.csv(), minutes().csv())
		for name, shape := range shapes {
			t.Run(view+"/"+name, func(t *testing.T) { wantEqual(t, "history", read(t, shape(jobs), shape(minutes())), want) })
		}
	}
}

// A file of many chunks must be cut between rows, whatever its fields hold.
func TestShapesAcrossChunks(t *testing.T) {
	large, one := timeline().rows(1, 0), timeline().set("comment", strings.Repeat("x", 700))
	for copies := range 130 {
		large = large.plus(one.set("project_id", fmt.Sprint("project-", copies)))
	}
	large[0] = one[0]
	want := read(t, large.csv())
	wantEqual(t, "jobs", len(want.Set.Jobs), 390)
	for _, name := range []string{
		"query text", "query text in JSON", "a stray quote", "JSON lines", "JSON array", "CR", "UTF-16", "gzip",
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, "history", read(t, shapes[name](large)), want) })
	}
	t.Run("JSON whose first key could be a nested record's", func(t *testing.T) {
		nested := large.set("a", `[{"a":"\\"},{"a":"\"}"}]`)
		wantEqual(t, "history", read(t, nested.jsonArray()), want)
	})
	t.Run("a row longer than a chunk", func(t *testing.T) {
		long := large.set("comment", strings.Repeat(queryText, (512<<10)/10), 1, 700)
		wantEqual(t, "CSV", read(t, long.csv()), want)
		wantEqual(t, "JSON", read(t, long.jsonArray()), want)
	})
	t.Run("an error's line", func(t *testing.T) {
		bad := large.set("query", "two\nlines").set("period_slot_ms", "many", 1200, 1500)
		wantRefusal(t, numbered("title\n"+bad.csv()).config(t), "line 2401:")
		wantRefusal(t, numbered(bad.jsonLines()).config(t), "line 1200:")
	})
}

// From a job's third row on, a row of CSV that ends as the last did takes a shorter way.
func TestARowThatRepeatsTheLastReadsAsAnyOther(t *testing.T) {
	for _, test := range []struct{ column, value string }{
		{"period_slot_ms", ""}, {"period_slot_ms", "0"}, {"period_slot_ms", "7.0"}, {"period_slot_ms", "1,234"},
		{"period_estimated_runnable_units", "NULL"}, {"period_estimated_runnable_units", "12"},
		{"period_start", stamp(69)}, {"period_start", strconv.FormatInt(start+9, 10)},
	} {
		rows := timeline().set(test.column, test.value, 3)
		wantEqual(t, test.column+" "+test.value, read(t, rows.csv()), read(t, rows.jsonLines()))
	}
	for _, test := range []struct{ column, value string }{
		{"period_slot_ms", "-1"}, {"period_slot_ms", "3000000000"},
		{"period_start", ""}, {"period_start", "0"}, {"period_start", "2026-11-13 08:00:61 UTC"},
	} {
		wantRefusal(t, numbered(timeline().set(test.column, test.value, 4).csv()).config(t), "line 5:", test.column)
	}
}

func TestDownloadsCountOnce(t *testing.T) {
	clean, settings := timeline(), minutes().csv()
	running := clean.rows(9, 10).set("job_end_time", "").set("total_bytes_billed", "").set("period_slot_ms", "17", 2)
	want := read(t, clean.csv(), settings)
	for name, files := range map[string]folder{
		"repeated": numbered(clean.csv(), clean.jsonLines(), settings, settings),
		"overlapping": numbered(clean.rows(1, 7).csv(), clean.rows(6, 12).csv(), minutes().rows(1, 3).csv(),
			minutes().rows(2, 5).csv()),
		"a job finished meanwhile": numbered(running.csv(), clean.csv(), settings),
		"both views":               numbered(jobList().csv(), clean.csv(), settings),
		"shards": {
			"a/000000000000": gzipped(clean.rows(1, 5).csv()), "a/000000000001": clean.rows(1, 0).csv(),
			"a/000000000002.json":     "",
			"a/b/000000000000.csv.gz": gzipped(clean.rows(6, 12).csv()), "settings.txt": settings, "none.json": "[]\n",
		},
		"among other files": {
			"jobs": clean.csv(), "settings": settings, "README.md": "# Exports\n",
			"jobs.sql":  "SELECT\n  period_start, period_slot_ms,\n  job_id\nFROM t",
			".DS_Store": "\x00\x01", "~$jobs.xlsx": "x", "_SUCCESS": "", ".git/1": "x",
			"changes.csv": "change_timestamp,action,reservation_name,assignee_id\n2026-01-01,DELETE,etl,p\n",
		},
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, "history", mustLoad(t, files.config(t)), want) })
	}
}

func TestJSONRowsThatOmitOtherKeys(t *testing.T) {
	gappy := timeline().set("period_estimated_runnable_units", "", 2, 6).
		set("period_slot_ms", "", 3).
		set("project_id", "", 4, 10).
		set("cache_hit", "", 7)
	wantEqual(t, "history", read(t, gappy.jsonLines()), read(t, gappy.csv()))
}

func TestFractionsSurviveADownloadWithoutThem(t *testing.T) {
	exact := jobList().times(func(i time.Time) string { return i.Add(250 * time.Millisecond).Format(stampLayout) })
	wantEqual(t, "jobs", read(t, jobList().csv(), exact.csv()).Set, read(t, exact.csv()).Set)
}

func TestSpellingsOfNull(t *testing.T) {
	withNulls := func(spelling string) string {
		return timeline().set("reservation_id", spelling).
			set("edition", spelling).
			set("job_end_time", spelling).
			set("cache_hit", spelling).
			set("total_bytes_billed", spelling).
			set("period_slot_ms", spelling, 2).
			set("error_result", spelling).
			csv()
	}
	want := read(t, withNulls(""))
	job := want.Set.Jobs[0]
	wantEqual(
		t,
		"end, bytes, reservation and usage",
		[]int64{job.EndedMs, job.OnDemandBytes, int64(job.Reservation), int64(job.Timeline.SlotMs[1])},
		[]int64{0, history.Unknown, 0, 0},
	)
	for _, spelling := range []string{"NULL", "null", "None", "NaN", "nan", "NaT", "<NA>", "NA", "N/A", `\N`} {
		wantEqual(t, spelling, read(t, withNulls(spelling)), want)
	}
}

func TestNestedFields(t *testing.T) {
	failed := timeline().set("total_bytes_billed", "")
	want := read(t, failed.set("error_result_reason", "invalidQuery").csv(), minutes().csv())
	wantEqual(t, "a failed job's bytes", want.Set.Jobs[0].OnDemandBytes, 0)
	record := minutes().rename("autoscale_max_slots", "autoscale")
	const failure = `{"message":"no \"reason\":\"stopped\"","reason":"invalidQuery"}`
	for name, contents := range map[string][]string{
		"dotted": {
			failed.set("error_result.reason", "invalidQuery").csv(),
			minutes().rename("autoscale_max_slots", "autoscale.max_slots").csv(),
		},
		"records": {
			failed.set("error_result", failure).jsonLines(),
			record.set("autoscale", `{"current_slots":"50","max_slots":"500"}`).set("other_record", `{"max_slots":"7"}`).
				jsonLines(),
		},
		"JSON in CSV": {
			failed.set("error_result", failure).csv(), record.set("autoscale", `{"current_slots": 50, "max_slots": 500}`).csv(),
		},
		"Spark in CSV": {
			failed.set("error_result", failure).csv(), record.set("autoscale", "Row(current_slots=50, max_slots=500)").csv(),
		},
		"Java in CSV": {
			failed.set("error_result", failure).csv(), record.set("autoscale", "{current_slots=50, max_slots=500}").csv(),
		},
		"Python in CSV": {
			failed.set("error_result", `{'reason': 'invalidQuery', 'location': None}`).csv(),
			record.set("autoscale", `{'current_slots': 50, 'max_slots': 500.0}`).csv(),
		},
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, "history", read(t, contents...), want) })
	}
}

func TestPaths(t *testing.T) {
	dir := folder{
		"x[1]/jobs.csv":    timeline().csv(),
		"y/z/settings.csv": minutes().csv(),
		"y/other.json":     "not an export",
	}.write(
		t,
	)
	if err := os.Symlink(filepath.Join(dir, "x[1]"), filepath.Join(dir, "x[1]", "loop")); err != nil {
		t.Log(err)
	}
	want := read(t, timeline().csv(), minutes().csv())
	for i, paths := range [][]string{{"x[1]", "y/z/settings.csv"}, {"**/*.csv"}, {"x*", "{y,w}/z", "x[1]/jobs.csv"}} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Chdir(dir)
			wantEqual(t, "history", mustLoad(t, Config{Paths: paths}), want)
		})
	}
}
