package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

var errOpenQuote = errors.New("a quote is never closed, so the file seems cut off. Download it again")

// delimited is CSV and its kin.
//
// It is not read with encoding/csv, which cannot skip the part of a line that repeats the one before. That
// package takes longer only to split the rows than all of reading takes here. It also
// refuses two released forms: spaces after a closing quote, and lines that end in a carriage return.
type delimited struct {
	delimiter, newline byte
	header             []byte
	columns            []Column // by field
	twins              [][2]int // fields with one name, which must agree
	tailFrom           int      // No field from this one on varies.
	fixedLeads         bool     // Some fixed column comes before the tail.
	leads              []int    // for each field before the tail, its index in Layout.Varying or -1
}

// openDelimited returns nil and no error if the line is no header.
func (r *fileReader) openDelimited(line []byte, newline byte) (*delimited, error) {
	for _, delimiter := range []byte(",\t;|") {
		d := &delimited{delimiter: delimiter, newline: newline, header: bytes.Clone(bytes.TrimSpace(line))}
		var names []string
		known := map[Column]bool{}
		for _, name := range (&splitter{delimited: d, text: line}).fields() {
			names = append(names, string(name))
			if c := r.Columns[Spelling(string(name))]; c >= FirstColumn {
				known[c] = true
			}
		}
		if len(known) < 2 { // A title may mention one column.
			continue
		}
		var err error
		d.columns, d.twins, err = r.bind(names)
		if err != nil {
			return nil, err
		}
		for i, c := range d.columns {
			if r.layout.varies(c) {
				d.tailFrom = i + 1
			}
		}
		for _, c := range d.columns[:d.tailFrom] {
			d.fixedLeads = d.fixedLeads || slices.Contains(r.layout.Fixed, c)
			d.leads = append(d.leads, r.layout.varyingIndex(c))
		}
		return d, nil
	}
	return nil, nil
}

// closingQuote returns the offset of the quote that ends the field opened at open, or -1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		skip := bytes.IndexByte(text[at:], '"')
		if skip < 0 {
			return -1
		}
		at += skip
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

func (d *delimited) wholeRows(text []byte) (end int) {
	for at := 0; ; at++ {
		plain, _, quoted := bytes.Cut(text[at:], []byte{'"'})
		if last := bytes.LastIndexByte(plain, d.newline); last >= 0 {
			end = at + last + 1
		}
		at += len(plain)
		before := bytes.TrimRight(text[:at], " ")
		if quoted && (len(before) == 0 || before[len(before)-1] == d.delimiter || before[len(before)-1] == d.newline) {
			at = closingQuote(text, at)
		}
		if !quoted || at < 0 {
			return end
		}
	}
}

// splitter walks through the fields of a row.
type splitter struct {
	*delimited
	text               []byte
	at, lineEnd        int
	lineDone, unclosed bool
	tail               []byte // the last row from tailFrom on, with its newline
}

func (s *splitter) findLineEnd() {
	s.lineEnd = len(s.text)
	if length := bytes.IndexByte(s.text[s.at:], s.newline); length >= 0 {
		s.lineEnd = s.at + length
	}
}

// field returns the next field, trimmed. Quotes inside it stay doubled.
func (s *splitter) field() []byte {
	for s.at < s.lineEnd && s.text[s.at] == ' ' {
		s.at++
	}
	start, closed := s.at, -1
	if start < s.lineEnd && s.text[start] == '"' {
		closed = closingQuote(s.text, start)
		if closed < 0 {
			s.lineDone, s.unclosed = true, true
			return nil
		}
		s.at = closed + 1
		if s.at > s.lineEnd {
			s.findLineEnd()
		}
	}
	end := s.at + bytes.IndexByte(s.text[s.at:s.lineEnd], s.delimiter)
	if end < s.at {
		end, s.lineDone = s.lineEnd, true
	}
	s.at = end + 1
	if closed >= 0 && len(bytes.TrimSpace(s.text[closed+1:end])) == 0 {
		start, end = start+1, closed
	}
	return bytes.TrimSpace(s.text[start:end])
}

// fields returns a whole row's, for the rare checks that can afford it.
func (s *splitter) fields() (fields [][]byte) {
	s.findLineEnd()
	for s.lineDone = false; !s.lineDone; {
		fields = append(fields, s.field())
	}
	return fields
}

// isFiller reports whether a line is empty, or a border of bq's table.
func (d *delimited) isFiller(line []byte) bool {
	return !slices.ContainsFunc(line, func(b byte) bool {
		isBorder := d.delimiter == '|' && (b == '+' || b == '-')
		return b != d.delimiter && b != ' ' && b != '\t' && b != '\r' && b != '"' && b != 0x1a && !isBorder
	})
}

// isHeader reports whether a line that is no filler starts another download.
func (d *delimited) isHeader(line []byte) bool {
	startsWithDigit := '0' <= line[0] && line[0] <= '9'
	return !startsWithDigit && bytes.Equal(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))), d.header)
}

func (d *delimited) parse(text []byte, row *textRows, found *chunkSummary) (int, error) {
	row.decimalComma = d.delimiter == ';'
	row.keepFixed(d.columns)
	mayRepeat := d.twins == nil && !slices.Contains(d.leads, -1)
	for s := (splitter{delimited: d, text: text}); s.at < len(text); {
		if text[s.at] == d.newline { // A small gzip file can hold a billion empty lines.
			s.at = len(text) - len(bytes.TrimLeft(text[s.at:], "\r\n"))
			continue
		}
		start := s.at
		s.findLineEnd()
		line := text[start:s.lineEnd]
		if filler := d.isFiller(line); filler || d.isHeader(line) {
			if !filler {
				found.endDownload()
			}
			s.at = s.lineEnd + 1
			continue
		}
		fixedChanged, err := s.split(row)
		if err == nil && d.twins != nil {
			err = d.checkTwins(text[start:], row.layout)
		}
		if err == nil && s.at > len(text) {
			err = d.checkLastField(text, row)
		}
		if err == nil {
			err = row.add(start, fixedChanged)
		}
		if err != nil {
			return start, err
		}
		found.openRows++
		for mayRepeat && !fixedChanged && s.repeat(row) { // Where rows come by time, no tail repeats.
			found.openRows++
		}
	}
	return 0, nil
}

// repeat takes the next row if it is plain values and then the tail of the last, as most of a timeline are.
// Such a row has no quotes to mind, and its end need not be looked for.
func (s *splitter) repeat(row *textRows) bool {
	rest := s.text[s.at:]
	for _, i := range s.leads {
		last, largest := &row.last[i], row.layout.Varying[i].Largest
		end := len(last.text) // A time keeps its length, and so do most single digits.
		if largest > 0 && end > 1 || end >= len(rest) || rest[end] != s.delimiter {
			end = bytes.IndexByte(rest, s.delimiter)
		}
		if end < 0 || !last.readPlain(rest[:end], largest) {
			return false
		}
		rest = rest[end+1:]
	}
	if !bytes.HasPrefix(rest, s.tail) {
		return false
	}
	s.at = len(s.text) - len(rest) + len(s.tail)
	row.extend()
	return true
}

// split fills the cells, and reports whether the fixed ones may differ from the last row's.
func (s *splitter) split(row *textRows) (fixedChanged bool, err error) {
	fields, tailStart, surplus := 0, -1, false
	for s.lineDone = false; !s.lineDone; fields++ {
		if fields == s.tailFrom {
			if len(s.tail) > 0 && bytes.HasPrefix(s.text[s.at:], s.tail) {
				s.at += len(s.tail)
				return s.fixedLeads, nil
			}
			tailStart = s.at
		}
		value := s.field()
		if fields < len(s.columns) {
			row.next[s.columns[fields]] = value
		} else if len(value) > 0 {
			surplus = true
		}
	}
	switch {
	case s.unclosed:
		return false, errOpenQuote
	case fields < len(s.columns) && s.at > len(s.text):
		return false, fmt.Errorf("the last row has %d of %d fields, so the file seems cut off. Download it again",
			fields, len(s.columns))
	case fields < len(s.columns) || surplus:
		return false, fmt.Errorf("the header has %d fields, but this row has %d. "+
			"Remove it if it is not data, or else export the view again", len(s.columns), fields)
	}
	s.tail = nil
	if tailStart >= 0 && s.at <= len(s.text) {
		s.tail = s.text[tailStart:s.at]
	}
	return true, nil
}

func (d *delimited) checkTwins(row []byte, layout *Layout) error {
	fields := (&splitter{delimited: d, text: row}).fields()
	for _, twin := range d.twins {
		if !bytes.Equal(fields[twin[0]], fields[twin[1]]) {
			return layout.twinError(d.columns[twin[0]])
		}
	}
	return nil
}

// checkLastField is for a last row that has no newline. The row is taken to be cut if its
// last value is only the start of what an earlier row with the same identity had.
func (d *delimited) checkLastField(text []byte, row *textRows) error {
	last, layout := d.columns[len(d.columns)-1], row.layout
	value := row.next[last]
	if layout.Identity == nil || len(value) == 0 || !bytes.HasSuffix(text, value) || !layout.showsCut(last) {
		return nil
	}
	var before []byte
	for s := (splitter{delimited: d, text: text}); s.at < len(text) && !s.unclosed; {
		fields := s.fields()
		same := len(fields) == len(d.columns) && s.at <= len(text)
		for i, c := range d.columns {
			same = same && (!slices.Contains(layout.Identity, c) || bytes.Equal(fields[i], row.next[c]))
		}
		if same && len(fields[len(fields)-1]) > 0 {
			before = fields[len(fields)-1]
		}
	}
	if len(before) > len(value) && bytes.HasPrefix(before, value) {
		return fmt.Errorf("the last value of %s is only the start of an earlier row's, so the file seems cut off. "+
			"Download it again or, if it is whole, end it with a line break", layout.Name(last))
	}
	return nil
}
