package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// page is one of a column that is not repeated, unpacked but not decoded.
type page struct {
	isDictionary   bool
	rows           int32
	encoding       format.Encoding
	levels, values []byte
}

// pageReader gives a hybrid the bytes that the library keeps to itself.
type pageReader struct {
	chunk    *format.ColumnMetaData
	fileSize int64
	optional bool
	content  bufio.Reader

	stored     *[]byte
	unpacked   []byte // the latest page
	dictionary []byte // unpacked, for as long as the chunk is read
}

var errPageSize = errors.New("a page is not of the size stated")

func (p *pageReader) open(file *parquet.File, chunk *format.ColumnMetaData, optional bool) {
	p.chunk, p.fileSize, p.optional = chunk, file.Size(), optional
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	p.content.Reset(io.NewSectionReader(file, start, chunk.TotalCompressedSize))
}

// next returns a page that lasts until the next of its kind is read.
func (p *pageReader) next() (found page, err error) {
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(&p.content)).Decode(&header); err != nil {
		return found, err
	}
	size := header.UncompressedPageSize
	if int64(header.CompressedPageSize) > p.fileSize || int64(size) > p.chunk.TotalUncompressedSize {
		return found, errPageSize
	}
	stored := padded(*p.stored, header.CompressedPageSize)
	*p.stored = stored
	if _, err := io.ReadFull(&p.content, stored); err != nil {
		return found, err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return found, errors.New("a page does not match its checksum")
	}
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		found = page{isDictionary: true, rows: header.DictionaryPageHeader.V.NumValues, encoding: format.Plain}
		found.values, err = p.unpack(&p.dictionary, stored, size)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		own := &header.DataPageHeader.V
		if p.optional && own.DefinitionLevelEncoding != format.RLE {
			return found, fmt.Errorf("its NULLs have the obsolete encoding %s", own.DefinitionLevelEncoding)
		}
		found = page{rows: own.NumValues, encoding: own.Encoding}
		found.values, err = p.unpack(&p.unpacked, stored, size)
		if p.optional && err == nil {
			found.levels, found.values = cutSized(found.values)
		}
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		own := &header.DataPageHeaderV2.V
		from, to := own.RepetitionLevelsByteLength, own.RepetitionLevelsByteLength+own.DefinitionLevelsByteLength
		found = page{rows: own.NumValues, encoding: own.Encoding, levels: stored[from:to], values: stored[to:]}
		if (!own.IsCompressed.Valid || own.IsCompressed.V) && len(found.values) > 0 {
			found.values, err = p.unpack(&p.unpacked, found.values, size-to)
		} else {
			p.unpacked = padded(p.unpacked, int32(len(found.values)))
			found.values = p.unpacked[:copy(p.unpacked, found.values)]
		}
	default:
		err = fmt.Errorf("a page of type %s is out of place", header.Type)
	}
	return found, err
}

func (p *pageReader) unpack(buffer *[]byte, packed []byte, size int32) (_ []byte, err error) {
	*buffer, err = parquet.LookupCompressionCodec(p.chunk.Codec).Decode(padded(*buffer, size), packed)
	if err == nil && len(*buffer) != int(size) {
		err = errPageSize
	}
	return slices.Grow(*buffer, bitpack.PaddingInt32), err
}

// padded returns a buffer of some size, with room for the bytes beyond that bitpack reads.
func padded(buffer []byte, size int32) []byte {
	return slices.Grow(buffer[:0], int(size)+bitpack.PaddingInt32)[:size]
}

// cutSized cuts off the bytes that follow their own length.
func cutSized(data []byte) (sized, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}
