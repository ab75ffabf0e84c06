package table

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"
)

const batchRows = 2048

// listLevels are the names that writers give to the inner levels of a list.
var listLevels = []string{"list", "element", "item", "array", "bag", "array_element"}

func damagedParquet(cause error) error {
	return fmt.Errorf("its Parquet data is cut off or damaged (%w). Download it again", cause)
}

// recoverDamage catches the panics with which the library meets some damage.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damagedParquet(fmt.Errorf("%v", cause))
	}
}

func (r *fileReader) readParquet(ctx context.Context, content io.ReaderAt, size int64) (err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damagedParquet(err)
	}
	var names []string
	for _, path := range file.Schema().Columns() {
		path = slices.DeleteFunc(slices.Clone(path), func(name string) bool { return slices.Contains(listLevels, name) })
		names = append(names, strings.Join(path, "."))
	}
	columns, twins, err := r.bind(names)
	if err != nil {
		return err
	}
	if twins != nil {
		return r.layout.twinError(columns[twins[0][0]])
	}
	if err := r.checkChunks(file, columns); err != nil {
		return err
	}

	r.Parquet = true
	groups := file.RowGroups()
	errs, lostSeconds := make([]error, len(groups)), make([]bool, len(groups))
	tasks, running := errgroup.WithContext(ctx)
	for i := 0; i < len(groups) && running.Err() == nil; i++ {
		w, rowsBefore := <-r.idle, r.Rows
		r.Rows += groups[i].NumRows()
		tasks.Go(func() error {
			defer func() { r.idle <- w }()
			g := rowGroup{row: r.newRow(w), buffers: &w.parquet}
			if err := g.read(ctx, file, i, columns); err != nil {
				errs[i] = fmt.Errorf("row %d: %w", rowsBefore+g.at+1, err)
			}
			lostSeconds[i] = g.row.lostSeconds
			r.advance(ctx, r.size/int64(len(groups)))
			return errs[i]
		})
	}
	_ = tasks.Wait() // The earliest fault is reported, whichever was met first.
	r.LostSeconds = slices.Contains(lostSeconds, true)
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// checkChunks refuses, before anything is unpacked, what cannot be read or would be too large.
func (r *fileReader) checkChunks(file *parquet.File, columns []Column) error {
	var unpacked float64 // No damaged size can overflow this.
	for _, group := range file.Metadata().RowGroups {
		unpacked += float64(max(0, group.NumRows)) * bytesPerParquetRow
		for leaf, chunk := range group.Columns {
			if columns[leaf] == Unread {
				continue
			}
			if codec := chunk.MetaData.Codec; codec == format.Lz4 || codec == format.LZO {
				return fmt.Errorf("it is compressed with Parquet's obsolete codec %s. "+
					"Write it with Snappy, gzip or Zstandard", codec)
			}
			unpacked += float64(max(0, chunk.MetaData.TotalUncompressedSize))
		}
	}
	excess := min(max(0, unpacked-float64(r.size*maxExpansion)), 2*freeBytes)
	if r.excessBytes.Add(int64(excess)) > freeBytes {
		return errExpansion
	}
	return nil
}

// parquetColumns holds the buffers for reading one row group after another.
type parquetColumns struct {
	columns [maxColumns]parquetColumn
	stored  []byte // It serves all the columns, since each unpacks a page before the next is read.
}

// rowGroup walks its columns in step.
type rowGroup struct {
	row     *Row
	buffers *parquetColumns
	open    []*parquetColumn
	at      int64 // the first row that the sink has not had, or the one at fault
}

func (g *rowGroup) read(ctx context.Context, file *parquet.File, group int, columns []Column) (err error) {
	defer recoverDamage(&err)
	for leaf, c := range columns {
		if c != Unread {
			column := &g.buffers.columns[c]
			column.pages.stored = &g.buffers.stored
			column.open(c, g.row.layout, file, group, leaf)
			g.row.parquet[c], g.open = column, append(g.open, column)
		}
	}
	g.row.keepFixed(columns)
	for rows := file.RowGroups()[group].NumRows(); g.at < rows && ctx.Err() == nil; {
		for end := min(rows, g.at+batchRows); g.at < end; {
			if err := g.readRun(min(rows, g.at+batchRows)); err != nil {
				return err
			}
		}
	}
	return nil
}

var nulls = slices.Repeat([]int64{Null}, batchRows)

// readRun passes on the next rows that have the same fixed columns, up to an end.
func (g *rowGroup) readRun(end int64) error {
	row, at := g.row, g.at
	for _, column := range g.open {
		for column.end == at {
			if column.nextRun() {
				continue
			}
			if err := column.nextPage(row); err != nil {
				return damagedParquet(err)
			}
		}
		end = min(end, column.end)
	}
	for i, v := range row.layout.Varying {
		switch column := row.parquet[v.Column]; {
		case column == nil:
			row.Values[i] = nulls[:end-at]
		case column.flawedRow < end:
			g.at = column.flawedRow
			row.number(v, row.cell(v.Column))
			return row.err
		default:
			row.Values[i] = column.numbers[at-column.pageStart : end-column.pageStart]
		}
	}
	row.key = 0
	if err := row.sink(row); err != nil {
		return err
	}
	g.at = end
	return nil
}
