// Package hugepage makes the few slices that hold a whole history.
//
// Linux can hand out fresh memory 2 MiB at a time, but on many systems only if it is asked. Without
// that, a million jobs from Parquet took twice the page faults and 0.15 s more, and so about DuckDB's time.
package hugepage

import "reflect"

// size is that of a huge page on the common processors.
const size = 2 << 20

// Make is make for a slice that may be large, and all of which will be written.
func Make[T any](length int) []T {
	slice := make([]T, length)
	start := reflect.ValueOf(slice).Pointer()
	// The pages at both ends are advised whole, or they would come in small pieces.
	from, to := start/size*size, (start+uintptr(length)*reflect.TypeFor[T]().Size()+size-1)/size*size
	if from+size < to {
		advise(from, to-from)
	}
	return slice
}
