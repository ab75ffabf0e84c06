package files

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// bytesPerParquetRow counts rows toward the limit on expansion: one run can stand for billions.
const bytesPerParquetRow = 64

func damagedParquet(cause error) error {
	return fmt.Errorf("its Parquet data is cut off or damaged (%w). Download it again", cause)
}

// recoverDamage catches the panics with which some damage is met.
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
			if columns[leaf] == unread {
				continue
			}
			if codec := chunk.MetaData.Codec; codec == format.Lz4 || codec == format.LZO {
				return fmt.Errorf("it is compressed with Parquet's obsolete codec %s. Write it with Snappy, gzip or Zstandard", codec)
			}
			unpacked += float64(max(0, chunk.MetaData.TotalUncompressedSize))
		}
	}
	if !r.expansion.allows(int64(min(max(0, unpacked-float64(f.info.Size()*maxExpansion)), 2*freeBytes))) {
		return errExpansion
	}
	return inParallel(ctx, len(groups), func(_, i int) error {
		w := <-r.idle
		defer func() { r.idle <- w }()
		return r.readPiece(f, w, func(row *row) error {
			if err := w.group.read(ctx, row, table, i, columns); err != nil {
				return &fault{f, "row", firstRows[i] + row.count, err}
			}
			return nil
		})
	})
}
