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

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	chunkBytes    = 512 << 10 // A chunk stays in the processor's cache between reading and parsing.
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
	err        error
}

func (c *chunkSummary) endDownload() {
	if c.openRows > 0 || len(c.Downloads) == 0 {
		c.Downloads, c.openRows = append(c.Downloads, c.openRows), 0
	}
}

// chunker cuts a stream into chunks of whole rows.
type chunker struct {
	source  io.Reader
	pending []byte // read, but not handed out
	line    int    // on which pending starts
	newline byte
	drained bool
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func (r *fileReader) readText(ctx context.Context, content *bufio.Reader) error {
	c := &chunker{source: content, line: 1, newline: '\n'}
	// UTF-8 needs no decoding, and the decoder would slow it severalfold.
	if mark, _ := content.Peek(1); len(mark) == 1 && mark[0] >= 0xfe {
		c.source = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	size := int(min(chunkBytes, headerBytes+16*r.size)) // A small file is spared the full buffer.
	format, err := r.openText(c, size)
	if format == nil || err != nil {
		return err
	}
	var chunks []*chunkSummary
	group, running := errgroup.WithContext(ctx)
	for running.Err() == nil && err == nil && (!c.drained || len(c.pending) > 0) {
		w, found, line := <-r.idle, new(chunkSummary), c.line
		if cap(w.text) < size {
			w.text = make([]byte, 0, size)
		}
		var text []byte
		text, err = c.next(w.text, format)
		chunks = append(chunks, found)
		group.Go(func() error {
			defer func() { r.idle <- w }()
			row := &textRows{Row: r.newRow(w)}
			offset, err := format.parse(text, row, found)
			if row.flush() != nil { // That fault is in an earlier row, or the same.
				offset, err = row.offset, row.err
			}
			if err != nil {
				found.err = atLine(line+c.countLines(text[:offset]), err)
			}
			found.LostSeconds = row.lostSeconds
			return err
		})
	}
	_ = group.Wait() // The earliest fault is reported, whichever was met first.
	_, isJSON := format.(*jsonRows)
	total := r.addChunks(chunks, isJSON)
	if total.openArrays != 0 {
		total.err = cmp.Or(total.err, err, errCutJSON)
	}
	return cmp.Or(ctx.Err(), total.err, err)
}

// addChunks completes the summary of the file.
func (r *fileReader) addChunks(chunks []*chunkSummary, isJSON bool) (total chunkSummary) {
	for _, c := range chunks {
		for _, rows := range c.Downloads {
			total.openRows += rows
			total.endDownload()
		}
		total.openRows, total.openArrays = total.openRows+c.openRows, total.openArrays+c.openArrays
		total.spellsNull, total.err = total.spellsNull || c.spellsNull, cmp.Or(total.err, c.err)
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
func (r *fileReader) openText(c *chunker, size int) (syntax, error) {
	head, err := c.fill(make([]byte, 0, size))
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
			c.line += c.countLines(text[:end])
			return text[:end], nil
		}
		if len(text) > maxRowBytes {
			return nil, atLine(c.line, errLongRow)
		}
		text = append(make([]byte, 0, min(4*len(text), maxRowBytes+1)), text...)
	}
}

func (c *chunker) countLines(text []byte) int { return bytes.Count(text, []byte{c.newline}) }
