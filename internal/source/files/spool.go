package files

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	// Each partition holds all the records of its jobs, and is small enough to
	// be put together within a core's cache, whatever the order of the rows.
	partitions  = 256
	blockBytes  = 32 << 10
	pageSeconds = 8 * maxRunSeconds
)

// spool holds records by partition: in memory up to a bound, and past it in a temporary file.
type spool struct {
	mutex      sync.Mutex
	blocks     [partitions][]block
	pages      [][]history.Second // whole timelines, which need no packing
	memoryLeft int
	overflow   *os.File
	written    int64
	err        error
}

// block is whole records: the content itself, or its place in the temporary file.
type block struct {
	content []byte
	offset  int64
	size    int
}

// add stores a block, and returns its memory if it has no more use for it.
func (s *spool) add(partition int, content []byte) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.memoryLeft >= cap(content) {
		s.memoryLeft -= cap(content)
		s.blocks[partition] = append(s.blocks[partition], block{content: content})
		return nil
	}
	if s.err == nil {
		s.blocks[partition] = append(s.blocks[partition], block{offset: s.written, size: len(content)})
		s.written += int64(len(content))
		s.err = overflowError(s.write(content))
	}
	return content[:0]
}

func (s *spool) newPage() (page []history.Second, address int64) {
	const pageBytes = 8 * pageSeconds
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.memoryLeft < pageBytes {
		return nil, 0
	}
	s.memoryLeft -= pageBytes
	s.pages = append(s.pages, make([]history.Second, pageSeconds))
	return s.pages[len(s.pages)-1], int64(len(s.pages)-1) * pageSeconds
}

func (s *spool) held(address, count int64) []history.Second {
	return s.pages[address/pageSeconds][address%pageSeconds:][:count:count]
}

func (s *spool) write(content []byte) (err error) {
	if s.overflow == nil {
		if s.overflow, err = vanishingFile(); err != nil {
			return err
		}
	}
	_, err = s.overflow.Write(content)
	return err
}

// vanishingFile returns a file that is gone once it is closed, however the process ends.
func vanishingFile() (*os.File, error) {
	file, err := os.CreateTemp("", "slotestimate-")
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		return file, os.Remove(file.Name())
	}
	const deleteOnClose = 0x04000000
	closeErr := file.Close()
	file, err = os.OpenFile(file.Name(), os.O_RDWR|deleteOnClose, 0)
	return file, cmp.Or(closeErr, err)
}

func overflowError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a history this large needs a temporary file: %w. Make room there, or set TMPDIR to another folder", err)
}

// read returns a partition's blocks. Those from the file are put in the buffer.
func (s *spool) read(partition int, buffer *[]byte) ([][]byte, error) {
	size := maxSecondBytes
	for _, b := range s.blocks[partition] {
		size += b.size
	}
	if len(*buffer) < size {
		*buffer = make([]byte, size+size/4)
	}
	free, contents := *buffer, make([][]byte, len(s.blocks[partition]))
	for i, b := range s.blocks[partition] {
		if contents[i] = b.content; b.size > 0 {
			contents[i], free = free[:b.size], free[b.size:]
			if _, err := s.overflow.ReadAt(contents[i], b.offset); err != nil {
				return nil, overflowError(err)
			}
		}
	}
	return contents, nil
}

func (s *spool) close() {
	if s.overflow != nil {
		_ = s.overflow.Close() // its content is of no more use
	}
}

// spoolWriter gathers one worker's records into blocks.
type spoolWriter struct {
	spool  *spool
	open   [partitions][]byte
	page   []history.Second // what is left of the page last taken
	pageAt int64
}

// room returns a partition's open block, with room to append a record of that size.
func (w *spoolWriter) room(partition uint8, size int) *[]byte {
	open := &w.open[partition]
	if size += maxSecondBytes; cap(*open)-len(*open) < size { // see getSecond
		grown := max(size, min(2*cap(*open), blockBytes))
		if len(*open) > 0 {
			*open = w.spool.add(int(partition), *open)
		}
		if cap(*open) < grown {
			*open = make([]byte, 0, grown)
		}
	}
	return open
}

// hold keeps seconds as a timeline can use them, and returns their address. It fails once memory is used up.
func (w *spoolWriter) hold(seconds []history.Second) (address int64, held bool) {
	if len(w.page) < len(seconds) {
		if w.page, w.pageAt = w.spool.newPage(); w.page == nil {
			return 0, false
		}
	}
	address = w.pageAt
	w.page, w.pageAt = w.page[copy(w.page, seconds):], w.pageAt+int64(len(seconds))
	return address, true
}

func (w *spoolWriter) flush() {
	for partition, open := range w.open {
		if len(open) > 0 {
			w.spool.add(partition, open)
		}
	}
}
