package columnar

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/bitpack"
)

// Null is the index of no value.
const Null = -1

// Run is consecutive rows. They all have the index At or, if they are Varied, a row has Indexes[row+At].
type Run struct {
	End, At int32
	Varied  bool
}

// Runs gives each row of a page an index.
type Runs struct {
	List    []Run
	Indexes []int32
	Ordered bool // Indexes count up from zero

	unpacked, counting []int32 // Indexes is one of these
}

// Rows returns their number.
func (r *Runs) Rows() int {
	if len(r.List) == 0 {
		return 0
	}
	return int(r.List[len(r.List)-1].End)
}

// Seeker finds the runs of ascending rows. The zero value is at a page's start.
type Seeker struct{ run int }

// Run returns the run that holds a row.
func (s *Seeker) Run(r *Runs, row int) *Run {
	for at := s.run; ; at++ {
		if run := &r.List[at]; int(run.End) > row {
			s.run = at
			return run
		}
	}
}

// Index returns a row's index.
func (s *Seeker) Index(r *Runs, row int) int {
	run := s.Run(r, row)
	if run.Varied {
		return int(r.Indexes[row+int(run.At)])
	}
	return int(run.At)
}

func (r *Runs) reset() { r.List, r.unpacked, r.Ordered = r.List[:0], r.unpacked[:0], false }

// inOrder gives each row its own number.
func (r *Runs) inOrder(rows int) {
	for len(r.counting) < rows {
		r.counting = append(r.counting, int32(len(r.counting)))
	}
	r.List, r.Indexes, r.Ordered = append(r.List[:0], Run{int32(rows), 0, true}), r.counting, true
}

// decodeHybrid reads Parquet's hybrid of runs and packed bits.
func (r *Runs) decodeHybrid(data []byte, width, rows int) error {
	if r.reset(); width == 0 {
		r.List = append(r.List, Run{End: int32(rows)})
		return nil
	}
	if width > 31 {
		return errors.New("its dictionary is impossibly large")
	}
	valueBytes, valueMask := (width+7)/8, uint32(1)<<width-1
	for done := 0; done < rows; {
		header, size := binary.Uvarint(data)
		if size <= 0 || len(data)-size < valueBytes {
			return io.ErrUnexpectedEOF
		}
		count := int(min(header>>1, uint64(rows-done)))
		if data = data[size:]; header&1 == 0 {
			done += count
			r.List = append(r.List, Run{End: int32(done), At: int32(binary.LittleEndian.Uint32(data[:4]) & valueMask)})
			data = data[valueBytes:]
			continue
		}
		count = min(8*count, rows-done)
		if err := r.addPacked(data, width, count); err != nil {
			return err
		}
		done, data = done+count, data[count*width/8:]
	}
	return nil
}

// addPacked adds rows whose indexes each take some bits.
func (r *Runs) addPacked(data []byte, width, rows int) error {
	if rows*width > 8*len(data) {
		return io.ErrUnexpectedEOF
	}
	from, had := r.Rows(), len(r.unpacked)
	r.unpacked = slices.Grow(r.unpacked, rows)[:had+rows]
	bitpack.Unpack(r.unpacked[had:], data, uint(width))
	if from > 0 && r.List[len(r.List)-1].Varied {
		r.List = r.List[:len(r.List)-1]
	}
	r.List, r.Indexes = append(r.List, Run{int32(from + rows), int32(had - from), true}), r.unpacked
	return nil
}

// mark makes one run for each stretch of rows that have a level, and a Null one
// for each stretch between. It returns how many rows have the level.
func (r *Runs) mark(levels *Runs, level int32) (marked int) {
	r.reset()
	from := int32(0)
	add := func(end, got int32) {
		at := int32(Null)
		if got == level {
			at, marked = 0, marked+int(end-from)
		}
		if last := len(r.List) - 1; last >= 0 && r.List[last].At == at {
			r.List = r.List[:last]
		}
		r.List, from = append(r.List, Run{End: end, At: at}), end
	}
	for _, run := range levels.List {
		if !run.Varied {
			add(run.End, run.At)
			continue
		}
		for rest := levels.Indexes[from+run.At : run.End+run.At]; len(rest) > 0; {
			same := 1
			for same < len(rest) && rest[same] == rest[0] {
				same++
			}
			add(from+int32(same), rest[0])
			rest = rest[same:]
		}
	}
	return marked
}

// spread appends the runs of values to a list, laid over the marked rows.
func (r *Runs) spread(list, values []Run) []Run {
	var row, used int32
	for _, stretch := range r.List {
		if stretch.At == Null {
			list, row = append(list, stretch), stretch.End
		}
		for row < stretch.End {
			for values[0].End <= used {
				values = values[1:]
			}
			run := values[0]
			if run.Varied {
				run.At += used - row
			}
			count := min(stretch.End-row, run.End-used)
			row, used, run.End = row+count, used+count, row+count
			list = append(list, run)
		}
	}
	return list
}
