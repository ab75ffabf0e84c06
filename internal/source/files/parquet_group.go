package files

import (
	"context"

	"github.com/parquet-go/parquet-go"
)

const batchRows = 2048

// rowGroup walks its columns in step, a batch of rows at a time. It hashes each
// row's subject column by column, and fills cells only for the rows that the sink asks about.
// A worker keeps one, for its buffers.
type rowGroup struct {
	row     *row
	all     [unread]cursor
	cursors [unread]*cursor // those that the file has
	at      int             // the row in the batch

	changes, subjects [batchRows]uint64
	starts            [batchRows + 1]int32
	measured          [3][batchRows]int64
}

func (g *rowGroup) read(ctx context.Context, r *row, table *parquet.File, index int, columns []column) (err error) {
	defer recoverDamage(&err)
	g.row, g.cursors, r.fetch = r, [unread]*cursor{}, g.fetch
	var cursors []*cursor
	for leaf, c := range columns {
		if c != unread {
			cursor := &g.all[c]
			cursor.Open(table, index, leaf)
			cursor.column, cursor.row = c, 0
			g.cursors[c], cursors = cursor, append(cursors, cursor)
		}
	}
	for left := table.RowGroups()[index].NumRows(); left > 0 && ctx.Err() == nil; {
		rows := int(min(left, batchRows))
		for _, cursor := range cursors {
			if err := cursor.load(r); err != nil {
				return damagedParquet(err)
			}
			rows = min(rows, cursor.rowsLeft())
		}
		if err := g.readBatch(rows); err != nil {
			return err
		}
		for _, cursor := range cursors {
			cursor.row += rows
		}
		left -= int64(rows)
	}
	return ctx.Err()
}

func (g *rowGroup) fetch(columns []column) {
	for _, c := range columns {
		if cursor := g.cursors[c]; cursor != nil {
			cursor.fill(&g.row.cells[c], cursor.index(g.at))
		}
	}
}

func (g *rowGroup) readBatch(rows int) error {
	r := g.row
	var values [len(g.measured)][]int64
	for i := range values {
		values[i] = g.measured[i][:rows]
	}
	for i, c := range r.file.view.measured {
		if cursor := g.cursors[c]; cursor == nil {
			repeat(values[i], null)
		} else if values[i] = cursor.measure(r, values[i]); r.err != nil {
			r.count += int64(len(values[i]))
			return r.err
		}
	}
	subjects := g.findSubjects(rows)
	r.sink.expect(subjects)
	for i, subject := range subjects {
		from, to := int(g.starts[i]), int(g.starts[i+1])
		g.at = from
		if err := r.describe(subject); err != nil {
			return err
		}
		r.sink.measure(values[0][from:to], values[1][from:to], values[2][from:to])
		r.count += int64(to - from)
	}
	return nil
}

// findSubjects returns the subject of each run of rows, and puts their bounds in starts.
func (g *rowGroup) findSubjects(rows int) []uint64 {
	changes := g.changes[:rows]
	clear(changes)
	for _, c := range g.row.file.subject {
		g.cursors[c].addChanges(changes)
	}
	count := 1
	g.starts[0] = 0
	for i := 1; i < len(changes); i++ {
		g.starts[count] = int32(i) // and kept only if it is one, which takes no branch
		if changes[i] != 0 {
			count++
		}
	}
	g.starts[count] = int32(rows)
	subject, subjects := uint64(g.row.file.index)+1, g.subjects[:count]
	for i := range subjects {
		subject += changes[g.starts[i]]
		subjects[i] = subject
	}
	return subjects
}
