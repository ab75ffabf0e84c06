package files

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// cursor reads one column of a row group straight from its decoded pages.
type cursor struct {
	column  column
	pages   parquet.Pages
	page    parquet.Page
	defined byte // the definition level of a value that is not NULL
	scale   int  // of a decimal

	dictionary *vector
	converted  []int64 // the dictionary, as measurements
	values     *vector
	codes      []int32 // into the dictionary; nil for a plain page
	levels     []byte  // nil for a page without NULLs
	row, rows  int
	next       int // among codes or values, which skip NULLs
}

// vector is the values of a page or a dictionary: either numbers or text.
type vector struct {
	numbers []int64
	text    []byte
	offsets []uint32
}

func (v *vector) fill(c *cell, i int) {
	if v.offsets == nil {
		*c = cell{number: v.numbers[i], numeric: true}
	} else {
		*c = cell{text: v.text[v.offsets[i]:v.offsets[i+1]]}
	}
}

func (v *vector) equal(i, k int) bool {
	if v.offsets == nil {
		return v.numbers[i] == v.numbers[k]
	}
	return bytes.Equal(v.text[v.offsets[i]:v.offsets[i+1]], v.text[v.offsets[k]:v.offsets[k+1]])
}

func openCursor(table *parquet.File, group, leaf int, c column) *cursor {
	field, _ := table.Schema().Lookup(table.Schema().Columns()[leaf]...)
	cursor := &cursor{column: c, pages: table.RowGroups()[group].ColumnChunks()[leaf].Pages(), defined: byte(field.MaxDefinitionLevel)}
	if logical := field.Node.Type().LogicalType(); logical != nil {
		if decimal, ok := logical.Value.(*format.DecimalType); ok {
			cursor.scale = int(decimal.Scale)
		}
	}
	return cursor
}

func (c *cursor) close() {
	parquet.Release(c.page)
	_ = c.pages.Close() // it only frees buffers
}

func (c *cursor) rowsLeft() int { return c.rows - c.row }

// load moves on to the next page, if this one is used up.
func (c *cursor) load() (err error) {
	for c.rowsLeft() == 0 {
		parquet.Release(c.page)
		if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		c.row, c.next, c.rows, c.codes, c.levels = 0, 0, int(c.page.NumRows()), nil, nil
		if c.page.RepetitionLevels() != nil {
			c.values, err = c.spell(c.page)
			return err
		}
		if c.page.NumNulls() > 0 {
			c.levels = c.page.DefinitionLevels()
		}
		if dictionary := c.page.Dictionary(); dictionary == nil {
			c.values, err = c.vectorOf(c.page)
		} else {
			if c.dictionary == nil {
				c.dictionary, err = c.vectorOf(dictionary.Page())
			}
			data := c.page.Data()
			c.values, c.codes = c.dictionary, data.Int32()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// vectorOf shares the page's memory where it holds BigQuery's own types.
func (c *cursor) vectorOf(page parquet.Page) (*vector, error) {
	switch data, kind := page.Data(), page.Type().Kind(); {
	case c.scale != 0:
	case kind == parquet.Int64:
		return &vector{numbers: data.Int64()}, nil
	case kind == parquet.ByteArray:
		text, offsets := data.ByteArray()
		return &vector{text: text, offsets: offsets}, nil
	case kind == parquet.Int32:
		return widen(data.Int32()), nil
	case kind == parquet.Double && !slices.ContainsFunc(data.Double(), func(f float64) bool { return f != math.Trunc(f) || math.Abs(f) > 1<<62 }):
		return widen(data.Double()), nil
	}
	return c.spell(page)
}

func widen[T int32 | float64](values []T) *vector {
	numbers := make([]int64, len(values))
	for i, value := range values {
		numbers[i] = int64(value)
	}
	return &vector{numbers: numbers}
}

// spell writes the values of any other page as text, and each list as one value.
func (c *cursor) spell(page parquet.Page) (*vector, error) {
	spelled, isList := &vector{offsets: []uint32{0}}, page.RepetitionLevels() != nil
	reader, batch := page.Values(), make([]parquet.Value, 256)
	for {
		n, err := reader.ReadValues(batch)
		for _, value := range batch[:n] {
			if value.IsNull() && !isList {
				continue
			}
			if value.RepetitionLevel() > 0 && len(spelled.offsets) > 1 {
				spelled.text, spelled.offsets = append(spelled.text, '/'), spelled.offsets[:len(spelled.offsets)-1]
			}
			spelled.text = c.appendValue(spelled.text, value)
			spelled.offsets = append(spelled.offsets, uint32(len(spelled.text)))
		}
		if errors.Is(err, io.EOF) {
			return spelled, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (c *cursor) appendValue(text []byte, value parquet.Value) []byte {
	const julianEpoch = 2440588
	switch {
	case value.IsNull():
		return text
	case value.Kind() == parquet.Boolean:
		return strconv.AppendBool(text, value.Boolean())
	case value.Kind() == parquet.Double:
		return strconv.AppendFloat(text, value.Double(), 'e', 16, 64)
	case value.Kind() == parquet.Int96: // Spark's timestamp: nanoseconds of the day, and the day
		parts := value.Int96()
		return strconv.AppendInt(text, (int64(parts[2])-julianEpoch)*86_400_000+(int64(parts[1])<<32|int64(parts[0]))/1e6, 10)
	case value.Kind() == parquet.FixedLenByteArray: // a decimal, in two's complement
		raw := value.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = n.Append(text, 10)
	default:
		text = append(text, value.String()...)
	}
	if c.scale != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(-c.scale), 10)
	}
	return text
}

func (c *cursor) isNull() bool { return c.levels != nil && c.levels[c.row] != c.defined }

// run returns how many rows, up to limit, have the current row's value.
func (c *cursor) run(limit int) int {
	if c.levels != nil {
		if limit = leadingRun(c.levels[c.row:][:limit]); c.isNull() {
			return limit
		}
	}
	if c.codes != nil {
		return leadingRun(c.codes[c.next:][:limit])
	}
	run := 1
	for run < limit && c.values.equal(c.next, c.next+run) {
		run++
	}
	return run
}

func leadingRun[T comparable](values []T) int {
	first := values[0]
	for i, value := range values {
		if value != first {
			return i
		}
	}
	return len(values)
}

// take fills the cell with the current value, and passes a run of it.
func (c *cursor) take(to *cell, run int) {
	if c.isNull() {
		*to = cell{}
	} else {
		i := c.next
		if c.codes != nil {
			i = int(c.codes[i])
		}
		c.values.fill(to, i)
		c.next += run
	}
	c.row += run
}

// convert reads the next rows as measurements, and returns how many were good.
func (c *cursor) convert(r *row, to []int64) int {
	cell := &r.cells[c.column]
	if c.levels == nil && c.codes != nil {
		return c.convertCoded(r, to)
	}
	if c.levels == nil && c.values.offsets == nil && c.column != periodStart && c.column != changedAt {
		if numbers := c.values.numbers[c.next:][:len(to)]; within(numbers, c.column.largest()) {
			c.row, c.next = c.row+len(to), c.next+len(to)
			return copy(to, numbers)
		}
	}
	for i := range to {
		c.take(cell, 1)
		if to[i] = r.measurement(c.column); r.err != nil {
			return i
		}
	}
	return len(to)
}

func within(numbers []int64, largest int64) bool {
	var signs int64
	for _, n := range numbers {
		signs |= n | (largest - n)
	}
	return signs >= 0
}

// convertCoded converts each of the dictionary's values once.
func (c *cursor) convertCoded(r *row, to []int64) int {
	const offset = 2 // so that zero means not converted yet
	if c.converted == nil {
		c.converted = make([]int64, max(len(c.values.numbers), len(c.values.offsets)))
	}
	converted := c.converted
	for i, code := range c.codes[c.next:][:len(to)] {
		if converted[code] == 0 {
			c.values.fill(&r.cells[c.column], int(code))
			if converted[code] = r.measurement(c.column) + offset; r.err != nil {
				return i
			}
		}
		to[i] = converted[code] - offset
	}
	c.row, c.next = c.row+len(to), c.next+len(to)
	return len(to)
}
