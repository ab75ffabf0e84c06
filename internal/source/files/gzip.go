package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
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
	gzip   *gzip.Reader
	packed *io.LimitedReader // only to count what was read
	limit  *expansion
	earned int64 // the allowance of the packed bytes read so far, less what is used
}

func unzip(content io.Reader, limit *expansion) (*bufio.Reader, error) {
	packed := &io.LimitedReader{R: content, N: math.MaxInt64}
	reader, err := gzip.NewReader(bufio.NewReaderSize(packed, 64<<10))
	return bufio.NewReader(&unzipper{gzip: reader, packed: packed, limit: limit}), damagedGzip(err)
}

func (u *unzipper) Read(to []byte) (int, error) {
	n, err := u.gzip.Read(to)
	u.earned += (math.MaxInt64-u.packed.N)*maxExpansion - int64(n)
	excess := max(0, -u.earned)
	if u.earned, u.packed.N = u.earned+excess, math.MaxInt64; !u.limit.allows(excess) {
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
