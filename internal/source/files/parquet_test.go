package files

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func parquetOf[T any](rows []T, options ...parquet.WriterOption) string {
	var content bytes.Buffer
	if err := parquet.Write(&content, rows, options...); err != nil {
		panic(err)
	}
	return content.String()
}

type failure struct {
	Reason  *string `parquet:"reason,optional"`
	Message string  `parquet:"message"`
}

// typedRow is a timeline's row, in the types that one writer or another uses.
type typedRow[Instant, Amount any] struct {
	PeriodStart Instant  `parquet:"period_start"`
	SlotMs      *Amount  `parquet:"period_slot_ms,optional"`
	Runnable    int32    `parquet:"period_estimated_runnable_units,dict"`
	Project     string   `parquet:"project_id,dict"`
	JobID       string   `parquet:"job_id,plain"`
	Reservation *string  `parquet:"reservation_id,optional"`
	Created     Instant  `parquet:"job_creation_time"`
	Started     Instant  `parquet:"job_start_time"`
	Ended       Instant  `parquet:"job_end_time"`
	Statement   string   `parquet:"statement_type"`
	CacheHit    bool     `parquet:"cache_hit"`
	Failure     *failure `parquet:"error_result,optional"`
	Labels      []string `parquet:"labels,list"`
}

// typedTimeline has a NULL amount, a NULL reservation, a failure and a cache hit.
func typedTimeline() sheet {
	return timeline().without("total_bytes_billed").set("period_slot_ms", "", 2).set("reservation_id", "", 1).
		set("error_result.reason", "invalid", 5, 6, 7, 8).set("cache_hit", "true", 9, 10, 11, 12)
}

func typedRows[Instant, Amount any](
	instant func(time.Time) Instant,
	amount func(int) Amount,
) (rows []typedRow[Instant, Amount]) {
	for _, fields := range typedTimeline()[1:] {
		at := func(field int) Instant { return instant(must(time.Parse(stampLayout, fields[field]))) }
		row := typedRow[Instant, Amount]{
			PeriodStart: at(0),
			Runnable:    int32(must(strconv.Atoi(fields[2]))),
			Project:     fields[3],
			JobID:       fields[4],
			Reservation: unlessNull(
				fields[7],
				"",
			),
			Created:   at(9),
			Started:   at(10),
			Ended:     at(11),
			CacheHit:  fields[12] == "true",
			Statement: fields[6],
			Labels:    []string{"a", "b"},
		}
		if fields[1] != "" {
			row.SlotMs = new(amount(must(strconv.Atoi(fields[1]))))
		}
		if fields[13] != "" {
			row.Failure = &failure{Reason: &fields[13]}
		}
		rows = append(rows, row)
	}
	return rows
}

func bigQueryRows() []typedRow[int64, int64] {
	return typedRows(time.Time.UnixMicro, func(n int) int64 { return int64(n) })
}

func TestParquetTypes(t *testing.T) {
	want := read(t, typedTimeline().without("edition").csv())
	sparkTime := func(t time.Time) deprecated.Int96 {
		nanos := t.Unix() % 86400 * 1e9
		return deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(t.Unix()/86400 + 2440588)}
	}
	for name, content := range map[string]string{
		"BigQuery": parquetOf(bigQueryRows(), parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)),
		"tiny pages": parquetOf(bigQueryRows(), parquet.Compression(&parquet.Gzip), parquet.PageBufferSize(1),
			parquet.MaxRowsPerRowGroup(5)),
		"pandas":      parquetOf(typedRows(time.Time.UnixNano, func(n int) float64 { return float64(n) })),
		"Spark":       parquetOf(typedRows(sparkTime, func(n int) float32 { return float32(n) })),
		"all strings": parquetOf(typedRows(func(t time.Time) string { return t.Format(stampLayout) }, strconv.Itoa)),
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, "history", read(t, content), want) })
	}
}

func TestParquetRecordsListsAndDecimals(t *testing.T) {
	type autoscale struct {
		MaxSlots int64 `parquet:"max_slots"`
	}
	type minute struct {
		Start     int64      `parquet:"period_start"`
		Name      string     `parquet:"reservation_name"`
		Baseline  int64      `parquet:"slots_assigned,decimal(2:10)"`
		Autoscale *autoscale `parquet:"autoscale,optional"`
		Group     []string   `parquet:"reservation_group_path,list"`
	}
	got := read(t, timeline().csv(), parquetOf([]minute{
		{
			start,
			"etl",
			100_00,
			&autoscale{500},
			nil,
		},
		{start + 60, "etl", 100_00, nil, []string{"a", "b"}},
		{start + 120, "etl", 0, nil, []string{"c"}},
	}))
	wantEqual(t, "history", got, read(t, timeline().csv(), parseSheet(`
		period_start,reservation_name,slots_assigned,autoscale_max_slots,reservation_group_path
		2026-11-13 08:00:00,etl,100,500,
		2026-11-13 08:01:00,etl,100,,a/b
		2026-11-13 08:02:00,etl,0,,c`).csv()))
}

// The quick search for runs must notice one row that differs within a job.
func TestParquetRunsInFullBatches(t *testing.T) {
	type second struct {
		Start   int64  `parquet:"period_start,dict"`
		SlotMs  int64  `parquet:"period_slot_ms"`
		JobID   string `parquet:"job_id,dict"`
		Created int64  `parquet:"job_creation_time,dict"`
		Ended   *int64 `parquet:"job_end_time,dict,optional"`
	}
	var rows []second
	for i := range int64(6144) {
		created := start + i/100*100
		rows = append(
			rows,
			second{start + i, i + 1, strconv.FormatInt(created, 10), created, unlessNull(created+100, start+100)},
		)
	}
	jobs := read(t, parquetOf(rows)).Set.Jobs
	wantEqual(
		t,
		"jobs, two ends and a job's work",
		[]int64{int64(len(jobs)), jobs[0].EndedMs, jobs[1].EndedMs, jobs[1].SlotMs()},
		[]int64{62, 0, (start + 200) * 1000, 15050},
	)
	*rows[250].Ended += 5
	wantRefusal(t, numbered(parquetOf(rows)).config(t), "contradict", "job_end_time")
}

func TestParquetRefusals(t *testing.T) {
	wantRefusal(t, numbered(cut(parquetOf(bigQueryRows()), 100)).config(t), "export-0", "cut off")

	endlessSchema := "\x15\x02\x19\xfc\xfe\xff\xff\xff\x07"
	wantRefusal(t, numbered("PAR1"+endlessSchema+"\x09\x00\x00\x00PAR1").config(t), "export-0", "damaged")

	negative := bigQueryRows()
	*negative[7].SlotMs = -1
	wantRefusal(
		t,
		numbered(parquetOf(negative, parquet.MaxRowsPerRowGroup(5))).config(t),
		"export-0",
		"row 8:",
		"period_slot_ms",
		"negative",
	)

	absurd := bigQueryRows()
	absurd[5].PeriodStart = 5
	wantRefusal(t, numbered(parquetOf(absurd)).config(t), "row 6:", "period_start")

	type incomplete struct {
		JobID string `parquet:"job_id"`
	}
	wantRefusal(t, numbered(parquetOf([]incomplete{{"a"}})).config(t), "export-0", "total_slot_ms")
}
