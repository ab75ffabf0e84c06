package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
)

var errExpansion = fmt.Errorf("the files unpack to more than the limit of %d times their size, plus %d MiB. "+
	"If this is a real export, write it without compression", maxExpansion, freeBytes>>20)

// expansion counts, for all files, the unpacked bytes beyond maxExpansion.
type expansion struct{ excess atomic.Int64 }

func (e *expansion) allows(excess int64) bool { return e.excess.Add(excess) <= freeBytes }

// unzipper unpacks gzip within the limit on expansion.
type unzipper struct {
	gzip  *gzip.Reader
	limit *expansion
	free  int64 // what is left of the file's own allowance
}

func unzip(packed io.Reader, size int64, limit *expansion) (*bufio.Reader, error) {
	reader, err := gzip.NewReader(bufio.NewReaderSize(packed, 64<<10))
	return bufio.NewReader(&unzipper{reader, limit, size * maxExpansion}), damagedGzip(err)
}

func (u *unzipper) Read(to []byte) (int, error) {
	n, err := u.gzip.Read(to)
	excess := max(0, int64(n)-u.free)
	if u.free -= int64(n) - excess; !u.limit.allows(excess) {
		return 0, errExpansion
	}
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, damagedGzip(err)
}

func damagedGzip(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its gzip data is cut off or damaged (%w). Download it again", err)
}
