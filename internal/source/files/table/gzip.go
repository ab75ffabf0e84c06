package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

var errExpansion = fmt.Errorf("the files unpack to more than the limit of %d times their size, plus %d MiB. "+
	"If this is a real export, write it without compression", maxExpansion, freeBytes>>20)

// unzipper unpacks gzip within the limit on expansion.
type unzipper struct {
	*fileReader
	gzip     *gzip.Reader
	unpacked int64 // less what drew on freeBytes
}

func (r *fileReader) unzip(content io.Reader) (*bufio.Reader, error) {
	reader, err := gzip.NewReader(bufio.NewReaderSize(content, 64<<10))
	if err != nil {
		return nil, damagedGzip(err)
	}
	return bufio.NewReader(&unzipper{fileReader: r, gzip: reader}), nil
}

func (u *unzipper) Read(to []byte) (int, error) {
	n, err := u.gzip.Read(to)
	// Only the bytes that were read so far count, or a large file of padding would be unpacked for minutes.
	excess := max(0, u.unpacked+int64(n)-u.readBytes*maxExpansion)
	u.unpacked += int64(n) - excess
	switch {
	case u.excessBytes.Add(excess) > freeBytes:
		return 0, errExpansion
	case err != nil && !errors.Is(err, io.EOF):
		return n, damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("its gzip data is cut off or damaged (%w). Download it again", err)
}
