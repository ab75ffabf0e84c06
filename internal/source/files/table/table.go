// Package table turns the bytes of CSV, JSON and Parquet files into rows, on every core.
//
// It knows nothing of BigQuery's views: a Schema names the columns, and takes the rows.
package table

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

// Column is the number that a Schema gives to a column's names.
type Column uint8

// These columns have a meaning here. A Schema numbers its own from FirstColumn.
const (
	Unread   Column = iota
	Record          // a JSON object whose fields are columns, named by their path
	RowList         // a JSON array that holds the rows of one page of a listing
	NextPage        // the token of a listing's next page
	FirstColumn

	maxColumns = 96
	maxVarying = 8
)

// Set is a set of columns.
type Set [maxColumns]bool

// HasAny reports whether one of the columns is in the set.
func (s *Set) HasAny(columns ...Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return s[c] })
}

// Add adds the columns of another set.
func (s *Set) Add(other *Set) {
	for c := range s {
		s[c] = s[c] || other[c]
	}
}

// Spelling keeps a name's letters and digits, so that case and flattening do not matter.
func Spelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Schema says what to read of one file.
type Schema struct {
	Columns  map[string]Column // by Spelling
	Bind     func(*Header) (*Layout, error)
	NoHeader error // for a file in which no names were found
}

// Header is what the start of a file shows.
type Header struct {
	Present  Set
	Complete bool   // false for JSON, whose later rows may have more keys
	ListKey  string // where the file is one JSON object: a key that holds a list of objects
}

// Layout says how to read a file's rows. Most rows repeat the Fixed columns of the row before.
type Layout struct {
	Fixed    []Column
	Varying  []Varying
	Identity []Column // the fixed columns that name what a timeline's row is about
	Secret   []Column // whose values no error may quote
	Name     func(Column) string
	// Sink returns the function that takes rows from one worker. No worker makes two calls at once.
	Sink func(worker int) func(*Row) error
}

// Varying is a number that differs from row to row.
type Varying struct {
	Column  Column
	Largest int64 // of an amount; zero for a time, which cannot be NULL
	Steady  bool  // It seldom drops to a tenth of the row before.
}

// varyingIndex returns -1 for a column that does not vary.
func (l *Layout) varyingIndex(c Column) int {
	return slices.IndexFunc(l.Varying, func(v Varying) bool { return v.Column == c })
}

func (l *Layout) varies(c Column) bool { return l.varyingIndex(c) >= 0 }

func (l *Layout) reads(c Column) bool { return l.varies(c) || slices.Contains(l.Fixed, c) }

// showsCut reports whether a value that is only the start of the one before is a sign of a cut.
func (l *Layout) showsCut(c Column) bool {
	isSteady := func(v Varying) bool { return v.Column == c && v.Steady }
	return slices.Contains(l.Fixed, c) || slices.ContainsFunc(l.Varying, isSteady)
}

// Summary is what reading a file showed.
type Summary struct {
	Present     Set
	Rows        int64
	Downloads   []int64 // the rows of each text that was joined into the file
	Pages       int     // of a listing
	LastPages   int     // those that name no next page
	Blank       bool    // it has no content at all
	OmitsNulls  bool    // a column that is not present may be NULL throughout
	LostSeconds bool    // a time was written without its seconds
	Parquet     bool
}

// ForeignError is the error for a file that need not have been meant as a table of the Schema.
type ForeignError struct{ Reason error }

func (e ForeignError) Error() string { return e.Reason.Error() }

// Reader reads files with a fixed number of workers. It is safe for concurrent use.
type Reader struct {
	idle        chan *worker
	excessBytes atomic.Int64 // unpacked, beyond maxExpansion
	doneBytes   atomic.Int64
	totalBytes  int64
}

// worker holds the buffers for one piece of a file.
type worker struct {
	index   int
	text    []byte
	parquet parquetColumns
}

// NewReader returns a reader for files of some total size, of which it reports its progress.
func NewReader(workers int, totalBytes int64) *Reader {
	r := &Reader{idle: make(chan *worker, workers), totalBytes: totalBytes}
	for i := range workers {
		r.idle <- &worker{index: i}
	}
	return r
}

// fileReader is the state of one file.
type fileReader struct {
	*Reader
	Schema
	Summary
	size      int64
	readBytes int64
	layout    *Layout
}

func (r *fileReader) advance(ctx context.Context, bytes int64) {
	progress.Report(ctx, "reading history_files", r.doneBytes.Add(bytes), r.totalBytes)
}

const (
	gzipMagic    = "\x1f\x8b"
	parquetMagic = "PAR1"
)

var unreadFormats = map[string]string{
	"Obj\x01":          "Avro",
	"PK\x03\x04":       "a zip archive or an Excel workbook",
	"\xd0\xcf\x11\xe0": "an Excel workbook",
	"\x28\xb5\x2f\xfd": "compressed with Zstandard",
	"BZh9":             "compressed with bzip2",
}

// Read passes a file's rows to its schema, in any order. The format is recognized by the content.
func (r *Reader) Read(ctx context.Context, path string, size int64, schema Schema) (Summary, error) {
	handle, err := os.Open(path)
	if err != nil {
		return Summary{}, err
	}
	defer handle.Close()
	file := &fileReader{Reader: r, Schema: schema, size: size}
	err = file.read(ctx, handle)
	return file.Summary, err
}

func (r *fileReader) read(ctx context.Context, handle *os.File) (err error) {
	content := bufio.NewReader(&watchedFile{ctx, handle, r})
	magic, _ := content.Peek(4) // A failure shows again in the next read.
	zipped := bytes.HasPrefix(magic, []byte(gzipMagic))
	if zipped {
		content, err = r.unzip(content)
		if err != nil {
			return err
		}
		magic, _ = content.Peek(4)
	}
	switch format, known := unreadFormats[string(magic)]; {
	case known:
		return ForeignError{fmt.Errorf("it is %s. Unpack it, or export the view as CSV, JSON or Parquet, "+
			"with gzip or without", format)}
	case string(magic) != parquetMagic:
		return r.readText(ctx, content)
	case !zipped:
		return r.readParquet(ctx, handle, r.size)
	}
	whole, err := io.ReadAll(io.LimitReader(content, maxZippedParquetBytes))
	if err != nil {
		return err
	}
	if len(whole) == maxZippedParquetBytes {
		return fmt.Errorf("gzipped Parquet may unpack to less than %d MiB. Unpack it with gunzip first", len(whole)>>20)
	}
	return r.readParquet(ctx, bytes.NewReader(whole), int64(len(whole)))
}

// watchedFile reports its progress, and stops when its context ends.
type watchedFile struct {
	ctx    context.Context
	handle *os.File
	reader *fileReader
}

func (f *watchedFile) Read(to []byte) (int, error) {
	if f.ctx.Err() != nil {
		return 0, f.ctx.Err()
	}
	n, err := f.handle.Read(to)
	f.reader.readBytes += int64(n)
	f.reader.advance(f.ctx, int64(n))
	return n, err
}

// bind returns the column that each field of a header fills, and the pairs of fields that have one name.
func (r *fileReader) bind(names []string) (columns []Column, twins [][2]int, err error) {
	header := Header{Complete: true}
	for i, name := range names {
		columns = append(columns, r.Columns[Spelling(name)])
		header.Present[columns[i]] = true
	}
	r.layout, err = r.Bind(&header)
	if err != nil {
		return nil, nil, err
	}
	r.Present = header.Present
	for i, c := range columns {
		if !r.layout.reads(c) {
			columns[i] = Unread
		} else if first := slices.Index(columns, c); first < i {
			if Spelling(names[first]) == Spelling(names[i]) {
				twins = append(twins, [2]int{first, i})
			}
			columns[i] = Unread // Of two names for one column, the first counts.
		}
	}
	return columns, twins, nil
}

func (l *Layout) twinError(c Column) error {
	return fmt.Errorf("two columns are named %s. Remove or rename one", l.Name(c))
}
