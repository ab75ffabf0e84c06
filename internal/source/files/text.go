package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	chunkBytes    = 512 << 10 // stays in a core's cache between reading and parsing
	byteOrderMark = "\ufeff"
)

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB. Look for a quote that is never closed, "+
	"or leave query text and job_stages out of the export", maxRowBytes>>20)

// syntax is a format of text.
type syntax interface {
	// wholeRows returns the length of the complete rows that text starts with.
	wholeRows(text []byte) int
	// parse reads complete rows. With an error it returns the offset of the row at fault.
	parse(text []byte, r *row) (offset int, err error)
	// finish checks the file as a whole.
	finish() error
}

// chunker cuts a stream into chunks of whole rows.
type chunker struct {
	mutex   sync.Mutex
	source  io.Reader
	pending []byte // read, but not handed out
	line    int64  // on which pending starts
	newline byte
	drained bool
	failure *fault    // the earliest
	joins   [][]int64 // by chunk: its rows before each join, and in all
}

func (r *reader) readText(ctx context.Context, f *file, content *bufio.Reader) error {
	c := &chunker{source: content, line: 1, newline: '\n'}
	// UTF-8 needs no decoding, and the decoder would slow it severalfold.
	if mark, _ := content.Peek(1); len(mark) == 1 && mark[0] >= 0xfe {
		c.source = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	format, err := c.open(f)
	if format == nil || err != nil {
		return err
	}
	var group sync.WaitGroup
	for range cores() {
		group.Go(func() {
			for ctx.Err() == nil && r.readChunk(f, c, format) {
			}
		})
	}
	if group.Wait(); c.failure != nil {
		return c.failure
	}
	var counted tally
	counted.note(cappedDownload, c.holdsCappedDownload())
	f.add(counted)
	return format.finish()
}

// holdsCappedDownload reports whether the file, or one of the downloads joined in it, stops where bq does.
func (c *chunker) holdsCappedDownload() bool {
	var rows, joined int64
	for _, counts := range c.joins {
		for i, count := range counts {
			switch {
			case i == len(counts)-1:
				rows += count
			case rows+count-joined == bqDefaultRows:
				return true
			default:
				joined = rows + count
			}
		}
	}
	return rows-joined == bqDefaultRows
}

// chunkSize spares a small file the full buffer, but allows for gzip.
func (f *file) chunkSize() int { return int(min(chunkBytes, headerBytes+16*f.info.Size())) }

// fill reads until the buffer is full or the stream ends.
func (c *chunker) fill(buffer []byte) ([]byte, error) {
	for len(buffer) < cap(buffer) && !c.drained {
		n, err := c.source.Read(buffer[len(buffer):cap(buffer)])
		if buffer, c.drained = buffer[:len(buffer)+n], err != nil; c.drained && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return buffer, nil
}

var (
	// dataRow matches a line of four values or more, and timeField a time that is a whole field.
	dataRow   = regexp.MustCompile(`([^,;|\t]+[,;|\t]+){3}[^,;|\t]`)
	timeField = regexp.MustCompile(`(^|[,;|\t])[ "]*(\d+[-/.]\d+[-/.]\d+[ T]\d+:[\d:.+-]+( UTC|Z| [AP]M)?|1\d{9}[\d.]*)[ "]*([,;|\t]|$)`)
	bqFailure = regexp.MustCompile(`^(BigQuery error in |Error in query string|FATAL Flags|ERROR: \((bq|gcloud))`)
)

// open skips titles and status lines, and recognizes the format and the view. An empty file has neither.
func (c *chunker) open(f *file) (syntax, error) {
	head, err := c.fill(make([]byte, 0, f.chunkSize()))
	if err != nil {
		return nil, err
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	if len(bytes.TrimSpace(head)) == 0 && c.drained {
		f.blank = !f.incidental
		return nil, nil
	}
	c.pending = head
	var refused error // a header's fault, unless that was a title and the real one follows
	for lines, rows := 0, 0; lines < maxTitleLines && rows < 2; lines++ {
		c.line = 1 + c.countLines(head[:len(head)-len(c.pending)])
		if refused == nil && startsJSON(c.pending) {
			return openJSON(f, c)
		}
		line, rest := c.pending, []byte(nil)
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line, rest = line[:end], line[end:]
		}
		newline := byte('\n')
		if after := bytes.TrimLeft(rest, "\r"); len(after) > 0 && after[0] != '\n' {
			newline = '\r' // as Excel's "CSV (Macintosh)" has it
		}
		format, err := openDelimited(f, line, newline)
		switch {
		case err == nil:
			c.pending, c.newline = rest, newline
			return format, nil
		case !errors.Is(err, errNotAnExport):
			refused = cmp.Or(refused, err)
		case bqFailure.Match(line):
			return nil, fmt.Errorf("it holds an error of bq's, %.200q, and no column names. Run its query again, or remove the file", line)
		case dataRow.Match(line) && timeField.Match(line):
			rows, f.incidental = rows+1, false // a shard that lacks its header, whatever its name
		}
		c.pending = bytes.TrimLeft(rest, "\r\n")
	}
	if refused != nil {
		return nil, refused
	}
	if !bytes.ContainsAny(head, "\r\n") && !c.drained {
		return nil, fmt.Errorf("its first line is past the limit of %d KiB for a header: %w", headerBytes>>10, errNotAnExport)
	}
	return nil, errNotAnExport
}

// next returns the next rows, in the buffer if they fit, and the line on which they start.
func (c *chunker) next(buffer []byte, format syntax) (rows []byte, line int64, err error) {
	rows, line = append(buffer[:0], c.pending...), c.line
	for ; ; rows = append(make([]byte, 0, min(4*len(rows), maxRowBytes+1)), rows...) {
		if rows, err = c.fill(rows); err != nil {
			return nil, 0, err
		}
		end := len(rows)
		if !c.drained {
			end = format.wholeRows(rows)
		}
		if end > 0 || c.drained {
			c.pending = append(c.pending[:0], rows[end:]...)
			c.line += c.countLines(rows[:end])
			return rows[:end], line, nil
		}
		if len(rows) > maxRowBytes {
			return nil, line, errLongRow
		}
	}
}

func (c *chunker) countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{c.newline})) }

// fail needs the mutex.
func (c *chunker) fail(f *file, line int64, err error) {
	if c.failure == nil || line < c.failure.at {
		c.failure = &fault{file: f, at: line, err: err}
		if line > 0 {
			c.failure.unit = "line"
		}
	}
}

// readChunk reports whether there may be more. It waits for the stream before
// it takes a worker, so that a slow stream leaves the others to other files.
func (r *reader) readChunk(f *file, c *chunker, format syntax) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.failure != nil || c.drained && len(c.pending) == 0 {
		return false
	}
	w := <-r.idle
	if size := f.chunkSize(); cap(w.buffer) < size {
		w.buffer = make([]byte, 0, size)
	}
	rows, line, err := c.next(w.buffer, format)
	if err != nil { // while the lock is held, so that nobody reads on
		r.idle <- w
		c.fail(f, line, err)
		return false
	}
	chunk, joins := len(c.joins), []int64(nil)
	c.joins = append(c.joins, nil)
	c.mutex.Unlock()
	err = r.readPiece(f, w, func(row *row) error {
		offset, err := format.parse(rows, row)
		line, joins = line+c.countLines(rows[:offset]), append(row.joins, row.count)
		return err
	})
	r.idle <- w
	c.mutex.Lock()
	if c.joins[chunk] = joins; err != nil {
		c.fail(f, line, err)
	}
	return true
}
