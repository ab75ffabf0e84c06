package files

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// bytesPerParquetRow counts rows toward the limit on expansion: one run can stand for billions.
const bytesPerParquetRow = 64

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
	if err == nil && f.twins != nil {
		err = f.twinError(columns[f.twins[0][0]])
	}
	if err != nil {
		return err
	}

	groups, firstRows := table.RowGroups(), []int64{1}
	var unpacked float64 // which no damaged size can overflow
	for i, group := range table.Metadata().RowGroups {
		firstRows = append(firstRows, firstRows[i]+group.NumRows)
		unpacked += float64(max(0, group.NumRows)) * bytesPerParquetRow
		for leaf, chunk := range group.Columns {
			if columns[leaf] != unread {
				unpacked += float64(max(0, chunk.MetaData.TotalUncompressedSize))
			}
		}
	}
	if !r.expansion.allows(int64(min(max(0, unpacked-float64(f.info.Size()*maxExpansion)), 2*freeBytes))) {
		return errExpansion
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
	starts, shifted [batchRows]int32
	subjects        [batchRows]uint64
	measured        [3][batchRows]int64
	indexes         [unread][]int32
	derived         [unread][]uint64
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
	r, values := g.row, &g.batch.measured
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
	starts := g.findRuns(rows)
	subjects := g.batch.subjects[:len(starts)]
	for i := range subjects {
		subjects[i] = uint64(r.file.index) + 1
	}
	for _, c := range r.file.subject {
		g.cursors[c].addHashes(subjects, starts)
	}
	r.sink.expect(subjects)
	for next := 0; next < len(starts); {
		subject, from, to := subjects[next], int(starts[next]), rows
		for next++; next < len(starts) && subjects[next] == subject; {
			next++
		}
		if g.at = from; next < len(starts) {
			to = int(starts[next])
		}
		if err := r.describe(subject); err != nil {
			return err
		}
		r.sink.measure(values[0][from:to], values[1][from:to], values[2][from:to])
		r.count += int64(to - from)
	}
	return nil
}

// findRuns advances the subject's columns, and returns the rows at which it may change.
// Mostly those are where its first column does, which whole-array comparisons confirm quickly.
func (g *rowGroup) findRuns(rows int) []int32 {
	subject, starts := g.row.file.subject, &g.batch.starts
	for _, c := range subject {
		g.cursors[c].advance(rows)
	}
	count, previous := 0, int32(-1)
	for i, index := range g.cursors[subject[0]].indexes {
		starts[count] = int32(i)
		if index != previous {
			count++
		}
		previous = index
	}
	changesElsewhere := func(c column) bool {
		indexes, shifted := g.cursors[c].indexes, &g.batch.shifted
		copy(shifted[1:], indexes)
		for _, start := range starts[:count] {
			shifted[start] = indexes[start]
		}
		return *shifted != *(*[batchRows]int32)(indexes)
	}
	if rows == batchRows && count < rows/4 && !slices.ContainsFunc(subject[1:], changesElsewhere) {
		return starts[:count]
	}
	for i := range rows {
		starts[i] = int32(i)
	}
	return starts[:rows]
}
