package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-faster/jx"
)

var (
	startsJSON       = regexp.MustCompile(`\A[ \t\r]*(\[\s*)?(\{\s*["}]|\[\s*[\[\]])`).Match
	startsObjectList = regexp.MustCompile(`\A\[\s*[{\[]`).Match

	errCutJSON = errors.New("the JSON ends early, so the file seems cut off. Download it again")
	errNotARow = errors.New("expected a JSON object, one for each row. Remove other text, or export the view again")
	errTooDeep = fmt.Errorf("JSON is nested deeper than the limit of %d levels. "+
		"Export only the columns that are needed", maxNesting)
)

// jsonRows is objects: in an array, one to a line, or one after another.
type jsonRows struct{ columns map[string]Column }

// openJSON takes the keys of the first rows for a header, since any row may omit its NULLs.
func (r *fileReader) openJSON(c *chunker) (syntax, error) {
	format := &jsonRows{r.Columns}
	text, err := c.next(make([]byte, 0, len(c.pending)), format)
	if err != nil {
		return nil, locateLongRow(c.line, err)
	}
	c.pending = slices.Concat(text, c.pending)
	var found chunkSummary
	sample := format.newParser(&textRows{Row: &Row{layout: &Layout{}, sink: func(*Row) error { return nil }}}, &found)
	offset, syntaxErr := sample.parse(text)
	if sample.rows == 0 && syntaxErr == nil && c.drained {
		if found.openArrays != 0 {
			return nil, errCutJSON
		}
		return nil, nil
	}
	header := Header{Present: found.Present}
	if sample.rows == 1 {
		header.ListKey = sample.listKey
	}
	r.layout, err = r.Bind(&header)
	if _, foreign := errors.AsType[ForeignError](err); foreign && syntaxErr != nil {
		return nil, ForeignError{atLine(c.line+c.countLines(text[:offset]), syntaxErr)}
	}
	return format, err
}

// wholeRows counts braces, because no decoder gets past the NaN that Python writes, a released form of input.
func (*jsonRows) wholeRows(text []byte) (end int) {
	// Only at the top level do objects follow each other with no comma.
	line := bytes.LastIndexByte(text, '\n') + 1
	if line < len(text) && text[line] == '{' && bytes.HasSuffix(bytes.TrimSpace(text[:line]), []byte("}")) {
		return line
	}
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = closingJSONQuote(text, at)
		case '{':
			depth++
		case '}':
			depth--
		}
		if at < len(text) && (text[at] == '}' && depth <= 0 || depth > maxNesting) {
			end = at + 1
		}
	}
	return end
}

// closingJSONQuote returns the offset of the quote that ends a string, or the text's length.
func closingJSONQuote(text []byte, at int) int {
	for at++; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return min(at, len(text))
}

// blankNaNs overwrites each NaN with an empty string, and reports whether there was one.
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

func (j *jsonRows) parse(text []byte, row *textRows, found *chunkSummary) (int, error) {
	return j.newParser(row, found).parse(text)
}

// jsonParser reads the rows of one chunk.
type jsonParser struct {
	*jsonRows
	row      *textRows
	found    *chunkSummary
	top      jsonKey
	filled   []Column // by the last object
	rows     int
	capacity int // of the chunk, by which a slice of it tells its offset
	listKey  string
	inList   bool
}

// jsonKey is a key that has been seen, with those of the record that it may hold.
type jsonKey struct {
	name, path  string
	first, next *jsonKey // its first field and the key after it, in the last row, which the next mostly repeats
	column      Column
	fields      map[string]*jsonKey
	decoder     jx.Decoder
}

func (j *jsonRows) newParser(row *textRows, found *chunkSummary) *jsonParser {
	return &jsonParser{jsonRows: j, row: row, found: found, top: jsonKey{fields: map[string]*jsonKey{}}}
}

func (p *jsonParser) parse(text []byte) (int, error) {
	p.capacity = max(p.capacity, cap(text))
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\n', ',', ' ', '\r', '\t', 0x1a, byteOrderMark[0], byteOrderMark[1], byteOrderMark[2]:
		case '[':
			p.found.openArrays++
			if p.found.openArrays > maxNesting {
				return at, errTooDeep
			}
		case ']':
			p.found.openArrays--
			p.found.endDownload()
		case '{':
			length, err := p.readTopLevel(text[at:])
			if err != nil {
				return at, err
			}
			at += length - 1
		default:
			return at, errNotARow
		}
	}
	return 0, nil
}

// readTopLevel reads the row, or the page of a listing, that the text starts with, and returns its length.
func (p *jsonParser) readTopLevel(text []byte) (length int, err error) {
	cells := &p.row.next
	for _, c := range p.filled {
		cells[c] = nil
	}
	p.filled = p.filled[:0]
	length, err = p.readObject(text, &p.top)
	if err != nil && blankNaNs(text) {
		p.found.spellsNull = true
		return p.readTopLevel(text)
	}
	if err != nil {
		return 0, malformedJSON(err)
	}
	if list := cells[RowList]; bytes.HasPrefix(list, []byte("[")) && !p.inList {
		p.found.Pages++
		if len(cells[NextPage]) == 0 {
			p.found.LastPages++
		}
		p.inList = true
		_, err = p.parse(list)
		p.inList = false
		return length, err
	}
	p.rows++
	p.found.openRows++
	return length, p.row.add(p.capacity-cap(text), true)
}

func (p *jsonParser) readObject(text []byte, record *jsonKey) (length int, err error) {
	record.decoder.ResetBytes(text)
	fields, err := record.decoder.ObjIter()
	if err != nil {
		return 0, err
	}
	for next := &record.first; fields.Next(); {
		if *next == nil || (*next).name != string(fields.Key()) {
			*next = p.keyOf(record, fields.Key())
		}
		key := *next
		next = &key.next
		value, err := record.decoder.Raw()
		if err == nil {
			err = p.setCell(key, value)
		}
		if err != nil {
			return 0, err
		}
		length = cap(text) - cap(value) + len(value) // The value is a slice of the text.
	}
	return length + bytes.IndexByte(text[length:], '}') + 1, fields.Err()
}

func (p *jsonParser) keyOf(record *jsonKey, name []byte) *jsonKey {
	key := record.fields[string(name)]
	if key == nil {
		key = &jsonKey{name: string(name), path: record.path + string(name), fields: map[string]*jsonKey{}}
		key.column = p.columns[Spelling(key.path)]
		if key.column == Record && Spelling(string(name)) == "" {
			key.column = Unread // A key without letters would let records nest without end.
		}
		record.fields[string(name)], p.found.Present[key.column] = key, true
	}
	return key
}

func (p *jsonParser) setCell(key *jsonKey, value []byte) (err error) {
	switch {
	case value[0] == 'n':
		p.found.spellsNull = true
		return nil
	case key.column == Unread:
		if p.rows == 0 && startsObjectList(value) {
			p.listKey = key.path
		}
		return nil
	case key.column == Record && value[0] == '{':
		_, err = p.readObject(value, key)
		return err
	case value[0] != '"':
	case bytes.IndexByte(value, '\\') < 0:
		value = bytes.TrimSpace(value[1 : len(value)-1])
	default:
		value, err = jx.DecodeBytes(value).StrBytes()
	}
	p.row.next[key.column], p.filled = value, append(p.filled, key.column)
	return err
}

func malformedJSON(err error) error {
	for errors.Unwrap(err) != nil { // The decoder wraps it once for each level.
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
