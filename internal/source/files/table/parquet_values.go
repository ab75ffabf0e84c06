package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// ListSeparator stands between the elements of a Parquet list, which is read as one text.
const ListSeparator = 0x1f

// values is those of a page or a dictionary: whole numbers, or else text.
type values struct {
	numbers []int64
	text    []byte
	offsets []uint32 // of each text, and of the last one's end; nil for numbers

	hashes    []uint64 // of NULL and then each value; empty until they are asked for
	converted []int64  // likewise
	flawed    bool     // Some value is unreadable.

	decoded        []byte
	decodedOffsets []uint32
	widened        []int64
}

func (v *values) reset() {
	v.numbers, v.text, v.offsets = nil, nil, nil
	v.hashes, v.converted, v.flawed = v.hashes[:0], v.converted[:0], false
}

func (v *values) len() int { return max(len(v.numbers), len(v.offsets)-1) }

func (v *values) fill(to *cell, index int32) {
	switch {
	case index == nullIndex:
		*to = cell{}
	case v.offsets == nil:
		to.text, to.number, to.numeric = nil, v.numbers[index], true
	default:
		to.text, to.numeric = v.textAt(index), false
	}
}

func (v *values) textAt(index int32) []byte { return v.text[v.offsets[index]:v.offsets[index+1]] }

// findRuns gives equal neighbors one index, as a dictionary does.
func (v *values) findRuns(buffer []run) []run {
	runs, first := buffer[:0], int32(0)
	for i, n := range v.numbers {
		if n != v.numbers[first] {
			runs, first = append(runs, run{int32(i), first}), int32(i)
		}
	}
	for i := range int32(len(v.offsets) - 1) {
		if !bytes.Equal(v.textAt(i), v.textAt(first)) {
			runs, first = append(runs, run{i, first}), i
		}
	}
	return append(runs, run{int32(v.len()), first})
}

// convert reads NULL and each value as a number. It reports whether all the values are readable.
func (v *values) convert(row *Row, as Varying) bool {
	v.converted = slices.Grow(v.converted, v.len()+1-len(v.converted))
	if len(v.converted) == 0 {
		v.convertOne(row, as, nullIndex)
	}
	if len(v.converted) > v.len() {
		return !v.flawed
	}
	if as.Largest == 0 && v.offsets == nil { // Timestamps come by the million.
		converted := v.converted
		for _, n := range v.numbers {
			ms, err := epoch(n)
			if err != nil {
				break
			}
			converted = append(converted, ms)
		}
		v.converted = converted
	}
	for index := len(v.converted) - 1; index < v.len(); index++ {
		v.convertOne(row, as, int32(index))
	}
	return !v.flawed
}

func (v *values) convertOne(row *Row, as Varying, index int32) {
	var value cell
	v.fill(&value, index)
	n := row.number(as, &value)
	if row.err != nil {
		n, row.err, v.flawed = unreadable, nil, index != nullIndex
	}
	v.converted = append(v.converted, n)
}

func (v *values) areAmounts(largest int64) bool {
	if largest == 0 || v.offsets != nil {
		return false
	}
	var signs int64
	for _, n := range v.numbers {
		signs |= n | (largest - n)
	}
	return signs >= 0
}

// hashAll hashes NULL and each value.
func (v *values) hashAll(c Column) {
	v.hashes = append(slices.Grow(v.hashes, v.len()+1), 0)
	var hash uint64
	for i, n := range v.numbers {
		if i == 0 || n != v.numbers[i-1] {
			hash = hashText(c, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
		}
		v.hashes = append(v.hashes, hash)
	}
	for i := range int32(len(v.offsets) - 1) {
		v.hashes = append(v.hashes, hashText(c, v.textAt(i)))
	}
}

// decode takes the values of a page that are not NULL.
func (v *values) decode(typ parquet.Type, how format.Encoding, encoded []byte, count int32) error {
	v.reset()
	if count == 0 {
		return nil
	}
	data := typ.NewValues(slices.Clip(encoded), nil)
	if how != format.Plain || typ.Kind() != parquet.Int64 { // Plain numbers are used where they lie.
		decoded, err := typ.Decode(typ.NewValues(v.decoded[:0], v.decodedOffsets[:0]), encoded, parquet.LookupEncoding(how))
		if err != nil {
			return err
		}
		v.decoded, v.decodedOffsets = decoded.Data()
		// A count that is too high must not reach what an earlier page left in the buffers.
		data = typ.NewValues(slices.Clip(v.decoded), slices.Clip(v.decodedOffsets))
	}
	scale := 0
	if logical := typ.LogicalType(); logical != nil {
		if decimal, ok := logical.Value.(*format.DecimalType); ok {
			scale = int(decimal.Scale)
		}
	}
	isFraction := func(f float64) bool { return f != math.Trunc(f) || math.Abs(f) > 1<<62 }
	switch kind := typ.Kind(); {
	case scale == 0 && kind == parquet.Int64:
		v.numbers = data.Int64()[:count]
	case scale == 0 && kind == parquet.ByteArray:
		v.text, v.offsets = data.ByteArray()
		v.offsets = v.offsets[:count+1]
	case scale == 0 && kind == parquet.Int32:
		widen(v, data.Int32()[:count])
	case kind == parquet.Double && !slices.ContainsFunc(data.Double(), isFraction):
		widen(v, data.Double()[:count])
	case kind == parquet.Boolean:
		v.widened = v.widened[:0]
		bits := data.Boolean()
		for i := range count {
			v.widened = append(v.widened, int64(bits[i/8]>>(i%8)&1))
		}
		v.numbers = v.widened
	default:
		return v.spell(typ.NewPage(0, int(count), data).Values(), scale)
	}
	return nil
}

func widen[T int32 | float64](v *values, narrow []T) {
	v.widened = slices.Grow(v.widened[:0], len(narrow))
	for _, value := range narrow {
		v.widened = append(v.widened, int64(value))
	}
	v.numbers = v.widened
}

// spell writes values of any other type as text.
func (v *values) spell(reader parquet.ValueReader, scale int) error {
	v.offsets = []uint32{0}
	for batch := make([]parquet.Value, 256); ; {
		n, err := reader.ReadValues(batch)
		for _, value := range batch[:n] {
			v.text = appendValue(v.text, value, scale)
			v.offsets = append(v.offsets, uint32(len(v.text)))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func appendValue(text []byte, value parquet.Value, scale int) []byte {
	const julianEpoch = 2440588
	switch value.Kind() {
	case parquet.ByteArray:
		text = append(text, value.ByteArray()...)
	case parquet.Int64:
		text = strconv.AppendInt(text, value.Int64(), 10)
	case parquet.Double:
		return strconv.AppendFloat(text, value.Double(), 'e', 16, 64)
	case parquet.Int96: // Spark's timestamp is the nanoseconds of the day, and the day.
		parts := value.Int96()
		ms := (int64(parts[2])-julianEpoch)*86_400_000 + (int64(parts[1])<<32|int64(parts[0]))/1e6
		return strconv.AppendInt(text, ms, 10)
	case parquet.FixedLenByteArray: // A decimal is in two's complement.
		raw := value.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = n.Append(text, 10)
	default:
		text = append(text, value.String()...)
	}
	if scale != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
	}
	return text
}

// listReader reads a repeated column without regard to pages, because a list may go on in the next one.
type listReader struct {
	source  parquet.ValueReader
	buffer  [256]parquet.Value
	pending []parquet.Value
	err     error
	text    []byte // of the last rows, whose room the next take
}

// read fills values with the next rows' lists.
func (l *listReader) read(to *values) error {
	to.reset()
	text := l.text[:0]
	for len(l.pending) > 0 || l.err == nil {
		if len(l.pending) == 0 {
			var n int
			n, l.err = l.source.ReadValues(l.buffer[:])
			l.pending = l.buffer[:n]
			continue
		}
		value := l.pending[0]
		if value.RepetitionLevel() > 0 {
			text = append(text, ListSeparator)
		} else if len(to.offsets) == batchRows || len(text) > chunkBytes {
			break
		} else {
			to.offsets = append(to.offsets, uint32(len(text)))
		}
		if !value.IsNull() {
			text = appendValue(text, value, 0)
		}
		if len(text) > maxRowBytes {
			return errLongRow
		}
		l.pending = l.pending[1:]
	}
	if to.offsets == nil || l.err != nil && !errors.Is(l.err, io.EOF) {
		return l.err
	}
	to.text, to.offsets, l.text = text, append(to.offsets, uint32(len(text))), text
	return nil
}
