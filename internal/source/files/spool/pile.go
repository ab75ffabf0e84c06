package spool

import (
	"cmp"
	"slices"
	"sync"
)

// Pile is records by partition, in blocks of whole records. Once it is written, it is safe to read from many goroutines.
type Pile struct {
	store  *Store
	mutex  sync.Mutex
	blocks [][]block // by partition

	memoryLeft int
	spilled    bool
	err        error
}

// block is the content itself, or its place in the temporary file.
type block struct {
	content []byte
	offset  int64
	size    int
}

// NewPile returns a pile that may take some memory.
func (s *Store) NewPile(partitions, memoryBytes int) *Pile {
	return &Pile{store: s, blocks: make([][]block, partitions), memoryLeft: memoryBytes}
}

// Add takes over a block. A failure shows in Err.
func (p *Pile) Add(partition int, content []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	b := block{content: content}
	if p.memoryLeft -= len(content); p.memoryLeft < 0 {
		p.mutex.Unlock()
		spilled, err := p.store.spill(content)
		p.mutex.Lock()
		b, p.spilled, p.err = spilled, true, cmp.Or(p.err, err)
	}
	p.blocks[partition] = append(p.blocks[partition], b)
}

// Err returns the first failure to keep a block.
func (p *Pile) Err() error { return p.err }

// InMemory reports whether no block went to the file.
func (p *Pile) InMemory() bool { return !p.spilled }

// Size returns a partition's bytes.
func (p *Pile) Size(partition int) (size int) {
	for _, b := range p.blocks[partition] {
		size += len(b.content) + b.size
	}
	return size
}

// Read returns a partition's blocks. Those from the file are put in the buffer.
func (p *Pile) Read(partition int, buffer *[]byte) ([][]byte, error) {
	return p.read(p.blocks[partition], buffer)
}

// Each uses a partition's blocks in turn. One from the file lasts only as long as the call.
func (p *Pile) Each(partition int, use func(block []byte, lasts bool)) error {
	var buffer []byte
	for one := range slices.Chunk(p.blocks[partition], 1) {
		contents, err := p.read(one, &buffer)
		if err != nil {
			return err
		}
		use(contents[0], one[0].content != nil)
	}
	return nil
}

func (p *Pile) read(blocks []block, buffer *[]byte) ([][]byte, error) {
	size := Slack
	for _, b := range blocks {
		size += b.size
	}
	*buffer = slices.Grow((*buffer)[:0], size)
	free, contents := (*buffer)[:size], make([][]byte, len(blocks))
	for i, b := range blocks {
		if contents[i] = b.content; b.content == nil {
			contents[i], free = free[:b.size], free[b.size:]
			if _, err := p.store.file.ReadAt(contents[i], b.offset); err != nil {
				return nil, fileError(err)
			}
		}
	}
	return contents, nil
}

// Release empties a partition, for other piles to use its room.
func (p *Pile) Release(partition int) {
	for _, b := range p.blocks[partition] {
		p.store.release(b)
	}
	p.blocks[partition] = nil
}

// Writer gathers one goroutine's records into blocks.
type Writer struct {
	pile *Pile
	open [][]byte // by partition
}

// Writer returns a new one.
func (p *Pile) Writer() Writer { return Writer{p, make([][]byte, len(p.blocks))} }

// Room returns a partition's open block, with room to append a record of that size.
func (w *Writer) Room(partition, size int) *[]byte {
	open := &w.open[partition]
	if cap(*open)-len(*open) < size+Slack {
		w.turn(partition, size+Slack)
	}
	return open
}

func (w *Writer) turn(partition, size int) {
	if len(w.open[partition]) > 0 {
		w.pile.Add(partition, w.open[partition])
	}
	w.open[partition] = w.pile.store.take(size)
}

// Flush hands the open blocks to the pile.
func (w *Writer) Flush() {
	for partition, open := range w.open {
		if w.open[partition] = nil; len(open) > 0 {
			w.pile.Add(partition, open)
		}
	}
}
