package files

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/hugepage"
)

// arena holds records or seconds in pages, by number, which leaves no pointers for the garbage collector to follow.
// An allocation for each job took 0.4 s more for a million jobs, which was slower than DuckDB.
type arena[T any] struct {
	mutex sync.Mutex // guards the adding of pages, and what follows
	spare []T        // what is left of the last block
	taken int
	pages atomic.Pointer[[][]T]
}

const pageSize = 1 << 14

// address is a place in an arena. The zero address is none.
type address struct{ page, offset uint32 }

// arenaCursor is what one worker has left of its page.
type arenaCursor struct {
	next address
	left uint32
}

// take returns the address of some new elements.
func (a *arena[T]) take(cursor *arenaCursor, size uint32) address {
	if size > pageSize/4 {
		return a.addPage(int(size))
	}
	if size > cursor.left {
		*cursor = arenaCursor{a.addPage(pageSize), pageSize}
	}
	taken := cursor.next
	cursor.next.offset, cursor.left = taken.offset+size, cursor.left-size
	return taken
}

// addPage cuts pages from blocks that grow with the arena.
func (a *arena[T]) addPage(size int) address {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if size > len(a.spare) {
		const largestBlockBytes = 8 << 20 // The runtime may clear all of a block, even what nobody will take.
		largest := largestBlockBytes / int(reflect.TypeFor[T]().Size())
		a.spare = hugepage.Make[T](max(size, min(a.taken/2, largest)/pageSize*pageSize))
	}
	page := a.spare[:size]
	a.spare, a.taken = a.spare[size:], a.taken+size
	pages := [][]T{nil}
	if old := a.pages.Load(); old != nil {
		pages = *old
	}
	pages = append(pages, page)
	a.pages.Store(&pages)
	return address{page: uint32(len(pages) - 1)}
}

func (a *arena[T]) slice(at address, size uint32) []T {
	return (*a.pages.Load())[at.page][at.offset:][:size:size]
}

func (a *arena[T]) at(at address) *T { return &a.slice(at, 1)[0] }
