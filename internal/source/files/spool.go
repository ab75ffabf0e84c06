package files

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
)

const (
	// Each partition holds all the records of its jobs, and is small enough to
	// be put together within a core's cache, whatever the order of the rows.
	partitions = 256
	blockBytes = 32 << 10
)

// spool holds records by partition: in memory up to a bound, and past it in a temporary file.
type spool struct {
	mutex      sync.Mutex
	blocks     [partitions][]block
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
	content = slices.Grow(content, maxSecondBytes) // see getSecond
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
	spool *spool
	open  [partitions][]byte
}

func (w *spoolWriter) write(partition uint8, record []byte) {
	open := &w.open[partition]
	if len(*open) > 0 && len(*open)+len(record)+maxSecondBytes > blockBytes {
		if *open = w.spool.add(int(partition), *open); *open == nil {
			*open = make([]byte, 0, blockBytes)
		}
	}
	*open = append(*open, record...)
}

func (w *spoolWriter) flush() {
	for partition, open := range w.open {
		if len(open) > 0 {
			w.spool.add(partition, open)
		}
	}
	clear(w.open[:])
}
