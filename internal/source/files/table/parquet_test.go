package table

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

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
		want := [len(columns)]string{2: text, 3: text}
		if random.IntN(100) >= nullPercent {
			row = everyKind{&n, &n, n, int32(n), &text, &text, new(n%2 == 1), slices.Repeat([]string{text}, int(n%4))}
			list := strings.Join(row.List, string(rune(ListSeparator)))
			want = [len(columns)]string{text, text, text, text, text, text, fmt.Sprint(n % 2), list}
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
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// spelled reads one column of the only row group as text, in which NULL is empty.
func spelled(
	t *testing.T, buffers *parquetColumns, file *parquet.File, leaf int, varying bool,
) (rows []string, err error) {
	t.Helper()
	sink := func(r *Row) error {
		for _, n := range r.Values[0] {
			switch {
			case !varying:
				rows = append(rows, string(r.Raw(FirstColumn)))
			case n == Null:
				rows = append(rows, "")
			default:
				rows = append(rows, strconv.FormatInt(n, 10))
			}
		}
		return nil
	}
	layout := &Layout{Varying: []Varying{{Column: FirstColumn + 1, Largest: 1 << 20}}}
	if varying {
		layout.Varying[0].Column = FirstColumn
	}
	columns := make([]Column, len(file.Schema().Columns()))
	columns[leaf] = FirstColumn
	g := rowGroup{row: &Row{Values: make([][]int64, 1), layout: layout, sink: sink}, buffers: buffers}
	err = g.read(t.Context(), file, 0, columns)
	return rows, err
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw}

func TestColumnsReadAsTheyWereWritten(t *testing.T) {
	var reused parquetColumns
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows, want := randomRows(random)
		file := opened(t, written(t, rows,
			parquet.DataPageVersion(1+random.IntN(2)), parquet.Compression(codecs[random.IntN(len(codecs))]),
			parquet.PageBufferSize(1<<(6+random.IntN(12))), parquet.DictionaryMaxBytes(1<<(6+random.IntN(12)))))
		for leaf, path := range file.Schema().Columns() {
			for _, varying := range []bool{false, len(path) == 1} {
				if got, err := spelled(t, &reused, file, leaf, varying); err != nil || !slices.Equal(got, want[leaf]) {
					t.Fatalf("seed %d, column %s, varying %t: %v\n got %.300s\nwant %.300s",
						seed, path[0], varying, err, fmt.Sprint(got), fmt.Sprint(want[leaf]))
				}
			}
		}
	}
}

// The data is the format's own example of packed bits, between two runs that its ends continue.
func TestHybridRuns(t *testing.T) {
	data := []byte{100<<1&0x7f | 0x80, 1, 0, 1<<1 | 1, 0b10001000, 0b11000110, 0b11111010, 3 << 1, 7}
	data = slices.Grow(data, bitpack.PaddingInt32)
	want := []run{{101, 0}, {102, 1}, {103, 2}, {104, 3}, {105, 4}, {106, 5}, {107, 6}, {111, 7}}
	if got, err := (hybrid{data, 3, 111}).runs(nil); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	for size := range data {
		if _, err := (hybrid{data[:size], 3, 111}).runs(nil); err == nil {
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
		_, err := spelled(t, new(parquetColumns), opened(t, content), 0, false)
		if !strings.Contains(fmt.Sprint(err), "damaged") {
			t.Errorf("%s: got %v", codec, err)
		}
	}
}
