package files

import (
	"context"
	"fmt"
	"io"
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
			group := rowGroup{row: row, left: groups[i].NumRows(), batch: &w.batch}
			if err := group.read(ctx, table, i, columns); err != nil {
				return &fault{f, "row", firstRows[i] + row.count, err}
			}
			return nil
		})
	})
}

// rowGroup walks its columns in step. It hashes each row's subject a column at
// a time, and fills cells only for the rows that the sink asks about.
type rowGroup struct {
	row     *row
	left    int64
	cursors [unread]*cursor
	batch   *batch
	at      int // the row in the batch
}

const batchRows = 2048

type batch struct {
	subjects [batchRows]uint64
	measured [3][batchRows]int64
	indexes  [unread][]int32
	derived  [unread][]uint64
}

func (g *rowGroup) read(ctx context.Context, table *parquet.File, index int, columns []column) (err error) {
	defer recoverDamage(&err)
	var cursors []*cursor
	for leaf, c := range columns {
		if c == unread {
			continue
		}
		g.cursors[c] = openCursor(table, index, leaf, c, g.batch)
		defer g.cursors[c].close()
		cursors = append(cursors, g.cursors[c])
	}
	g.row.fetch = g.fetch
	for g.left > 0 && ctx.Err() == nil {
		rows := int(min(g.left, batchRows))
		for _, cursor := range cursors {
			if err := cursor.load(); err != nil {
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

func (g *rowGroup) fetch(columns []column) {
	for _, c := range columns {
		if cursor := g.cursors[c]; cursor != nil {
			cursor.fill(&g.row.cells[c], g.at)
		}
	}
}

func (g *rowGroup) readBatch(rows int) error {
	r, values, subjects := g.row, &g.batch.measured, g.batch.subjects[:rows]
	for i, c := range r.file.view.measured {
		if cursor := g.cursors[c]; cursor == nil {
			for k := range rows {
				values[i][k] = null
			}
		} else if good := cursor.measure(r, values[i][:rows]); r.err != nil {
			r.count += int64(good)
			return r.err
		}
	}
	for i := range subjects {
		subjects[i] = uint64(r.file.index) + 1
	}
	for _, c := range r.file.subject {
		g.cursors[c].addHashes(subjects)
	}
	r.sink.expect(subjects)
	for g.at = 0; g.at < rows; {
		from, to := g.at, g.at+1
		for to < rows && subjects[to] == subjects[from] {
			to++
		}
		if err := r.describe(subjects[from]); err != nil {
			return err
		}
		r.sink.measure(values[0][from:to], values[1][from:to], values[2][from:to])
		r.count, g.at = r.count+int64(to-from), to
	}
	return nil
}
