package estimate

import (
	"maps"
	"slices"
	"sync"
)

// where returns the elements that pass a test.
func where[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(element T) bool { return !wanted(element) })
}

func sortedKeys[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// begin starts some work beside the caller's, and returns the function that waits for its result.
func begin[T any](work func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(work)
	go func() { _, _ = wait() }()
	return wait
}
