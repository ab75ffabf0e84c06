package files

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

var errOpenQuote = errors.New("a quote is never closed, so the file seems cut off. Download it again")

// delimited is CSV and its kin. It is split here, not by encoding/csv, to skip
// the unread fields and the part of a line that repeats the one before.
type delimited struct {
	delimiter, newline byte
	header             []byte
	columns            []column // by field
	repeatsFrom        int      // no field from this one on is measured
	subjectLeads       bool     // some of the subject comes before repeatsFrom
}

// openDelimited returns errNotAnExport unless the line is a header.
func openDelimited(f *file, line []byte, newline byte) (syntax, error) {
	for _, delimiter := range []byte(",\t;|") {
		d := &delimited{delimiter: delimiter, newline: newline, header: bytes.Clone(bytes.TrimSpace(line))}
		var names []string
		var known columnSet
		for _, name := range (&splitter{delimited: d, text: line}).fields() {
			names = append(names, string(name))
			known |= setOf(columnNamed(names[len(names)-1]))
		}
		if known &^= setOf(unread); known&(known-1) == 0 { // a title may mention one column
			continue
		}
		var err error
		if d.columns, err = f.bind(names); err != nil {
			f.view, f.present, f.twins = nil, 0, nil
			return nil, err
		}
		for i, c := range d.columns {
			if slices.Contains(f.view.measured, c) {
				d.repeatsFrom = i + 1
			}
		}
		d.subjectLeads = slices.ContainsFunc(d.columns[:d.repeatsFrom], func(c column) bool { return slices.Contains(f.subject, c) })
		f.decimalComma = delimiter == ';'
		return d, nil
	}
	return nil, errNotAnExport
}

func (d *delimited) finish() error { return nil }

// closingQuote returns the offset of the quote that ends the field opened at open, or -1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		skip := bytes.IndexByte(text[at:], '"')
		if at += skip; skip < 0 {
			return -1
		}
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

func (d *delimited) wholeRows(text []byte) (end int) {
	for at := 0; ; {
		plain, _, quoted := bytes.Cut(text[at:], []byte{'"'})
		if last := bytes.LastIndexByte(plain, d.newline); last >= 0 {
			end = at + last + 1
		}
		if !quoted {
			return end
		}
		at += len(plain)
		before := at - 1
		for before >= 0 && text[before] == ' ' {
			before--
		}
		if before < 0 || text[before] == d.delimiter || text[before] == d.newline {
			if at = closingQuote(text, at); at < 0 {
				return end
			}
		}
		at++
	}
}

// splitter walks through the fields of a row.
type splitter struct {
	*delimited
	text               []byte
	at, lineEnd        int
	lineDone, unclosed bool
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
		if closed = closingQuote(s.text, start); closed < 0 {
			s.lineDone, s.unclosed = true, true
			return nil
		}
		if s.at = closed + 1; s.at > s.lineEnd {
			s.findLineEnd()
		}
	}
	end := s.at + bytes.IndexByte(s.text[s.at:s.lineEnd], s.delimiter)
	if end < s.at {
		end, s.lineDone = s.lineEnd, true
	}
	s.at = end + 1
	value := s.text[start:end]
	if closed >= 0 && (closed+1 == end || len(bytes.TrimSpace(s.text[closed+1:end])) == 0) {
		value = s.text[start+1 : closed]
	}
	if n := len(value); n > 0 && (value[0]-'!' > '~'-'!' || value[n-1]-'!' > '~'-'!') {
		value = bytes.TrimSpace(value)
	}
	return value
}

// fields returns a whole row's, for the rare checks that can afford it.
func (s *splitter) fields() (fields [][]byte) {
	s.findLineEnd()
	for s.lineDone = false; !s.lineDone; {
		fields = append(fields, s.field())
	}
	return fields
}

// isFiller reports whether a line is empty, a border of bq's table, or the header of a joined shard.
func (d *delimited) isFiller(line []byte, r *row) bool {
	for _, b := range line {
		if b != d.delimiter && b != ' ' && b != '\t' && b != '\r' && b != '"' && b != 0x1a && (d.delimiter != '|' || b != '+' && b != '-') {
			isHeader := (b < '0' || b > '9') && bytes.Equal(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))), d.header)
			if isHeader {
				r.join()
			}
			return isHeader
		}
	}
	return true
}

func (d *delimited) parse(text []byte, r *row) (int, error) {
	s := splitter{delimited: d, text: text}
	var tail []byte // the last row from repeatsFrom on, with its newline
	for s.at < len(text) {
		if text[s.at] == d.newline {
			s.at++
			continue
		}
		start := s.at
		if s.findLineEnd(); d.isFiller(text[start:s.lineEnd], r) {
			s.at = s.lineEnd + 1
			continue
		}
		changed, err := s.split(r, &tail)
		if err == nil && r.file.twins != nil {
			err = d.checkTwins(text[start:], r.file)
		}
		if err == nil && s.at > len(text) {
			err = d.checkLastField(text, r)
		}
		if err == nil && changed {
			err = r.describeText()
		}
		if err == nil {
			err = r.measure()
		}
		if err != nil {
			return start, err
		}
	}
	return 0, nil
}

func (d *delimited) checkTwins(row []byte, f *file) error {
	fields := (&splitter{delimited: d, text: row}).fields()
	for _, twin := range f.twins {
		if !bytes.Equal(fields[twin[0]], fields[twin[1]]) {
			return f.twinError(d.columns[twin[0]])
		}
	}
	return nil
}

// checkLastField is for a timeline's last row that has no newline. The row is taken to
// be cut if its last value is only the start of what the job or reservation had before.
func (d *delimited) checkLastField(text []byte, r *row) error {
	last := d.columns[len(d.columns)-1]
	value := r.cells[last].text
	if !r.file.view.reads(periodStart) || len(value) == 0 || !bytes.HasSuffix(text, value) ||
		setOf(unread, periodStart, runnableUnits, billedSlotSeconds).hasAny(last) { // these vary too freely to tell
		return nil
	}
	var before []byte
	for s := (splitter{delimited: d, text: text}); s.at < len(text) && !s.unclosed; {
		fields := s.fields()
		same := len(fields) == len(d.columns) && s.at <= len(text)
		for i, c := range d.columns {
			same = same && (!setOf(jobID, projectID, reservationName, reservationID).hasAny(c) || bytes.Equal(fields[i], r.cells[c].text))
		}
		if same && len(fields[len(fields)-1]) > 0 {
			before = fields[len(fields)-1]
		}
	}
	if len(before) > len(value) && bytes.HasPrefix(before, value) {
		return fmt.Errorf("the file ends in %s %.60q, where an earlier row has %.60q, so it seems cut off. "+
			"Download it again or, if it is whole, end it with a line break", r.file.view.nameOf(last), value, before)
	}
	return nil
}

// split fills the cells, and reports whether the subject may differ from the last row's.
func (s *splitter) split(r *row, tail *[]byte) (changed bool, err error) {
	fields, tailStart, surplus := 0, -1, false
	for s.lineDone = false; !s.lineDone; fields++ {
		if fields == s.repeatsFrom {
			if len(*tail) > 0 && bytes.HasPrefix(s.text[s.at:], *tail) {
				s.at += len(*tail)
				return s.subjectLeads, nil
			}
			tailStart = s.at
		}
		value := s.field()
		if fields >= len(s.columns) {
			surplus = surplus || len(value) > 0
			continue
		}
		c := s.columns[fields]
		if c == errorRecord || c == autoscaleRecord {
			value = bytes.ReplaceAll(value, []byte(`""`), []byte(`"`))
		}
		r.cells[c].text = value
	}
	switch {
	case s.unclosed:
		return false, errOpenQuote
	case fields < len(s.columns) && s.at > len(s.text):
		return false, fmt.Errorf("the last row has %d of %d fields, so the file seems cut off. Download it again", fields, len(s.columns))
	case fields < len(s.columns) || surplus:
		return false, fmt.Errorf("the header has %d fields, but this row has %d. Remove it if it is not data, or else export the view again",
			len(s.columns), fields)
	}
	if *tail = nil; tailStart >= 0 && s.at <= len(s.text) {
		*tail = s.text[tailStart:s.at]
	}
	return true, nil
}
