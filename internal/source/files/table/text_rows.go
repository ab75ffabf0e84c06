package table

import (
	"bytes"
	"time"
)

// textRows gathers the rows of a format of text into runs for the sink.
type textRows struct {
	*Row
	next    [maxColumns][]byte // the fields of the row that is being parsed
	last    [maxVarying]lastValue
	waiting bool // Row holds a run that the sink has not had.
	offset  int  // of that run in the text, or of the row at fault
}

// lastValue is what a varying column had in the row before.
type lastValue struct {
	text   []byte
	number int64
}

// readPlain takes the value of the next row, if it is one of the kinds that most are: the same as the last,
// an ISO time in the same minute, or a bare number. These need none of the checks of a cell.
func (l *lastValue) readPlain(text []byte, largest int64) bool {
	const colon, tens, ones = len("2006-01-02 15:04"), len(time.DateTime) - 2, len(time.DateTime) - 1
	last, number := l.text, l.number
	switch {
	case len(text) == 0:
		if number = Null; largest == 0 {
			return false
		}
	case len(text) > ones && text[colon] == ':' && text[len("2006")] == '-' && text[len("2006-01-02 15")] == ':':
		if len(text) != len(last) || text[tens]-'0' > 5 || text[ones]-'0' > 9 ||
			[colon]byte(text) != [colon]byte(last) || last[colon] != ':' || !bytes.Equal(text[ones+1:], last[ones+1:]) {
			return false
		}
		number += (int64(text[tens])-int64(last[tens]))*10_000 + (int64(text[ones])-int64(last[ones]))*1000
	case len(text) != len(last) || text[0] != last[0] || len(text) > 1 && !bytes.Equal(text, last):
		var ok bool
		if number, ok = plainNumber(text, largest); !ok {
			return false
		}
	}
	l.text, l.number = text, number
	return true
}

// plainNumber reads a bare amount or, if largest is zero, a bare time.
func plainNumber(text []byte, largest int64) (_ int64, ok bool) {
	if text[0]-'0' > 9 {
		return 0, false
	}
	n, ok := bareNumber(text)
	if ok && largest == 0 {
		ms, err := epoch(n)
		return ms, err == nil
	}
	return n, ok && n <= largest
}

// add takes the row whose fields are in next.
func (t *textRows) add(offset int, fixedChanged bool) error {
	key := t.key
	if fixedChanged {
		key = 0
		for _, c := range t.fixed {
			key += hashText(c, t.next[c])
		}
	}
	if key != t.key || !t.waiting {
		if t.flush() != nil {
			return t.err
		}
		for _, c := range t.fixed {
			t.cells[c].text = t.next[c]
		}
		t.key, t.waiting, t.offset = key, true, offset
	}
	for i, v := range t.layout.Varying {
		if text := t.next[v.Column]; !t.last[i].readPlain(text, v.Largest) {
			t.last[i] = lastValue{text, t.number(v, &cell{text: text})}
		}
	}
	t.extend()
	if t.err != nil {
		t.waiting, t.offset = false, offset
	}
	return t.err
}

// extend adds a row with the last values to the run.
func (t *textRows) extend() {
	for i := range t.Values {
		t.Values[i] = append(t.Values[i], t.last[i].number)
	}
}

func (t *textRows) flush() error {
	if t.waiting {
		t.err, t.waiting = t.sink(t.Row), false
	}
	for i := range t.Values {
		t.Values[i] = t.Values[i][:0]
	}
	return t.err
}
