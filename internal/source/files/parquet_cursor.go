package files

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"
)

// cursor reads one column of a row group straight from its decoded pages.
type cursor struct {
	column  column
	pages   parquet.Pages
	page    parquet.Page
	defined byte // the definition level of a value that is not NULL
	scale   int  // of a decimal

	batch *batch

	dictionary *vector
	values     *vector
	derived    []uint64 // each value's hash or measurement, kept for as long as the values
	codes      []int32  // into the dictionary; nil for a plain page
	levels     []byte   // nil for a page without NULLs
	row, rows  int
	next       int     // among codes or values, which skip NULLs
	indexes    []int32 // of the batch's values, or of the place after the last for NULL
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

func (v *vector) size() int { return max(len(v.numbers), len(v.offsets)-1) }

// hash fills in each value's hash. Seeds differ by column, so that the hashes can be added up.
func (v *vector) hash(to []uint64, seed uint64) {
	seed = (seed + 1) * 0x9e3779b97f4a7c15
	for i, n := range v.numbers {
		high, low := bits.Mul64(uint64(n)^seed, 0xbf58476d1ce4e5b9)
		high, low = bits.Mul64(high^low, 0x94d049bb133111eb)
		to[i] = high ^ low
	}
	for i := 1; i < len(v.offsets); i++ {
		to[i-1] = xxh3.HashSeed(v.text[v.offsets[i-1]:v.offsets[i]], seed)
	}
}

func openCursor(table *parquet.File, group, leaf int, c column, batch *batch) *cursor {
	field, _ := table.Schema().Lookup(table.Schema().Columns()[leaf]...)
	cursor := &cursor{column: c, batch: batch, pages: table.RowGroups()[group].ColumnChunks()[leaf].Pages(), defined: byte(field.MaxDefinitionLevel)}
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
		if c.codes == nil || c.page.Dictionary() == nil {
			c.derived = nil
		}
		c.row, c.next, c.rows, c.codes, c.levels = 0, 0, int(c.page.NumRows()), nil, nil
		if c.page.RepetitionLevels() != nil {
			c.derived = nil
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

// advance finds the values of the next rows.
func (c *cursor) advance(rows int) {
	row, next := c.row, c.next
	if c.row += rows; c.levels == nil && c.codes != nil {
		c.indexes, c.next = c.codes[next:][:rows], next+rows
		return
	}
	scratch := &c.batch.indexes[c.column]
	*scratch = slices.Grow((*scratch)[:0], rows)
	indexes, codes, defined, absent := (*scratch)[:rows], c.codes, c.defined, int32(c.values.size())
	// NULLs come in runs, and so do the values between them.
	for i, run := 0, rows; i < rows; i += run {
		present := true
		if c.levels != nil {
			levels := c.levels[row+i : row+rows]
			run, present = leadingRun(levels), levels[0] == defined
		}
		switch to := indexes[i:][:run]; {
		case !present:
			for k := range to {
				to[k] = absent
			}
			continue
		case codes != nil:
			copy(to, codes[next:][:run])
		default:
			for k := range to {
				to[k] = int32(next + k)
			}
		}
		next += run
	}
	c.indexes, c.next = indexes, next
}

// leadingRun counts the bytes that equal the first, eight at a time.
func leadingRun(levels []byte) (run int) {
	for all := uint64(levels[0]) * 0x0101010101010101; run+8 <= len(levels); run += 8 {
		if differing := binary.LittleEndian.Uint64(levels[run:]) ^ all; differing != 0 {
			return run + bits.TrailingZeros64(differing)/8
		}
	}
	for run < len(levels) && levels[run] == levels[0] {
		run++
	}
	return run
}

func (c *cursor) fill(to *cell, row int) {
	if i := int(c.indexes[row]); i == len(c.derived)-1 {
		*to = cell{}
	} else {
		c.values.fill(to, i)
	}
}

// derive makes room for something of each value and of NULL, and reports whether that is still to be filled.
func (c *cursor) derive() bool {
	if c.derived != nil {
		return false
	}
	scratch, size := &c.batch.derived[c.column], c.values.size()+1
	*scratch = slices.Grow((*scratch)[:0], size)
	c.derived = (*scratch)[:size]
	c.derived[size-1] = 0
	return true
}

// addHashes adds the values of some of the batch's rows to their subjects.
func (c *cursor) addHashes(subjects []uint64, rows []int32) {
	if c.derive() {
		c.values.hash(c.derived, uint64(c.column))
	}
	hashes, indexes := c.derived, c.indexes
	for i, row := range rows[:len(subjects)] {
		subjects[i] += hashes[indexes[row]]
	}
}

// measure reads the next rows as measurements, and returns how many were good.
func (c *cursor) measure(r *row, to []int64) int {
	if c.levels == nil && c.codes == nil && c.values.offsets == nil && c.column != periodStart && c.column != changedAt {
		if copyWithin(to, c.values.numbers[c.next:][:len(to)], c.column.largest()) {
			c.row, c.next = c.row+len(to), c.next+len(to)
			return len(to)
		}
	}
	if c.advance(len(to)); c.derive() {
		clear(c.derived)
	}
	for i := 0; ; {
		if i += copyConverted(to[i:], c.indexes[i:], c.derived); i == len(to) {
			return i
		}
		c.fill(&r.cells[c.column], i)
		if c.derived[c.indexes[i]] = uint64(r.measurement(c.column) + convertedOffset); r.err != nil {
			return i
		}
	}
}

// convertedOffset is added to a converted value, so that zero means not converted yet.
const convertedOffset = 2

// copyConverted copies values until it meets one that is not converted yet, and returns how many.
func copyConverted(to []int64, indexes []int32, converted []uint64) int {
	for i, index := range indexes[:len(to)] {
		value := converted[index]
		if value == 0 {
			return i
		}
		to[i] = int64(value) - convertedOffset
	}
	return len(to)
}

// copyWithin reports whether all the numbers are from zero to largest.
func copyWithin(to, numbers []int64, largest int64) bool {
	var signs int64
	for i, n := range numbers[:len(to)] {
		to[i], signs = n, signs|n|(largest-n)
	}
	return signs >= 0
}
