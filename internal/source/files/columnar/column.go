// Package columnar reads a Parquet column as runs of equal values.
//
// A timeline repeats a dozen columns for every second of a job. Parquet stores
// those as runs, and a library's reader would spell out every row. So the library
// parses the metadata, decompresses and decodes values, and the runs are kept here.
//
// Like the library, it meets some damage with a panic.
package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Column reads one column of a row group, a page at a time. It can be opened again, and keeps its buffers.
type Column struct {
	Runs           // the page's rows, as indexes of Values
	Values *Values // the dictionary, or the page's own
	Fresh  bool    // Values are not those of the page before

	leaf             parquet.LeafColumn
	pages            pages
	valuesLeft       int64
	dictionary, own  Values
	hasDictionary    bool
	unpacked         []byte
	repeats, defined Runs
	presence         Runs // of the rows that are not NULL
}

// Open starts at a leaf column's first page in a row group.
func (c *Column) Open(table *parquet.File, group, leaf int) {
	c.leaf, _ = table.Schema().Lookup(table.Schema().Columns()[leaf]...)
	c.pages.open(table, &table.Metadata().RowGroups[group].Columns[leaf].MetaData)
	c.List, c.Values, c.hasDictionary, c.valuesLeft = c.List[:0], nil, false, table.RowGroups()[group].NumRows()
}

// NextPage moves on to the next page of rows.
func (c *Column) NextPage() error {
	if c.leaf.MaxRepetitionLevel > 0 {
		return c.readLists()
	}
	return c.readPage()
}

func (c *Column) readPage() error {
	for {
		header, body, err := c.pages.next()
		switch {
		case err != nil:
			return err
		case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid && c.Values == nil:
			if c.dictionary.page, err = c.pages.unpack(c.dictionary.page, body, header.UncompressedPageSize); err == nil {
				err = c.dictionary.decode(c.leaf.Node.Type(), format.Plain, c.dictionary.page, int(header.DictionaryPageHeader.V.NumValues))
			}
			if c.hasDictionary = true; err != nil {
				return err
			}
		case header.Type == format.DataPage && header.DataPageHeader.Valid:
			return c.readVersion1(header, body)
		case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
			return c.readVersion2(header, body)
		default:
			return fmt.Errorf("a page of type %s is out of place", header.Type)
		}
	}
}

// dataPage is what both versions of a page hold.
type dataPage struct {
	count                    int
	encoding                 format.Encoding
	repeats, defined, values []byte
}

func (c *Column) readVersion1(header *format.PageHeader, body []byte) (err error) {
	if c.unpacked, err = c.pages.unpack(c.unpacked, body, header.UncompressedPageSize); err != nil {
		return err
	}
	own := &header.DataPageHeader.V
	page := dataPage{count: int(own.NumValues), encoding: own.Encoding, values: c.unpacked}
	if c.leaf.MaxRepetitionLevel > 0 {
		page.repeats, page.values = cutSized(page.values)
	}
	if c.leaf.MaxDefinitionLevel > 0 {
		if own.DefinitionLevelEncoding != format.RLE {
			return fmt.Errorf("its NULLs have the obsolete encoding %s", own.DefinitionLevelEncoding)
		}
		page.defined, page.values = cutSized(page.values)
	}
	return c.read(page)
}

// cutSized cuts off the bytes that follow their own length.
func cutSized(data []byte) (sized, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

func (c *Column) readVersion2(header *format.PageHeader, body []byte) (err error) {
	own := &header.DataPageHeaderV2.V
	levels := own.RepetitionLevelsByteLength + own.DefinitionLevelsByteLength
	page := dataPage{int(own.NumValues), own.Encoding, body[:own.RepetitionLevelsByteLength], body[own.RepetitionLevelsByteLength:levels], body[levels:]}
	if (!own.IsCompressed.Valid || own.IsCompressed.V) && len(page.values) > 0 {
		if c.unpacked, err = c.pages.unpack(c.unpacked, page.values, header.UncompressedPageSize-levels); err != nil {
			return err
		}
		page.values = c.unpacked
	}
	return c.read(page)
}

func (c *Column) read(page dataPage) error {
	if c.valuesLeft -= int64(page.count); page.count < 0 || c.valuesLeft < 0 {
		return errors.New("a column has more values than it should")
	}
	if err := c.defined.decodeHybrid(page.defined, bits.Len(uint(c.leaf.MaxDefinitionLevel)), page.count); err != nil {
		return err
	}
	present := c.presence.mark(&c.defined, int32(c.leaf.MaxDefinitionLevel))
	before := c.Values
	if err := c.readValues(page, present); err != nil {
		return err
	}
	if present < page.count {
		// The levels have served, so their list's memory takes turns with the page's.
		c.defined.List, c.List = c.List, c.presence.spread(c.defined.List[:0], c.List)
	}
	c.Fresh = c.Values != before || c.Values != &c.dictionary
	return c.repeats.decodeHybrid(page.repeats, bits.Len(uint(c.leaf.MaxRepetitionLevel)), page.count)
}

// readValues makes the runs of the values that are not NULL.
func (c *Column) readValues(page dataPage, count int) error {
	isBoolean := c.leaf.Node.Type().Kind() == parquet.Boolean
	switch {
	case count == 0:
		c.Values = &none
		return c.decodeHybrid(nil, 0, 0)
	case page.encoding == format.PlainDictionary || page.encoding == format.RLEDictionary: //nolint:staticcheck // DuckDB and others still write it
		if !c.hasDictionary || len(page.values) == 0 {
			return io.ErrUnexpectedEOF
		}
		c.Values = &c.dictionary
		return c.decodeHybrid(page.values[1:], int(page.values[0]), count)
	case isBoolean && page.encoding == format.RLE:
		c.Values = &booleans
		runs, _ := cutSized(page.values)
		return c.decodeHybrid(runs, 1, count)
	case isBoolean && page.encoding == format.Plain:
		c.Values = &booleans
		c.reset()
		return c.addPacked(page.values, 1, count)
	default:
		c.Values = &c.own
		c.inOrder(count)
		return c.own.decode(c.leaf.Node.Type(), page.encoding, page.values, count)
	}
}
