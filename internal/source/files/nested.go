package files

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// These match the fields of records, in JSON or as Python, Java or DuckDB print them.
var (
	reasonField      = regexp.MustCompile(`["']reason["']+\s*:\s*["']*(\w+)`)
	maxSlotsField    = regexp.MustCompile(`(?i)\bmax_?slots["']*\s*[:=]\s*["']*([^"',})\s]+)`)
	levelField       = regexp.MustCompile(`(?i)\bcurrent_?slots["']*\s*[:=]\s*["']*([^"',})\s]+)`)
	concurrencyField = regexp.MustCompile(`(?i)\bconcurrency["']*\s*[:=]\s*["']*([^"',})\s]+)`)
	queryHashField   = regexp.MustCompile(`(?i)\bnormalized_?literals["']*\s*[:=]\s*["']+([^"']+)`)
	// An autoscale record may omit its NULL max_slots.
	withoutMaxSlots = regexp.MustCompile(`(?i)^\{\s*(["']*current_?slots[^,]*)?\}$`)
)

func readErrorReason(r *table.Row) string {
	reason, record := r.Text(errorReason), r.Raw(errorRecord)
	if match := reasonField.FindSubmatch(record); match != nil {
		reason = match[1]
	} else if len(record) > 0 && record[0] != '{' {
		reason = record
	}
	return strings.ToLower(string(reason))
}

// readField reads a field of a record of settings, whether the export flattened the record or kept it whole.
func readField(r *table.Row, whole, c table.Column, field *regexp.Regexp) int64 {
	record := r.Raw(whole)
	if match := field.FindSubmatch(record); match != nil {
		return r.AmountIn(c, largestSlots, match[1])
	}
	if c == autoscaleMaxSlots && record != nil && !withoutMaxSlots.Match(record) {
		return r.AmountIn(c, largestSlots, record)
	}
	return r.Amount(c, largestSlots)
}

// recordList reads a list of records that each have three amounts.
type recordList struct {
	list    table.Column    // as JSON
	fields  [3]table.Column // as Parquet has them, one list for each
	largest int64

	row     *table.Row
	records [][3]int64
	keys    map[string]int // the index in fields of each key that was seen, or -1
}

var fromPython = strings.NewReplacer(`'`, `"`, "None", "null", "}\n {", "},{")

// asJSON respells a list that lies in a field of CSV, or that Python printed.
func asJSON(text []byte) []byte {
	if jx.Valid(text) {
		return text
	}
	if unquoted := bytes.ReplaceAll(text, []byte(`""`), []byte(`"`)); jx.Valid(unquoted) {
		return unquoted
	}
	return []byte(fromPython.Replace(string(text)))
}

// read returns the records until the next call. A list in a form that it cannot read counts as missing.
func (l *recordList) read(r *table.Row) (records [][3]int64, readable bool) {
	l.row, l.records = r, l.records[:0]
	if text := r.Raw(l.list); text != nil {
		if l.walk(jx.DecodeBytes(asJSON(text)), 0) != nil {
			return nil, false
		}
		return l.records, len(l.records) > 0 || len(text) == len("[]")
	}
	for field, c := range l.fields {
		list := r.Raw(c)
		for i := 0; len(list) > 0; i++ {
			if i == len(l.records) {
				l.records = append(l.records, [3]int64{null, null, null})
			}
			var value []byte
			value, list, _ = bytes.Cut(list, []byte{table.ListSeparator})
			l.records[i][field] = r.AmountIn(c, l.largest, value)
		}
	}
	return l.records, true
}

// walk adds each object that has one of the fields. The console wraps the list in an object of its own.
func (l *recordList) walk(d *jx.Decoder, depth int) error {
	const deepest = 3
	switch next := d.Next(); {
	case depth == deepest || next != jx.Array && next != jx.Object:
		return d.Skip()
	case next == jx.Array:
		return d.Arr(func(d *jx.Decoder) error { return l.walk(d, depth+1) })
	}
	record := [3]int64{null, null, null}
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		field, known := l.keys[string(key)]
		if !known {
			name, _, _ := strings.Cut(columnNames[l.list], " ")
			field = slices.Index(l.fields[:], columnsBySpelling[table.Spelling(name+string(key))])
			l.keys[string(key)] = field
		}
		if field < 0 {
			return l.walk(d, depth+1)
		}
		value, err := d.Raw()
		record[field] = l.row.AmountIn(l.fields[field], l.largest, bytes.Trim(value, "\" \t\r\n"))
		return err
	})
	if record != [3]int64{null, null, null} {
		l.records = append(l.records, record)
	}
	return err
}
