package files

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

// spillFile is a temporary file for the parts of jobs that do not fit in memory. They hold no text.
type spillFile struct {
	mutex  sync.Mutex
	handle *os.File // nil until it is needed
}

// section is some blocks of one hour in the spillFile.
type section struct {
	offset, length int64
	blocks         int
}

// spillFault does not wrap the error, which would pass for one of the export that is being read.
func spillFault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the history is too large for memory, and its temporary file failed (%s). "+
		"Set TMPDIR to a folder with room, or export a shorter period", err.Error())
}

// create removes the file at once, so that its room is freed however the process ends.
// Windows allows that for a file that a Root opened.
func (f *spillFile) create() error {
	folder, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return err
	}
	defer folder.Close()
	name := "slotestimate-" + rand.Text()
	f.handle, err = folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return folder.Remove(name)
}

// spillOver moves every part to disk, if they take more than some bytes of memory.
func (s *jobStore) spillOver(ctx context.Context, bytes int64) error {
	if s.heldBytes.Load() <= bytes {
		return nil
	}
	s.spill.mutex.Lock()
	defer s.spill.mutex.Unlock()
	if s.heldBytes.Load() <= bytes { // Another worker has just done it.
		return nil
	}
	if s.spill.handle == nil {
		if err := s.spill.create(); err != nil {
			return spillFault(err)
		}
	}
	for _, h := range s.sortedHours() {
		if err := cmp.Or(ctx.Err(), spillFault(s.spill.write(h))); err != nil {
			return err
		}
	}
	s.heldBytes.Store(0)
	return nil
}

func (f *spillFile) write(h *hour) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	offset, err := f.handle.Seek(0, io.SeekCurrent)
	if err != nil || h.blocks == nil {
		return err
	}
	buffer := bufio.NewWriterSize(f.handle, 64<<10)
	encoder := gob.NewEncoder(buffer)
	for _, b := range h.blocks {
		if err := encoder.Encode(b); err != nil {
			return err
		}
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	end, err := f.handle.Seek(0, io.SeekCurrent)
	h.spilled, h.blocks, h.open = append(h.spilled, section{offset, end - offset, len(h.blocks)}), nil, nil
	return err
}

// blocksOf returns all of an hour's parts, once the files are read.
func (s *jobStore) blocksOf(h *hour) ([]block, error) {
	blocks := slices.Clone(h.blocks)
	for _, at := range h.spilled {
		decoder := gob.NewDecoder(io.NewSectionReader(s.spill.handle, at.offset, at.length))
		for range at.blocks {
			var b block
			if err := decoder.Decode(&b); err != nil {
				return nil, spillFault(err)
			}
			blocks = append(blocks, b)
		}
	}
	return blocks, nil
}
