package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/go-faster/jx"
)

// maxNesting is the depth at which the decoder stops.
const maxNesting = 10_000

var (
	startsJSON = regexp.MustCompile(`\A[ \t\r]*(\[\s*)?(\{\s*["}]|\[\s*[\[\]])`).Match
	rowStart   = regexp.MustCompile(`\A\{\s*"(period_start|period_slot_ms|job_id|cache_hit|creation_time|job_creation_time|edition)"\s*:`)
	errCutJSON = errors.New("the JSON ends early, so the file seems cut off. Download it again")
	errNotARow = errors.New("expected a JSON object, one for each row. Remove other text, or export the view again")
	errTooDeep = fmt.Errorf("JSON is nested deeper than the limit of %d levels. Export only the columns that are needed", maxNesting)
)

// jsonRows is objects: in an array, one to a line, or one after another.
type jsonRows struct {
	file       *file
	present    atomic.Uint64 // a columnSet
	spellsNull atomic.Bool
	openArrays atomic.Int64
	rowStart   []byte // how each row starts, if no nested record can start so
}

// openJSON recognizes the view by the keys of the first rows, since any row may omit its NULLs.
func openJSON(f *file, c *chunker) (syntax, error) {
	sample := &jsonRows{}
	rows, line, err := c.next(make([]byte, 0, len(c.pending)), sample)
	if err != nil {
		return nil, &fault{f, "line", c.line, err}
	}
	c.pending, c.line = slices.Concat(rows, c.pending), line
	count := 0
	offset, err := sample.scan(rows, &row{}, func() error { count++; return nil })
	if count == 0 && err == nil && c.drained {
		return nil, sample.checkClosed()
	}
	var unknown error
	if f.view, unknown = recognize(columnSet(sample.present.Load())); unknown == nil {
		f.subject = f.view.subject
		return &jsonRows{file: f, rowStart: rowStart.Find(rows[bytes.IndexByte(rows, '{'):])}, nil
	}
	if err != nil && !f.incidental {
		return nil, &fault{f, "line", line + c.countLines(rows[:offset]), err}
	}
	return nil, unknown
}

func (j *jsonRows) checkClosed() error {
	if j.openArrays.Load() != 0 {
		return errCutJSON
	}
	return nil
}

func (j *jsonRows) finish() error {
	f := j.file
	f.present, f.omitsNulls = columnSet(j.present.Load()), !j.spellsNull.Load()
	return j.checkClosed()
}

func (j *jsonRows) wholeRows(text []byte) (end int) {
	// Only at the top level do objects follow each other with no comma.
	if line := bytes.LastIndexByte(text, '\n'); line > 0 && line+1 < len(text) && text[line+1] == '{' {
		if bytes.HasSuffix(bytes.TrimSpace(text[:line]), []byte("}")) {
			return line + 1
		}
	}
	if j.rowStart != nil {
		if start := bytes.LastIndex(text, j.rowStart); start > 0 && bytes.HasSuffix(bytes.TrimRight(text[:start], ", \t\r\n"), []byte("}")) {
			return start
		}
	}
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = closingJSONQuote(text, at)
		case '{':
			if depth++; depth > maxNesting {
				return at + 1 // for the parser to refuse
			}
		case '}':
			if depth--; depth <= 0 {
				end = at + 1
			}
		}
	}
	return end
}

// closingJSONQuote returns the offset of the quote that ends a string, or the text's length.
func closingJSONQuote(text []byte, at int) int {
	for {
		skip := bytes.IndexByte(text[at+1:], '"')
		if at += 1 + skip; skip < 0 {
			return len(text)
		}
		escapes := 0
		for text[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return at
		}
	}
}

func (j *jsonRows) parse(text []byte, r *row) (int, error) {
	return j.scan(text, r, func() error {
		if err := r.describeText(); err != nil {
			return err
		}
		return r.measure()
	})
}

// scan fills the row's cells from each object in turn, and calls use.
func (j *jsonRows) scan(text []byte, r *row, use func() error) (int, error) {
	object := jsonObject{row: r, text: text, columns: map[string]column{}}
	if r.file != nil {
		object.measured = setOf(r.file.view.measured...)
	}
	var arrays int64
	defer func() {
		j.present.Or(uint64(object.present))
		j.spellsNull.CompareAndSwap(false, object.spellsNull)
		j.openArrays.Add(arrays)
	}()
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\n', ',', ' ', '\r', '\t', 0x1a, byteOrderMark[0], byteOrderMark[1], byteOrderMark[2]:
		case '[':
			if arrays++; arrays > maxNesting {
				return at, errTooDeep
			}
		case ']':
			arrays--
			r.join()
		case '{':
			err := object.read(at)
			if err != nil && blankNaNs(text[at:]) {
				err, object.spellsNull = object.read(at), true
			}
			if err != nil {
				return at, malformedJSON(err)
			}
			if err := use(); err != nil {
				return at, err
			}
			at = object.end - 1
		default:
			return at, errNotARow
		}
	}
	return 0, nil
}

// blankNaNs overwrites each NaN, which is how Python writes a data frame's NULL, and reports whether there was one.
func blankNaNs(text []byte) (found bool) {
	for at := 0; at < len(text); at++ {
		if text[at] == '"' {
			at = closingJSONQuote(text, at)
		} else if bytes.HasPrefix(text[at:], []byte("NaN")) {
			at, found = at+copy(text[at:], `"" `)-1, true
		}
	}
	return found
}

func malformedJSON(err error) error {
	for errors.Unwrap(err) != nil { // the decoder wraps it once for each level
		err = errors.Unwrap(err)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errCutJSON
	case err.Error() == "depth: maximum":
		return errTooDeep
	}
	return fmt.Errorf("the row is not valid JSON (%w). Correct it, or export the view again", err)
}

// jsonObject reads the fields of one object after another.
type jsonObject struct {
	row        *row
	text       []byte
	decoder    jx.Decoder
	end        int // of the last value or object read
	fields     int
	order      []jsonKey // the last object's keys, which the next mostly repeats
	columns    map[string]column
	present    columnSet
	spellsNull bool

	measured, filled columnSet
	// What followed the last object's measured columns, which the next mostly repeats, and the columns before that.
	tail []byte
	head columnSet
}

type jsonKey struct {
	name   string
	column column
}

// read fills the cells from the object that starts at an offset.
func (o *jsonObject) read(at int) error {
	o.end, o.fields = at, 0
	o.decoder.ResetBytes(o.text[at:])
	fields, err := o.decoder.ObjIter()
	if err != nil {
		return err
	}
	var filled, head columnSet
	tailStart := 0
	for fields.Next() {
		c := o.columnOf(fields.Key())
		if err := o.readValue(c); err != nil {
			return err
		}
		if filled |= setOf(c); o.measured.hasAny(c) {
			if head, tailStart = filled, o.end; head == o.head && bytes.HasPrefix(o.text[o.end:], o.tail) && o.tail != nil {
				o.end += len(o.tail)
				return nil
			}
		}
	}
	if err := fields.Err(); err != nil {
		return err
	}
	o.end += bytes.IndexByte(o.text[o.end:], '}') + 1
	for omitted := o.filled &^ filled; omitted != 0; omitted &= omitted - 1 {
		o.row.cells[bits.TrailingZeros64(uint64(omitted))].text = nil
	}
	if o.filled, o.head, o.tail = filled, head, nil; tailStart > 0 {
		o.tail = o.text[tailStart:o.end]
	}
	return nil
}

func (o *jsonObject) columnOf(key []byte) column {
	if o.fields == len(o.order) {
		o.order = append(o.order, jsonKey{column: unread})
	}
	expected := &o.order[o.fields]
	if o.fields++; expected.name != string(key) {
		c, known := o.columns[string(key)]
		if *expected = (jsonKey{string(key), c}); !known {
			expected.column = columnNamed(expected.name)
			o.present |= setOf(expected.column)
			if f := o.row.file; f != nil && !f.view.reads(expected.column) {
				expected.column = unread
			}
			o.columns[expected.name] = expected.column
		}
	}
	return expected.column
}

func (o *jsonObject) readValue(c column) error {
	value, err := o.decoder.Raw()
	if err != nil {
		return err
	}
	o.end = cap(o.text) - cap(value) + len(value) // the value is a slice of the text
	switch {
	case value[0] == 'n':
		value, o.spellsNull = nil, true
	case value[0] != '"' || c == unread:
	case bytes.IndexByte(value, '\\') < 0:
		value = bytes.TrimSpace(value[1 : len(value)-1])
	default:
		value, err = jx.DecodeBytes(value).StrBytes()
	}
	o.row.cells[c].text = value
	return err
}
