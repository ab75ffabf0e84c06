// Package spool holds records by partition: in memory up to a bound, and past it in a temporary file.
//
// Memory that is touched for the first time costs more than the parsing that
// fills it, so a block that one pile is done with serves the next.
package spool

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"
)

const (
	blockBytes = 32 << 10
	// Slack is the capacity after a block's last record, so that whole words can be read and written.
	Slack = 8
)

// Store is the memory and the temporary file that some piles share. The zero value is empty.
type Store struct {
	mutex   sync.Mutex
	spare   [][]byte
	file    *os.File
	written int64
	gaps    []int64 // the offsets of blocks that were released
}

// take returns an empty block for at least some bytes.
func (s *Store) take(size int) []byte {
	if size > blockBytes {
		return make([]byte, 0, size)
	}
	s.mutex.Lock()
	block, found := pop(&s.spare)
	s.mutex.Unlock()
	if found {
		return block
	}
	return make([]byte, 0, blockBytes)
}

func pop[T any](stack *[]T) (last T, found bool) {
	if n := len(*stack); n > 0 {
		last, (*stack)[n-1], *stack = (*stack)[n-1], last, (*stack)[:n-1]
		return last, true
	}
	return last, false
}

func (s *Store) release(b block) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if cap(b.content) == blockBytes {
		s.spare = append(s.spare, b.content[:0])
	} else if b.content == nil {
		s.gaps = append(s.gaps, b.offset)
	}
}

// spill moves a block to the file.
func (s *Store) spill(content []byte) (block, error) {
	offset, err := s.reserve(len(content))
	if err == nil {
		_, err = s.file.WriteAt(content, offset)
	}
	s.release(block{content: content})
	return block{offset: offset, size: len(content)}, fileError(err)
}

func (s *Store) reserve(size int) (offset int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = vanishingFile(); err != nil {
			return 0, err
		}
	}
	if size <= blockBytes {
		if offset, found := pop(&s.gaps); found {
			return offset, nil
		}
	}
	offset, s.written = s.written, s.written+int64((size+blockBytes-1)/blockBytes*blockBytes)
	return offset, nil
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

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a history this large needs a temporary file: %w. Make room there, or set TMPDIR to another folder", err)
}

// Shrink gives up the spare blocks, once no pile will grow.
func (s *Store) Shrink() { s.spare = nil }

// Close removes the file. What piles hold in memory can still be read.
func (s *Store) Close() {
	if s.file != nil {
		_ = s.file.Close() // its content is of no more use
	}
}
