package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// bytesPerParquetRow counts rows toward the limit on expansion: one run can stand for billions.
const bytesPerParquetRow = 32

func damagedParquet(cause error) error {
	return fmt.Errorf("its Parquet data is cut off or damaged (%w). Download it again", cause)
}

// recoverDamage catches the panics with which the library meets some damage.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damagedParquet(fmt.Errorf("%v", cause))
	}
}

func (r *reader) readParquet(ctx context.Context, f *file, content io.ReaderAt, size int64) (err error) {
	defer recoverDamage(&err)
	table, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damagedParquet(err)
	}
	var header []string
	for _, path := range table.Schema().Columns() {
		if leaf, _ := table.Schema().Lookup(path...); leaf.MaxRepetitionLevel > 0 {
			if path = path[:1]; columnNamed(path[0]) != groupPath {
				path = nil
			}
		}
		header = append(header, strings.Join(path, "."))
	}
	columns, err := f.bind(header)
	if err != nil {
		return err
	}
	f.typed = true

	groups, firstRows := table.RowGroups(), []int64{1}
	allowed := max(freeBytes, size*maxExpansion)
	for i, group := range table.Metadata().RowGroups {
		allowed -= min(max(0, group.NumRows), 1<<40) * bytesPerParquetRow
		for leaf, chunk := range group.Columns {
			if columns[leaf] != unread {
				allowed -= min(max(0, chunk.MetaData.TotalUncompressedSize), 1<<44)
			}
		}
		if firstRows = append(firstRows, firstRows[i]+group.NumRows); allowed < 0 {
			return errExpansion
		}
	}
	return inParallel(ctx, len(groups), func(_, i int) error {
		w := <-r.idle
		defer func() { r.idle <- w }()
		return r.readPiece(f, w, func(row *row) error {
			group := rowGroup{row: row, left: groups[i].NumRows(), scratch: &w.measured}
			if err := group.read(ctx, table, i, columns); err != nil {
				return &fault{f, "row", firstRows[i] + row.count, err}
			}
			return nil
		})
	})
}

// rowGroup walks its columns in step, a run of rows with one subject at a time.
type rowGroup struct {
	row      *row
	left     int64
	subject  []*cursor
	measured [3]*cursor
	scratch  *[3][batchRows]int64
}

// batchRows is how many rows' measured columns are converted at a time.
const batchRows = 2048

func (g *rowGroup) read(ctx context.Context, table *parquet.File, index int, columns []column) (err error) {
	defer recoverDamage(&err)
	var cursors []*cursor
	for leaf, c := range columns {
		if c == unread {
			continue
		}
		cursor := openCursor(table, index, leaf, c)
		defer cursor.close()
		cursors = append(cursors, cursor)
		if i := slices.Index(g.row.file.view.measured, c); i >= 0 {
			g.measured[i] = cursor
		} else if c == jobID { // it changes most often, so it bounds the search in the others
			g.subject = slices.Insert(g.subject, 0, cursor)
		} else {
			g.subject = append(g.subject, cursor)
		}
	}
	for g.left > 0 && ctx.Err() == nil {
		rows := int(min(g.left, batchRows))
		for _, cursor := range cursors {
			if err := cursor.load(); errors.Is(err, errExpansion) {
				return err
			} else if err != nil {
				return damagedParquet(err)
			}
			rows = min(rows, cursor.rowsLeft())
		}
		if err := g.readBatch(rows); err != nil {
			return err
		}
		g.left -= int64(rows)
	}
	return ctx.Err()
}

func (g *rowGroup) readBatch(rows int) error {
	r, values := g.row, g.scratch
	for i, cursor := range g.measured {
		if cursor == nil {
			for k := range rows {
				values[i][k] = null
			}
		} else if good := cursor.convert(r, values[i][:rows]); r.err != nil {
			r.count += int64(good)
			return r.err
		}
	}
	for from := 0; from < rows; {
		run := rows - from
		for _, cursor := range g.subject {
			if run > 1 {
				run = cursor.run(run)
			}
		}
		for _, cursor := range g.subject {
			cursor.take(&r.cells[cursor.column], run)
		}
		if err := r.describe(); err != nil {
			return err
		}
		to := from + run
		r.sink.measure(values[0][from:to], values[1][from:to], values[2][from:to])
		r.count, from = r.count+int64(run), to
	}
	return nil
}
