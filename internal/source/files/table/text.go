package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	chunkBytes    = 2 << 20 // Workers seldom wait for each other to read a chunk this large.
	byteOrderMark = "\ufeff"
)

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB. Look for a quote that is never closed, "+
	"or leave query text and job_stages out of the export", maxRowBytes>>20)

// syntax is a format of text.
type syntax interface {
	// wholeRows returns the length of the complete rows that text starts with.
	wholeRows(text []byte) int
	// parse reads complete rows. With an error it returns the offset of the row at fault.
	parse(text []byte, rows *textRows, found *chunkSummary) (offset int, err error)
}

// chunkSummary is what parsing one chunk showed. Its downloads are those that end in the chunk.
type chunkSummary struct {
	Summary
	openRows   int64 // after its last whole download
	openArrays int   // of JSON, less those that it closes
	spellsNull bool
	lines      int // all of them, or those before the fault
	err        error
}

func (c *chunkSummary) endDownload() {
	if c.openRows > 0 || len(c.Downloads) == 0 {
		c.Downloads, c.openRows = append(c.Downloads, c.openRows), 0
	}
}

// chunker cuts a stream into chunks of whole rows. Each worker reads its own, so none is needed just for reading.
type chunker struct {
	size    int // of a chunk, unless a row is longer
	line    int // on which the first chunk starts
	newline byte

	mutex   sync.Mutex // guards what follows
	source  io.Reader
	pending []byte // read, but not handed out
	drained bool
	chunks  []*chunkSummary
	err     error
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func (r *fileReader) readText(ctx context.Context, content *bufio.Reader) error {
	size := int(min(chunkBytes, headerBytes+16*r.size)) // A small file is spared the full buffer.
	c := &chunker{size: size, source: content, line: 1, newline: '\n'}
	// UTF-8 needs no decoding, and the decoder would slow it severalfold.
	if mark, _ := content.Peek(1); len(mark) == 1 && mark[0] >= 0xfe {
		c.source = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	format, err := r.openText(c)
	if format == nil || err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	for range cap(r.idle) {
		group.Go(func() (err error) {
			for err == nil && running.Err() == nil {
				w, text, found := c.take(r.idle, format)
				if w == nil {
					break
				}
				err = c.parse(text, format, &textRows{Row: r.newRow(w)}, found)
				r.idle <- w
			}
			return err
		})
	}
	_ = group.Wait() // The earliest fault is reported, whichever was met first.
	_, isJSON := format.(*jsonRows)
	total := r.addChunks(c.chunks, isJSON)
	switch {
	case total.err != nil:
		err = atLine(c.line+total.lines, total.err)
	case c.err != nil:
		err = locateLongRow(c.line+total.lines, c.err)
	case total.openArrays != 0:
		err = errCutJSON
	}
	return cmp.Or(ctx.Err(), err)
}

// locateLongRow adds the line to the one fault of reading that has one.
func locateLongRow(line int, err error) error {
	if errors.Is(err, errLongRow) {
		return atLine(line, err)
	}
	return err
}

// take returns an idle worker with the next chunk, or nil after the last.
func (c *chunker) take(idle chan *worker, format syntax) (w *worker, text []byte, found *chunkSummary) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err != nil || c.drained && len(c.pending) == 0 {
		return nil, nil, nil
	}
	w, found = <-idle, new(chunkSummary)
	w.text, c.chunks = slices.Grow(w.text, c.size), append(c.chunks, found)
	text, c.err = c.next(w.text[:0:c.size], format)
	return w, text, found
}

func (c *chunker) parse(text []byte, format syntax, rows *textRows, found *chunkSummary) error {
	offset, err := format.parse(text, rows, found)
	if rows.flush() != nil { // That fault is in an earlier row, or the same.
		offset, err = rows.offset, rows.err
	}
	if err != nil {
		text = text[:offset]
	}
	found.lines, found.err, found.LostSeconds = c.countLines(text), err, rows.lostSeconds
	return err
}

// addChunks completes the summary of the file.
func (r *fileReader) addChunks(chunks []*chunkSummary, isJSON bool) (total chunkSummary) {
	for _, c := range chunks {
		if total.err == nil {
			total.lines, total.err = total.lines+c.lines, c.err
		}
		for _, rows := range c.Downloads {
			total.openRows += rows
			total.endDownload()
		}
		total.openRows, total.openArrays = total.openRows+c.openRows, total.openArrays+c.openArrays
		total.spellsNull = total.spellsNull || c.spellsNull
		r.Present.Add(&c.Present)
		r.Pages, r.LastPages = r.Pages+c.Pages, r.LastPages+c.LastPages
		r.LostSeconds = r.LostSeconds || c.LostSeconds
	}
	total.endDownload()
	r.Downloads, r.OmitsNulls = total.Downloads, isJSON && !total.spellsNull
	for _, rows := range r.Downloads {
		r.Rows += rows
	}
	return total
}

var (
	// dataRow matches a line of four values or more, and timeField a time that is a whole field.
	dataRow   = regexp.MustCompile(`([^,;|\t]+[,;|\t]+){3}[^,;|\t]`)
	timeField = regexp.MustCompile(
		`(^|[,;|\t])[ "]*(\d+[-/.]\d+[-/.]\d+[ T]\d+:[\d:.+-]+( UTC|Z| [AP]M)?|1\d{9}[\d.]*)[ "]*([,;|\t]|$)`)
	bqFailure = regexp.MustCompile(`^(BigQuery error in |Error in query string|FATAL Flags|ERROR: \((bq|gcloud))`)
)

// openText skips titles and status lines, and recognizes the format. A file without rows or a header has none.
func (r *fileReader) openText(c *chunker) (syntax, error) {
	head, err := c.fill(make([]byte, 0, c.size))
	if err != nil {
		return nil, err
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	if len(bytes.TrimSpace(head)) == 0 && c.drained {
		r.Blank = true
		return nil, nil
	}
	c.pending = head
	var refused error // a header's fault, unless that was a title and the real one follows
	dataRows := 0
	for lines := 0; lines < maxTitleLines && dataRows < 2 && len(c.pending) > 0; lines++ {
		c.line = 1 + c.countLines(head[:len(head)-len(c.pending)])
		if refused == nil && startsJSON(c.pending) {
			return r.openJSON(c)
		}
		line, rest := c.pending, []byte(nil)
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line, rest = line[:end], line[end:]
		}
		newline := byte('\n')
		if after := bytes.TrimLeft(rest, "\r"); len(after) > 0 && after[0] != '\n' {
			newline = '\r' // Excel's "CSV (Macintosh)" ends its lines so.
		}
		format, err := r.openDelimited(line, newline)
		switch {
		case format != nil:
			c.pending, c.newline = rest, newline
			return format, nil
		case err != nil:
			refused = cmp.Or(refused, err)
		case bqFailure.Match(line):
			return nil, fmt.Errorf("it holds an error of bq's, %.200q, and no column names. "+
				"Run its query again, or remove the file", emailAddress.ReplaceAll(line, []byte("...")))
		case dataRow.Match(line) && timeField.Match(line):
			dataRows++
		}
		c.pending = bytes.TrimLeft(rest, "\r\n")
	}
	if _, foreign := errors.AsType[ForeignError](refused); dataRows > 0 && (foreign || refused == nil) {
		return nil, errors.New(cmp.Or(refused, r.NoHeader).Error()) // It is a shard that lacks its header.
	}
	if !bytes.ContainsAny(head, "\r\n") && !c.drained {
		return nil, ForeignError{fmt.Errorf("its first line is past the limit of %d KiB for a header: %w",
			headerBytes>>10, r.NoHeader)}
	}
	return nil, cmp.Or[error](refused, ForeignError{r.NoHeader})
}

var emailAddress = regexp.MustCompile(`\S+@\S+`)

// fill reads until the buffer is full or the stream ends.
func (c *chunker) fill(buffer []byte) ([]byte, error) {
	for len(buffer) < cap(buffer) && !c.drained {
		n, err := c.source.Read(buffer[len(buffer):cap(buffer)])
		buffer, c.drained = buffer[:len(buffer)+n], err != nil
		if c.drained && err != io.EOF { // An error that wraps io.EOF means a cut.
			return nil, err
		}
	}
	return buffer, nil
}

// next returns the next rows, in the buffer if they fit.
func (c *chunker) next(buffer []byte, format syntax) (text []byte, err error) {
	for text = append(buffer[:0], c.pending...); ; {
		text, err = c.fill(text)
		if err != nil {
			return nil, err
		}
		end := len(text)
		if !c.drained {
			end = format.wholeRows(text)
		}
		if end > 0 || c.drained {
			c.pending = append(c.pending[:0], text[end:]...)
			return text[:end], nil
		}
		if len(text) > maxRowBytes {
			return nil, errLongRow
		}
		text = append(make([]byte, 0, min(4*len(text), maxRowBytes+1)), text...)
	}
}

func (c *chunker) countLines(text []byte) int { return bytes.Count(text, []byte{c.newline}) }
