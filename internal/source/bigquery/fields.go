package bigquery

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// maxDigits keeps a number within 64 bits.
const maxDigits = 18

// fields reads a line of comma-separated values. After the first fault it reads only zeros.
type fields struct {
	line string
	next int // past the line's end once the last field is read
	err  error
}

func (f *fields) more() bool { return f.err == nil && f.next <= len(f.line) }

func (f *fields) fail(what string) {
	if f.err == nil {
		f.err = fmt.Errorf("expected %s near byte %d of a row", what, f.next)
	}
	f.next = len(f.line) + 1
}

// text returns a part of the line, which callers copy so as not to keep the line alive.
func (f *fields) text() string {
	if !f.more() {
		f.fail("a name")
		return ""
	}
	field, _, _ := strings.Cut(f.line[f.next:], ",")
	f.next += len(field) + 1
	return field
}

// sized is text for a field that may hold commas. Its length in bytes comes before it.
func (f *fields) sized() string {
	size := int(f.below(int64(len(f.line) - f.next)))
	if f.next+size > len(f.line) {
		f.fail("a longer text")
		return ""
	}
	f.next += size + 1
	return f.line[f.next-size-1 : f.next-1]
}

func (f *fields) number() int64 {
	if f.next < len(f.line) && f.line[f.next] == '-' {
		f.next++
		return -f.amount()
	}
	return f.amount()
}

// amount reads a number that cannot be negative. It is the hot loop of a live
// plan, and takes a third of the time of strings.Cut and strconv.ParseInt.
func (f *fields) amount() (value int64) {
	line, end := f.line, f.next
	for ; end < len(line) && line[end]-'0' <= 9; end++ {
		value = value*10 + int64(line[end]-'0')
	}
	if end == f.next || end-f.next > maxDigits || end < len(line) && line[end] != ',' {
		f.fail("an amount")
		return 0
	}
	f.next = end + 1
	return value
}

// below reads an amount that must be less than a bound.
func (f *fields) below(bound int64) int64 {
	value := f.amount()
	if value >= bound {
		f.fail("a smaller amount")
		return 0
	}
	return value
}

func (f *fields) flag() bool { return f.below(2) == 1 }

func (f *fields) workClass() int64 { return f.below(int64(len(history.WorkClasses{}))) }

// rest returns all that is left of the line, commas included.
func (f *fields) rest() string { return f.line[min(f.next, len(f.line)):] }

// decodeJSON reads the lines of the small queries.
func decodeJSON[T any](lines []string) ([]T, error) {
	records := make([]T, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &records[i]); err != nil {
			return nil, err
		}
	}
	return records, nil
}
