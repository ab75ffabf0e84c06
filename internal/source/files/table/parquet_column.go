package table

import (
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// unreadable stands for a varying column's value that is no number. Only a row that has it is at fault.
const unreadable = math.MinInt64

// parquetColumn follows one column of a row group, a run at a time. It keeps its buffers when it is opened again.
type parquetColumn struct {
	end    int64   // of the current run, in the row group. A varying column has one run for each page.
	index  int32   // of the current run's value
	values *values // the dictionary, or the page's own

	varying         *Varying // nil for a fixed column
	leaf            parquet.LeafColumn
	groupRows       int64
	pages           pageReader
	lists           *listReader // for a repeated column, in place of pages
	dictionary, own values

	pageStart           int64
	next                int // in runs
	runs, levels, spare []run
	numbers, expanded   []int64 // of each of the page's rows in a varying column, and the buffer for that
	flawedRow           int64   // the first that is unreadable, if the page has one
}

func (c *parquetColumn) open(column Column, layout *Layout, file *parquet.File, group, leaf int) {
	c.varying, c.lists, c.groupRows = nil, nil, file.RowGroups()[group].NumRows()
	c.end, c.runs, c.flawedRow = 0, c.runs[:0], math.MaxInt64
	if i := layout.varyingIndex(column); i >= 0 {
		c.varying = &layout.Varying[i]
	}
	c.leaf, _ = file.Schema().Lookup(file.Schema().Columns()[leaf]...)
	c.dictionary.reset()
	c.pages.open(file, &file.Metadata().RowGroups[group].Columns[leaf].MetaData, c.leaf.MaxDefinitionLevel > 0)
	if c.leaf.MaxRepetitionLevel > 0 {
		c.lists = &listReader{source: parquet.NewColumnChunkValueReader(file.RowGroups()[group].ColumnChunks()[leaf])}
	}
}

// nextRun reports whether the page has another.
func (c *parquetColumn) nextRun() bool {
	if c.next >= len(c.runs) {
		return false
	}
	next := c.runs[c.next]
	c.end, c.index, c.next = c.pageStart+int64(next.end), next.index, c.next+1
	return true
}

func (c *parquetColumn) nextPage(row *Row) (err error) {
	c.pageStart, c.values, c.numbers = c.end, &c.own, nil
	if c.lists != nil {
		err = c.lists.read(&c.own)
		c.runs = c.own.findRuns(c.runs)
	} else {
		err = c.readPage(row)
	}
	if err == nil && c.varying != nil && c.numbers == nil {
		c.expand(row)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	c.next = 0
	return err
}

func (c *parquetColumn) readPage(row *Row) error {
	p, err := c.pages.next()
	if err == nil && p.isDictionary {
		if err := c.dictionary.decode(c.leaf.Node.Type(), p.encoding, p.values, p.rows); err != nil {
			return err
		}
		p, err = c.pages.next()
	}
	if err != nil {
		return err
	}
	if p.isDictionary || p.rows < 0 || c.pageStart+int64(p.rows) > c.groupRows {
		return errors.New("a column has more values than it should")
	}
	defined := int32(c.leaf.MaxDefinitionLevel)
	c.levels, err = hybrid{p.levels, bits.Len32(uint32(defined)), p.rows}.runs(c.levels)
	if err != nil {
		return err
	}
	count := countDefined(c.levels, defined)
	if err := c.readValues(row, p, count); err != nil {
		return err
	}
	if count < p.rows {
		c.runs, c.spare = withNulls(c.spare, c.runs, c.levels, defined), c.runs
	}
	return nil
}

// readValues finds the runs among a page's values, which leave out NULL.
func (c *parquetColumn) readValues(row *Row, p page, count int32) (err error) {
	whole := c.varying != nil && count == p.rows // Such numbers need no runs.
	//nolint:staticcheck // DuckDB and others still write the obsolete name.
	switch typ := c.leaf.Node.Type(); {
	case count == 0:
		c.own.reset()
		c.runs = append(c.runs[:0], run{0, nullIndex})
	case p.encoding == format.PlainDictionary, p.encoding == format.RLEDictionary:
		c.values = &c.dictionary
		indexes := hybrid{p.values[1:], int(p.values[0]), count}
		if whole && c.values.convert(row, *c.varying) {
			return indexes.lookUp(c.makeRoom(count), c.values.converted[1:])
		}
		c.runs, err = indexes.runs(c.runs)
	case p.encoding == format.RLE && typ.Kind() == parquet.Boolean:
		c.own.reset()
		c.own.numbers = []int64{0, 1}
		flags, _ := cutSized(p.values)
		c.runs, err = hybrid{flags, 1, count}.runs(c.runs)
	case p.encoding == format.RLE:
		err = errors.New("a page has an encoding that does not fit its type")
	default:
		err = c.own.decode(typ, p.encoding, p.values, count)
		switch {
		case whole && err == nil && c.own.areAmounts(c.varying.Largest):
			c.setNumbers(c.own.numbers)
		case whole && err == nil && c.own.convert(row, *c.varying):
			c.setNumbers(c.own.converted[1:])
		default:
			c.runs = c.own.findRuns(c.runs)
		}
	}
	return err
}

// setNumbers makes a varying column's page one run, with a number for each row.
func (c *parquetColumn) setNumbers(numbers []int64) {
	c.runs, c.numbers = append(c.runs[:0], run{end: int32(len(numbers))}), numbers
}

// makeRoom returns the numbers of a varying column's page, to be filled.
func (c *parquetColumn) makeRoom(rows int32) []int64 {
	c.expanded = slices.Grow(c.expanded[:0], int(rows))
	c.setNumbers(c.expanded[:rows])
	return c.numbers
}

// expand gives each row of a varying column the number of its run.
func (c *parquetColumn) expand(row *Row) {
	c.values.convert(row, *c.varying)
	runs, converted := c.runs, c.values.converted
	c.runs, c.spare = c.spare, runs
	numbers := c.makeRoom(runs[len(runs)-1].end)
	var from int32
	for _, r := range runs {
		if converted[r.index+1] == unreadable && from < r.end {
			c.runs[0].index, c.flawedRow = r.index, c.pageStart+int64(from)
			return
		}
		repeat(numbers[from:r.end], converted[r.index+1])
		from = r.end
	}
}
