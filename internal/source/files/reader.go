package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

// reader makes the one pass over the files. Workers turn pieces of them into
// records, in any order, and keep what they found until it is put together.
type reader struct {
	files   []*file
	workers []*worker
	idle    chan *worker

	rows            *spool.Pile
	projects, words names
	expansion       expansion
}

// worker is the state of one core.
type worker struct {
	buffer       []byte
	group        rowGroup
	jobs         jobSink
	reservations map[uint64]*reservationRows // by subject
	listed       map[uint64]bool             // the subjects of commitments and assignments
	commitments  []commitmentRow
	assignments  []assignmentRow
}

func newReader(files []*file, location string, rows *spool.Pile, how partitioning) *reader {
	r := &reader{files: files, idle: make(chan *worker, cores()), rows: rows}
	var size int64
	for i, f := range files {
		f.index = i
		size += f.info.Size()
	}
	described := newRecentSet(size)
	for range cores() {
		w := &worker{listed: map[uint64]bool{}, reservations: map[uint64]*reservationRows{}, jobs: jobSink{
			rows: rows.Writer(), partitioning: how, projects: r.projects.newCache(), words: r.words.newCache(),
			described: described, references: map[reference]bool{}, location: location, abroad: map[int64]bool{},
		}}
		r.workers = append(r.workers, w)
		r.idle <- w
	}
	return r
}

func (r *reader) readAll(ctx context.Context) error {
	err := inParallel(ctx, len(r.files), func(_, i int) error {
		f := r.files[i]
		if err := r.readFile(ctx, f); err != nil && (!f.incidental || !errors.Is(err, errNotAnExport)) {
			return f.blame(err)
		}
		return f.checkUnchanged()
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	for _, w := range r.workers {
		w.jobs.rows.Flush()
	}
	return r.rows.Err()
}

// readPiece gives parse a row that leads to the view's sink.
func (r *reader) readPiece(f *file, w *worker, parse func(*row) error) error {
	row := &row{file: f, fetch: func([]column) {}, measured: [3][1]int64{{null}, {null}, {null}}}
	switch f.view {
	case jobs, jobsTimeline:
		row.sink = w.jobs.begin(f)
	case reservationsTimeline, reservationChanges:
		row.sink = &reservationSink{worker: w}
	case commitmentChanges:
		row.sink = subjectSink{w.listed, w.addCommitment}
	case assignments:
		row.sink = subjectSink{w.listed, w.addAssignment}
	default:
		return nil
	}
	err := parse(row)
	row.sink.flush()
	counted := tally{rows: row.count}
	counted.note(lostSeconds, row.clock.lostSeconds)
	f.add(counted)
	return err
}

// subjectSink is the sink of a view that has no measured columns.
type subjectSink struct {
	listed map[uint64]bool
	add    func(*row)
}

func (s subjectSink) describe(r *row) {
	if !s.listed[r.subject] {
		s.listed[r.subject] = true
		r.fetch(r.file.subject)
		s.add(r)
	}
}

func (subjectSink) expect([]uint64)         {}
func (subjectSink) measure(_, _, _ []int64) {}
func (subjectSink) flush()                  {}

const (
	gzipMagic    = "\x1f\x8b"
	parquetMagic = "PAR1"
)

var unreadFormats = map[string]string{
	"Obj\x01": "Avro", "PK\x03\x04": "a zip archive or an Excel workbook", "\xd0\xcf\x11\xe0": "an Excel workbook",
	"\x28\xb5\x2f\xfd": "compressed with Zstandard", "BZh9": "compressed with bzip2",
}

func (r *reader) readFile(ctx context.Context, f *file) error {
	handle, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer handle.Close()
	content := bufio.NewReader(handle)
	magic, _ := content.Peek(4) // a failure shows again in the next read
	zipped := bytes.HasPrefix(magic, []byte(gzipMagic))
	if zipped {
		if content, err = unzip(content, &r.expansion); err != nil {
			return err
		}
		magic, _ = content.Peek(4)
	}
	switch format, known := unreadFormats[string(magic)]; {
	case known && f.incidental:
		return errNotAnExport
	case known:
		return fmt.Errorf("it is %s. Unpack it, or export the view as CSV, JSON or Parquet, with gzip or without", format)
	case string(magic) != parquetMagic:
		return r.readText(ctx, f, content)
	case !zipped:
		return r.readParquet(ctx, f, handle, f.info.Size())
	}
	whole, err := io.ReadAll(io.LimitReader(content, freeBytes/2))
	if err == nil && len(whole) == freeBytes/2 {
		err = fmt.Errorf("gzipped Parquet may unpack to less than %d MiB. Unpack it with gunzip first", len(whole)>>20)
	}
	if err != nil {
		return err
	}
	return r.readParquet(ctx, f, bytes.NewReader(whole), int64(len(whole)))
}
