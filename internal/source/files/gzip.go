package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
)

var errExpansion = fmt.Errorf("it unpacks to over %d MiB and over %d times its size, which is the limit. "+
	"If it is a real export, write it without compression or in smaller shards", freeBytes>>20, maxExpansion)

// unzipper unpacks gzip within the limit on expansion.
type unzipper struct {
	gzip     *gzip.Reader
	packed   *io.LimitedReader // only counts
	unpacked int64
}

func unzip(packed io.Reader) (*bufio.Reader, error) {
	u := &unzipper{packed: &io.LimitedReader{R: packed, N: math.MaxInt64}}
	var err error
	u.gzip, err = gzip.NewReader(bufio.NewReaderSize(u.packed, 64<<10))
	return bufio.NewReader(u), damagedGzip(err)
}

func (u *unzipper) Read(to []byte) (int, error) {
	n, err := u.gzip.Read(to)
	if u.unpacked += int64(n); u.unpacked > max(freeBytes, (math.MaxInt64-u.packed.N)*maxExpansion) {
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
