package columnar

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

const null = "NULL"

// spelled reads a column of the only row group as text.
func spelled(c *Column, table *parquet.File, leaf int) (rows []string, err error) {
	var before *Values
	for c.Open(table, 0, leaf); len(rows) < int(table.NumRows()); before = c.Values {
		if err := c.NextPage(); err != nil {
			return nil, err
		}
		if c.Values != before && !c.Fresh {
			return nil, fmt.Errorf("the values after row %d are not said to be fresh", len(rows))
		}
		var seeker Seeker
		for row := range c.Rows() {
			if index := seeker.Index(&c.Runs, row); index == Null {
				rows = append(rows, null)
			} else {
				rows = append(rows, string(c.Values.appendTo(nil, index)))
			}
		}
	}
	return rows, nil
}

type everyKind struct {
	Plain      *int64   `parquet:"plain,optional,plain"`
	Dictionary *int64   `parquet:"dictionary,optional,dict"`
	Delta      int64    `parquet:"delta,delta"`
	Required   int32    `parquet:"required,dict"`
	Text       *string  `parquet:"text,optional,dict"`
	PlainText  *string  `parquet:"plain_text,optional,plain"`
	Flag       *bool    `parquet:"flag,optional"`
	List       []string `parquet:"list,list"`
}

// randomRows has runs of every length, of values and of NULLs. It also returns each column as text.
func randomRows(random *rand.Rand) (rows []everyKind, columns [8][]string) {
	distinct, nullPercent, longest := 1+random.Int64N(1<<random.IntN(12)), random.IntN(3)*50, 1<<random.IntN(7)
	for range 1 + random.IntN(300) {
		n := random.Int64N(distinct)
		text, row := strconv.FormatInt(n, 10), everyKind{Delta: n, Required: int32(n)}
		want := [len(columns)]string{null, null, text, text, null, null, null, ""}
		if random.IntN(100) >= nullPercent {
			row = everyKind{&n, &n, n, int32(n), &text, &text, new(n%2 == 0), slices.Repeat([]string{text}, int(n%4))}
			want = [len(columns)]string{text, text, text, text, text, text, strconv.FormatBool(*row.Flag), strings.Join(row.List, "/")}
		}
		for range 1 + random.IntN(longest) {
			rows = append(rows, row)
			for leaf := range columns {
				columns[leaf] = append(columns[leaf], want[leaf])
			}
		}
	}
	return rows, columns
}

func written[T any](t *testing.T, rows []T, options ...parquet.WriterOption) []byte {
	t.Helper()
	var content bytes.Buffer
	if err := parquet.Write(&content, rows, options...); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func opened(t *testing.T, content []byte) *parquet.File {
	t.Helper()
	table, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw}

func TestColumnsReadAsTheyWereWritten(t *testing.T) {
	var reused Column
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows, want := randomRows(random)
		table := opened(t, written(t, rows, parquet.DataPageVersion(1+random.IntN(2)), parquet.Compression(codecs[random.IntN(len(codecs))]),
			parquet.PageBufferSize(1<<(6+random.IntN(12))), parquet.DictionaryMaxBytes(1<<(6+random.IntN(12)))))
		for leaf, path := range table.Schema().Columns() {
			if got, err := spelled(&reused, table, leaf); err != nil || !slices.Equal(got, want[leaf]) {
				t.Fatalf("seed %d, column %s: %v\n got %.300s\nwant %.300s", seed, path[0], err, fmt.Sprint(got), fmt.Sprint(want[leaf]))
			}
		}
	}
}

// The format's own example of packed bits, between two runs.
func TestHybridRuns(t *testing.T) {
	data := slices.Grow([]byte{100<<1&0x7f | 0x80, 1, 5, 1<<1 | 1, 0b10001000, 0b11000110, 0b11111010, 3 << 1, 2}, 16)
	var runs Runs
	if err := runs.decodeHybrid(data, 3, 111); err != nil {
		t.Fatal(err)
	}
	if want := []Run{{100, 5, false}, {108, -100, true}, {111, 2, false}}; !slices.Equal(runs.List, want) ||
		!slices.Equal(runs.Indexes, []int32{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %v and %v", runs.List, runs.Indexes)
	}
	for size := range data {
		if err := runs.decodeHybrid(data[:size], 3, 111); err == nil {
			t.Errorf("%d of %d bytes were accepted", size, len(data))
		}
	}
}

func TestADamagedPageIsAnError(t *testing.T) {
	type number struct{ N int64 }
	for _, codec := range codecs {
		content := written(t, slices.Repeat([]number{{1}, {2}}, 500), parquet.Compression(codec))
		chunk := opened(t, content).Metadata().RowGroups[0].Columns[0].MetaData
		content[chunk.DataPageOffset+chunk.TotalCompressedSize-3]++
		if _, err := spelled(new(Column), opened(t, content), 0); err == nil {
			t.Errorf("%s: the damage went unnoticed", codec)
		}
	}
}
