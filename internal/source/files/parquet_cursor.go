package files

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/columnar"
)

// cursor follows one column of a row group, as part of the subject or as a measurement.
type cursor struct {
	columnar.Column
	column       column
	row          int // of the page, at which the batch starts
	batch, cells columnar.Seeker

	// What each value hashes or converts to.
	hashes    []uint64
	converted []int64
	scratch   []int64
	flawed    bool // some value is unconverted
}

// unconverted stands for a value that is no measurement. Only a row that has it is at fault.
const unconverted = math.MinInt64

func (c *cursor) rowsLeft() int { return c.Rows() - c.row }

// load moves on to the next page, if this one is used up.
func (c *cursor) load(r *row) error {
	for c.rowsLeft() == 0 {
		if err := c.NextPage(); err != nil {
			return err
		}
		c.row, c.batch, c.cells = 0, columnar.Seeker{}, columnar.Seeker{}
		switch {
		case !c.Fresh:
		case slices.Contains(r.file.view.measured, c.column):
			c.convert(r)
		default:
			c.hash()
		}
	}
	return nil
}

// index returns that of the value in a row of the batch. Rows must ascend.
func (c *cursor) index(row int) int { return c.cells.Index(&c.Runs, c.row+row) }

func (c *cursor) fill(to *cell, index int) {
	if to.numeric = index != columnar.Null && c.Values.Offsets == nil; to.numeric {
		to.number = c.Values.Numbers[index]
	}
	if to.text = nil; index != columnar.Null && !to.numeric {
		to.text = c.Values.TextAt(index)
	}
}

// hash uses a seed for each column, so that a row's hashes can be added up.
func (c *cursor) hash() {
	values, seed := c.Values, (uint64(c.column)+1)*0x9e3779b97f4a7c15
	c.hashes = slices.Grow(c.hashes[:0], values.Len())[:values.Len()]
	hashes := c.hashes
	for i, n := range values.Numbers {
		high, low := bits.Mul64(uint64(n)^seed, 0xbf58476d1ce4e5b9)
		high, low = bits.Mul64(high^low, 0x94d049bb133111eb)
		hashes[i] = high ^ low
	}
	for i := range len(values.Offsets) - 1 {
		hashes[i] = xxh3.HashSeed(values.TextAt(i), seed)
	}
}

// addChanges adds, for each row of the batch, how its hash differs from that of the row before.
// That takes one step for a whole run.
func (c *cursor) addChanges(changes []uint64) {
	var last uint64
	for at := 0; at < len(changes); {
		run := c.batch.Run(&c.Runs, c.row+at)
		end := min(int(run.End)-c.row, len(changes))
		if run.Varied {
			last = addEachChange(changes[at:end], c.Indexes[c.row+at+int(run.At):], c.hashes, last)
		} else {
			var hash uint64
			if run.At != columnar.Null {
				hash = c.hashes[run.At]
			}
			changes[at] += hash - last
			last = hash
		}
		at = end
	}
}

// addEachChange is apart so that its loop keeps everything in registers, as is lookUp.
//
//go:noinline
func addEachChange(changes []uint64, indexes []int32, hashes []uint64, last uint64) uint64 {
	for i, index := range indexes[:len(changes)] {
		hash := hashes[index]
		changes[i] += hash - last
		last = hash
	}
	return last
}

func (c *cursor) convert(r *row) {
	values := c.Values
	if c.flawed = false; values.Offsets == nil && !c.column.isMoment() && allWithin(values.Numbers, c.column.largest()) {
		c.converted = values.Numbers
		return
	}
	c.scratch = slices.Grow(c.scratch[:0], values.Len())[:values.Len()]
	if c.converted = c.scratch; values.Offsets == nil && c.column.isMoment() && epochs(c.converted, values.Numbers) {
		return
	}
	for i := range c.converted {
		c.fill(&r.cells[c.column], i)
		if c.converted[i] = r.measurement(c.column); r.err != nil {
			c.converted[i], c.flawed, r.err = unconverted, true, nil
		}
	}
}

// allWithin reports whether all the numbers are from zero to largest.
func allWithin(numbers []int64, largest int64) bool {
	var signs int64
	for _, n := range numbers {
		signs |= n | (largest - n)
	}
	return signs >= 0
}

// epochs reads instants, and reports whether all were good.
func epochs(to, numbers []int64) bool {
	for i, n := range numbers {
		ms, err := epoch(n)
		if to[i] = ms; err != nil {
			return false
		}
	}
	return true
}

// measure returns the batch's measurements, for which it may use the room given. With a fault in
// the row, it returns those before.
func (c *cursor) measure(r *row, room []int64) []int64 {
	if c.Ordered && len(c.List) == 1 && !c.flawed {
		return c.converted[c.row:][:len(room)]
	}
	flawed := c.flawed
	for at := 0; at < len(room); {
		run := c.batch.Run(&c.Runs, c.row+at)
		to := room[at:min(int(run.End)-c.row, len(room))]
		switch {
		case run.Varied:
			lookUp(to, c.Indexes[c.row+at+int(run.At):], c.converted)
		case run.At != columnar.Null:
			repeat(to, c.converted[run.At])
		case c.column.isMoment():
			repeat(to, unconverted)
			flawed = true
		default:
			repeat(to, null)
		}
		at += len(to)
	}
	if !flawed {
		return room
	}
	bad := slices.Index(room, unconverted)
	if bad < 0 {
		return room
	}
	c.fill(&r.cells[c.column], c.index(bad))
	r.measurement(c.column)
	return room[:bad]
}

//go:noinline
func lookUp(to []int64, indexes []int32, values []int64) {
	for i, index := range indexes[:len(to)] {
		to[i] = values[index]
	}
}

func repeat(to []int64, value int64) {
	if value == 0 {
		clear(to)
		return
	}
	for i := range to {
		to[i] = value
	}
}
