package table

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"
)

// Row is one row, or several consecutive ones that differ only in their varying columns.
//
// Its methods read the fixed columns. They keep the first fault for Err, so a sink can read all before it asks.
type Row struct {
	Values [][]int64 // for each of Layout.Varying, a number or Null for each row

	key          uint64 // zero until it is asked for
	layout       *Layout
	fixed        []Column // those that the file may have
	sink         func(*Row) error
	cells        [maxColumns]cell
	parquet      [maxColumns]*parquetColumn // These fill their cells only on demand.
	decimalComma bool
	lostSeconds  bool
	err          error
}

func (r *fileReader) newRow(w *worker) *Row {
	values := make([][]int64, len(r.layout.Varying))
	return &Row{Values: values, layout: r.layout, fixed: r.layout.Fixed, sink: r.layout.Sink(w.index)}
}

func (r *Row) keepFixed(present []Column) {
	r.fixed = slices.DeleteFunc(slices.Clone(r.fixed), func(c Column) bool { return !slices.Contains(present, c) })
}

func (r *Row) cell(c Column) *cell {
	if column := r.parquet[c]; column != nil {
		column.values.fill(&r.cells[c], column.index)
	}
	return &r.cells[c]
}

// hashText is seeded by the column, so that the hashes of a row's cells can be added up.
func hashText(c Column, text []byte) uint64 { return xxh3.HashSeed(text, uint64(c)) }

// Key returns the Hash of all the fixed columns.
func (r *Row) Key() uint64 {
	if r.key == 0 {
		r.key = r.Hash(r.fixed)
	}
	return r.key
}

// Hash returns a number that is the same for rows of one file that agree in some columns.
func (r *Row) Hash(columns []Column) (sum uint64) {
	for _, c := range columns {
		if column := r.parquet[c]; column != nil {
			if len(column.values.hashes) == 0 {
				column.values.hashAll(c)
			}
			sum += column.values.hashes[column.index+1]
		} else if text := r.cells[c].text; len(text) > 0 {
			sum += hashText(c, text)
		}
	}
	return sum
}

func (r *Row) number(v Varying, value *cell) (n int64) {
	var err error
	if v.Largest > 0 {
		n, err = value.amount(v.Largest, r.decimalComma)
	} else {
		n, err = value.time(&r.lostSeconds)
		if n == Null {
			err = ErrMissing
		}
	}
	if err != nil {
		r.fail(v.Column, value, err)
	}
	return n
}

// Err returns the first fault.
func (r *Row) Err() error { return r.err }

// Fail notes a fault in a column's value, unless it is nil.
func (r *Row) Fail(c Column, err error) {
	if err != nil {
		r.fail(c, r.cell(c), err)
	}
}

func (r *Row) fail(c Column, value *cell, err error) {
	switch {
	case r.err != nil:
	case slices.Contains(r.layout.Secret, c), slices.Contains(value.text, '@'): // An address may be out of line.
		r.err = fmt.Errorf("%s %w", r.layout.Name(c), err)
	default:
		r.err = fmt.Errorf("%s %.60q %w", r.layout.Name(c), value.literal(), err)
	}
}

// Amount returns a whole number from zero to largest, or Null.
func (r *Row) Amount(c Column, largest int64) int64 {
	return r.number(Varying{Column: c, Largest: largest}, r.cell(c))
}

// AmountIn is Amount for a column's value that was found within a record.
func (r *Row) AmountIn(c Column, largest int64, text []byte) int64 {
	return r.number(Varying{Column: c, Largest: largest}, &cell{text: text})
}

// Time returns Unix milliseconds, or Null.
func (r *Row) Time(c Column) int64 {
	ms, err := r.cell(c).time(&r.lostSeconds)
	r.Fail(c, err)
	return ms
}

// RequiredTime is Time for a column that cannot be NULL.
func (r *Row) RequiredTime(c Column) int64 { return r.number(Varying{Column: c}, r.cell(c)) }

// Boolean returns 0, 1 or Null.
func (r *Row) Boolean(c Column) int64 {
	value, err := r.cell(c).boolean()
	r.Fail(c, err)
	return value
}

// Raw returns a value of any length, such as a record, or nil for NULL. It lasts until the sink returns.
func (r *Row) Raw(c Column) []byte {
	if value := r.cell(c); !value.isNull() {
		return value.literal()
	}
	return nil
}

// Elements returns those of a Parquet list, as they stand. An empty list has one that is empty.
func (r *Row) Elements(c Column) [][]byte {
	return bytes.Split(r.cell(c).literal(), []byte{ListSeparator})
}

// Text is Raw for a name or an id.
func (r *Row) Text(c Column) []byte { return r.short(c, r.Raw(c)) }

// RequiredText takes every spelling as it stands, so that a reservation may be called "nan".
func (r *Row) RequiredText(c Column) []byte {
	text := r.cell(c).literal()
	if len(text) == 0 {
		r.Fail(c, ErrMissing)
	}
	return r.short(c, text)
}

func (r *Row) short(c Column, text []byte) []byte {
	if len(text) > maxValueBytes {
		r.Fail(c, errLongValue)
		return nil
	}
	return text
}
