package files

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
)

// fingerprint hashes the files in pieces, on every core. Paths count, because findings name them.
func fingerprint(ctx context.Context, files []*file, config Config) (string, error) {
	const pieceBytes = 16 << 20
	type piece struct {
		file   *file
		offset int64
	}
	var pieces []piece
	for _, f := range files {
		for offset := int64(0); offset <= f.info.Size(); offset += pieceBytes {
			pieces = append(pieces, piece{f, offset})
		}
	}
	digests, buffers := make([]string, len(pieces)), make([][256 << 10]byte, cores())
	err := inParallel(ctx, len(pieces), func(core, i int) error {
		f := pieces[i].file
		handle, err := os.Open(f.path)
		if err != nil {
			return f.blame(err)
		}
		defer handle.Close()
		hash := xxh3.New()
		_, err = io.CopyBuffer(hash, io.NewSectionReader(handle, pieces[i].offset, pieceBytes), buffers[core][:])
		digests[i] = fmt.Sprintf("%x %t %s", hash.Sum128().Bytes(), f.incidental, f.path)
		return f.blame(err)
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", cache.NewKey(slices.Concat(digests, []string{config.Project, config.Location})...)), nil
}
