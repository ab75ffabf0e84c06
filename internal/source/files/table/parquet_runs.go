package table

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/bitpack"
)

// run is the rows of a page from the end of the run before. They have one value, or one level of definition.
type run struct{ end, index int32 }

const nullIndex = -1

// hybrid is Parquet's mix of runs and packed bits. Its data needs room for bitpack's padding.
//
// A timeline repeats a dozen columns for each second of a job, and the library spells out every
// row of them. Keeping them as runs lets a job's columns be read once.
type hybrid struct {
	data  []byte
	width int
	rows  int32
}

// walk passes on each stretch of rows, with an index for each of them or one for all.
func (h hybrid) walk(use func(from, end int32, indexes []int32)) error {
	var unpacked [512]int32
	data, width, rows := h.data, h.width, h.rows
	if width == 0 {
		use(0, rows, unpacked[:1])
		return nil
	}
	if width > 31 {
		return errors.New("a dictionary is impossibly large")
	}
	for done := int32(0); done < rows; {
		header, size := binary.Uvarint(data)
		count, length := int32(min(header>>1, uint64(rows-done))), (width+7)/8
		packed := header&1 == 1
		if packed {
			count = int32(min(8*int64(count), int64(rows-done)))
			length = (int(count)*width + 7) / 8
		}
		if size <= 0 || len(data) < size+length {
			return io.ErrUnexpectedEOF
		}
		bits, end := data[size:], done+count
		data = bits[length:]
		if !packed {
			unpacked[0] = int32(binary.LittleEndian.Uint32(bits[:4]) & (1<<width - 1))
			use(done, end, unpacked[:1])
			done = end
		}
		for done < end {
			indexes := unpacked[:min(len(unpacked), int(end-done))]
			bitpack.Unpack(indexes, bits, uint(width))
			use(done, done+int32(len(indexes)), indexes)
			done, bits = done+int32(len(indexes)), bits[len(indexes)*width/8:]
		}
	}
	return nil
}

// runs returns them in a buffer.
func (h hybrid) runs(buffer []run) ([]run, error) {
	runs := buffer[:0]
	err := h.walk(func(from, end int32, indexes []int32) {
		if len(indexes) == 1 {
			runs = extend(runs, end, indexes[0])
		} else {
			runs = extendByEach(runs, from, indexes)
		}
	})
	return runs, err
}

// lookUp gives each row the number that its index stands for.
func (h hybrid) lookUp(to, numbers []int64) error {
	return h.walk(func(from, end int32, indexes []int32) {
		rows := to[from:end]
		if len(indexes) == 1 {
			repeat(rows, numbers[indexes[0]])
			return
		}
		for i, index := range indexes[:len(rows)] {
			rows[i] = numbers[index]
		}
	})
}

func repeat(rows []int64, number int64) {
	for i := range rows {
		rows[i] = number
	}
}

// extend gives an index to the rows up to an end.
func extend(runs []run, end, index int32) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].index == index {
		runs = runs[:last]
	}
	return append(runs, run{end, index})
}

// extendByEach is extend for each of some rows, written so that the compiler needs no branch.
func extendByEach(runs []run, done int32, indexes []int32) []run {
	runs = extend(runs, done+1, indexes[0])
	if cap(runs)-len(runs) < len(indexes) {
		runs = slices.Grow(runs, len(runs)+len(indexes))
	}
	last, before := len(runs)-1, indexes[0]
	runs = runs[:cap(runs)]
	for _, index := range indexes {
		if index != before {
			last++
		}
		done, before = done+1, index
		runs[last] = run{done, index}
	}
	return runs[:last+1]
}

// countDefined returns how many rows are not NULL.
func countDefined(levels []run, defined int32) (count int32) {
	var from int32
	for _, level := range levels {
		if level.index == defined {
			count += level.end - from
		}
		from = level.end
	}
	return count
}

// withNulls lays the runs of a page's values over its rows that are not NULL.
func withNulls(buffer, values, levels []run, defined int32) []run {
	runs := buffer[:0]
	var row, used int32
	for _, level := range levels {
		if level.index != defined {
			runs, row = extend(runs, level.end, nullIndex), level.end
		}
		for row < level.end {
			step := min(level.end-row, values[0].end-used)
			row, used = row+step, used+step
			runs = extend(runs, row, values[0].index)
			if used == values[0].end {
				values = values[1:]
			}
		}
	}
	return runs
}
