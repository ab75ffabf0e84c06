package synthetic

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	JSONArray Format = "json"
	Parquet   Format = "parquet"
)

// Export says how to write a history. The zero value writes CSV, job by job.
type Export struct {
	Format   Format
	Gzip     bool
	ByTime   bool     // timeline rows are ordered by second
	JobsOnly bool     // JOBS stands in for JOBS_TIMELINE
	Without  []string // columns to leave out
}

// Write exports the views into an existing folder, one file each. Groups, fluid
// scaling, assignments and the kind of fairness are not among their columns.
func (e Export) Write(folder string, r *history.Recorded) error {
	views := []view{timelineView(r, e.ByTime)}
	if e.JobsOnly {
		views[0] = jobsView(r)
	} else if r.Set.Known.Queries || r.Set.Known.Labels { // The organization's timeline has neither.
		views = append(views, jobsView(r))
	}
	if len(r.Capacity.Reservations) > 0 {
		views = append(views, reservationsTimelineView(r), reservationChangesView(&r.Capacity))
	}
	if len(r.Capacity.Commitments) > 0 {
		views = append(views, commitmentChangesView(&r.Capacity))
	}
	e.Format = cmp.Or(e.Format, CSV)
	for _, v := range views {
		path := filepath.Join(folder, v.name+"."+string(e.Format))
		if err := e.writeFile(path, v.without(append(unknownColumns(r), e.Without...))); err != nil {
			return err
		}
	}
	return nil
}

func (e Export) writeFile(path string, v view) error {
	if e.Gzip {
		path += ".gz"
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if !e.Gzip {
		return errors.Join(e.encode(file, v), file.Close())
	}
	zipped := gzip.NewWriter(file)
	return errors.Join(e.encode(zipped, v), zipped.Close(), file.Close())
}

func (e Export) encode(w io.Writer, v view) error {
	buffered := bufio.NewWriterSize(w, 1<<20)
	var err error
	switch e.Format {
	case TSV:
		err = writeDelimited(buffered, v, '\t')
	case JSONLines:
		err = writeJSON(buffered, v, "", "\n", "\n")
	case JSONArray:
		err = writeJSON(buffered, v, "[", ",", "]\n")
	case Parquet:
		err = writeParquet(buffered, v)
	default:
		err = writeDelimited(buffered, v, ',')
	}
	return errors.Join(err, buffered.Flush())
}

// spelled calls write with each row as text, spelling only the cells that changed.
func (v view) spelled(quote func(string) string, write func([]string) error) error {
	previous, fields := make([]cell, len(v.columns)), make([]string, len(v.columns))
	for row := range v.rows {
		for i, c := range row {
			if c == previous[i] {
				continue
			}
			previous[i] = c
			switch {
			case !c.valid:
				fields[i] = ""
			case v.columns[i].kind == integerKind:
				fields[i] = quote(strconv.FormatInt(c.number, 10))
			case v.columns[i].kind == instantKind:
				fields[i] = quote(time.UnixMilli(c.number).UTC().Format("2006-01-02 15:04:05.999 UTC"))
			default:
				fields[i] = quote(c.text)
			}
		}
		if err := write(fields); err != nil {
			return err
		}
	}
	return nil
}

func writeDelimited(w io.Writer, v view, delimiter rune) error {
	writer := csv.NewWriter(w)
	writer.Comma = delimiter
	var header []string
	for _, c := range v.columns {
		header = append(header, c.name)
	}
	err := errors.Join(writer.Write(header), v.spelled(func(s string) string { return s }, writer.Write))
	writer.Flush()
	return errors.Join(err, writer.Error())
}

// writeJSON writes every scalar as a string, as the bq tool does.
func writeJSON(w io.Writer, v view, opening, between, closing string) error {
	quote := func(s string) string {
		quoted, _ := json.Marshal(s) // a string always can be
		return string(quoted)
	}
	pending, separator := []byte(opening), ""
	err := v.spelled(quote, func(fields []string) error {
		pending = append(append(pending, separator...), '{')
		for i, field := range fields {
			pending = append(append(append(pending, '"'), v.columns[i].name...), '"', ':')
			pending = append(append(pending, cmp.Or(field, "null")...), ',')
		}
		pending[len(pending)-1] = '}'
		_, err := w.Write(pending)
		pending, separator = pending[:0], between
		return err
	})
	_, closingErr := w.Write(append(pending, closing...))
	return errors.Join(err, closingErr)
}

func writeParquet(w io.Writer, v view) error {
	nodes := [...]parquet.Node{
		textKind:    parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		integerKind: parquet.Int(64),
		instantKind: parquet.TimestampAdjusted(parquet.Microsecond, false),
		booleanKind: parquet.Leaf(parquet.BooleanType),
	}
	group := parquet.Group{}
	for _, c := range v.columns {
		group[c.name] = parquet.Optional(nodes[c.kind])
	}
	schema := parquet.NewSchema(v.name, group)
	var places []int // a group orders its columns by name
	for _, c := range v.columns {
		places = append(places, slices.IndexFunc(schema.Fields(), func(f parquet.Field) bool { return f.Name() == c.name }))
	}
	writer := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<17))
	previous, rows := make([]cell, len(places)), []parquet.Row{make(parquet.Row, len(places))}
	for _, place := range places {
		rows[0][place] = parquet.NullValue().Level(0, 0, place)
	}
	for row := range v.rows {
		for i, c := range row {
			if c != previous[i] {
				previous[i], rows[0][places[i]] = c, parquetValue(c, v.columns[i].kind, places[i])
			}
		}
		if _, err := writer.WriteRows(rows); err != nil {
			return err
		}
	}
	return writer.Close()
}

func parquetValue(c cell, k kind, place int) parquet.Value {
	switch {
	case !c.valid:
		return parquet.NullValue().Level(0, 0, place)
	case k == textKind:
		return parquet.ByteArrayValue([]byte(c.text)).Level(0, 1, place)
	case k == booleanKind:
		return parquet.BooleanValue(c == boolean(true)).Level(0, 1, place)
	case k == instantKind:
		return parquet.Int64Value(c.number*1000).Level(0, 1, place)
	default:
		return parquet.Int64Value(c.number).Level(0, 1, place)
	}
}
