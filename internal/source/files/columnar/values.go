package columnar

import (
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// Values is those of a page or a dictionary: whole numbers, or else text.
type Values struct {
	Numbers []int64
	Text    []byte
	Offsets []uint32 // of each text, and of the last one's end; nil for numbers

	page, decoded []byte
	offsets       []uint32
	widened       []int64
}

var none, booleans = Values{}, Values{Text: []byte("falsetrue"), Offsets: []uint32{0, 5, 9}}

// Len returns their number.
func (v *Values) Len() int { return max(len(v.Numbers), len(v.Offsets)-1) }

// TextAt is for values that are not numbers.
func (v *Values) TextAt(index int) []byte { return v.Text[v.Offsets[index]:v.Offsets[index+1]] }

func (v *Values) appendTo(text []byte, index int) []byte {
	if v.Offsets == nil {
		return strconv.AppendInt(text, v.Numbers[index], 10)
	}
	return append(text, v.TextAt(index)...)
}

// decode shares the page's memory where that holds BigQuery's own numbers.
func (v *Values) decode(typ parquet.Type, how format.Encoding, data []byte, count int) (err error) {
	var values encoding.Values
	if how == format.Plain && typ.Kind() == parquet.Int64 {
		values = typ.NewValues(data, nil)
	} else {
		if values, err = typ.Decode(typ.NewValues(v.decoded[:0], v.offsets[:0]), data, parquet.LookupEncoding(how)); err != nil {
			return err
		}
		v.decoded, v.offsets = values.Data()
	}
	scale := 0
	if logical := typ.LogicalType(); logical != nil {
		if decimal, ok := logical.Value.(*format.DecimalType); ok {
			scale = int(decimal.Scale)
		}
	}
	v.Numbers, v.Text, v.Offsets = nil, nil, nil
	switch kind := typ.Kind(); {
	case scale == 0 && kind == parquet.Int64:
		v.Numbers = values.Int64()
	case scale == 0 && kind == parquet.ByteArray:
		v.Text, v.Offsets = values.ByteArray()
	case scale == 0 && kind == parquet.Int32:
		widen(v, values.Int32())
	case kind == parquet.Double && !slices.ContainsFunc(values.Double(), func(f float64) bool { return f != math.Trunc(f) || math.Abs(f) > 1<<62 }):
		widen(v, values.Double())
	default:
		if bytes, _ := values.Data(); count > 8*len(bytes) {
			return io.ErrUnexpectedEOF
		}
		err = v.spell(typ.NewPage(0, count, values).Values(), scale)
	}
	if err == nil && v.Len() < count {
		return io.ErrUnexpectedEOF
	}
	return err
}

func widen[T int32 | float64](v *Values, narrow []T) {
	v.widened = slices.Grow(v.widened[:0], len(narrow))[:len(narrow)]
	for i, value := range narrow {
		v.widened[i] = int64(value)
	}
	v.Numbers = v.widened
}

// spell writes values of any other type as text.
func (v *Values) spell(reader parquet.ValueReader, scale int) error {
	v.Offsets = []uint32{0}
	for batch := make([]parquet.Value, 256); ; {
		n, err := reader.ReadValues(batch)
		for _, value := range batch[:n] {
			v.Text = appendValue(v.Text, value, scale)
			v.Offsets = append(v.Offsets, uint32(len(v.Text)))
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
	case parquet.Double:
		return strconv.AppendFloat(text, value.Double(), 'e', 16, 64)
	case parquet.Int96: // Spark's timestamp: nanoseconds of the day, and the day
		parts := value.Int96()
		return strconv.AppendInt(text, (int64(parts[2])-julianEpoch)*86_400_000+(int64(parts[1])<<32|int64(parts[0]))/1e6, 10)
	case parquet.FixedLenByteArray: // a decimal, in two's complement
		raw := value.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = n.Append(text, 10)
	default:
		if !value.IsNull() {
			text = append(text, value.String()...)
		}
	}
	if scale != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
	}
	return text
}
