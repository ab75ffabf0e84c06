package columnar

import (
	"bufio"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errPageSize = errors.New("a page is not of the size stated")

// likelyPageBytes bounds the room that is made on the word of a header, which may be damaged.
const likelyPageBytes = 16 << 20

// pages walks through the pages of a column chunk.
type pages struct {
	chunk    *format.ColumnMetaData
	fileSize int64
	content  bufio.Reader
	protocol thrift.CompactProtocol
	headers  thrift.Decoder
	body     []byte
}

func (p *pages) open(table *parquet.File, chunk *format.ColumnMetaData) {
	p.chunk, p.fileSize = chunk, table.Size()
	p.content.Reset(io.NewSectionReader(table, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize))
	p.headers.Reset(p.protocol.NewReader(&p.content))
}

// next returns a page as it is stored. The body lasts until the next call.
func (p *pages) next() (*format.PageHeader, []byte, error) {
	header := new(format.PageHeader)
	if err := p.headers.Decode(header); err != nil {
		return nil, nil, err
	}
	if int64(header.CompressedPageSize) > p.fileSize {
		return nil, nil, errPageSize
	}
	p.body = withRoom(p.body, header.CompressedPageSize)[:header.CompressedPageSize]
	if _, err := io.ReadFull(&p.content, p.body); err != nil {
		return nil, nil, err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.body) {
		return nil, nil, errors.New("a page does not match its checksum")
	}
	return header, p.body, nil
}

// withRoom returns an empty buffer for some bytes, and for those beyond that unpacking bits reads.
func withRoom(buffer []byte, size int32) []byte {
	return slices.Grow(buffer[:0], int(size)+bitpack.PaddingInt32)
}

// unpack decompresses into a buffer, and returns it.
func (p *pages) unpack(buffer, packed []byte, size int32) ([]byte, error) {
	buffer, err := parquet.LookupCompressionCodec(p.chunk.Codec).Decode(withRoom(buffer, min(size, likelyPageBytes)), packed)
	if err == nil && len(buffer) != int(size) {
		err = errPageSize
	}
	return slices.Grow(buffer, bitpack.PaddingInt32), err
}
