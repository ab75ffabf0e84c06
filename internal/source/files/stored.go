package files

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"strconv"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

var errNotStored = errors.New("the history is not in the cache")

// shelf is where the cache has one content's outline and volumes. A
// volume is stored as it lies in memory, so only the build that wrote it may read it.
type shelf struct {
	store              *cache.Store
	build, fingerprint string
}

func (s shelf) key(volume int) cache.Key {
	return cache.NewKey("parsed files", s.build, s.fingerprint, strconv.Itoa(volume))
}

const outlineVolume = -1

// put gives up at the first failure, which costs only time. The outline goes last, so it marks a whole history.
func (s shelf) put(ctx context.Context, content *loaded) {
	err := inParallel(ctx, volumes, func(_, volume int) error {
		blocks, err := content.jobs.Read(volume, new([]byte))
		if err != nil {
			return err
		}
		return s.store.Put(s.key(volume), blocks...)
	})
	var encoded bytes.Buffer
	if err == nil && gob.NewEncoder(&encoded).Encode(content.outline) == nil {
		_ = s.store.Put(s.key(outlineVolume), encoded.Bytes())
	}
}

func (s shelf) get(ctx context.Context) (*loaded, error) {
	l := &loaded{jobs: new(spool.Store).NewPile(volumes, math.MaxInt)}
	encoded, found := s.store.Get(s.key(outlineVolume))
	if !found || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&l.outline) != nil {
		return nil, errNotStored
	}
	return l, inParallel(ctx, volumes, func(_, volume int) error {
		content, found := s.store.Get(s.key(volume))
		if !found {
			return errNotStored
		}
		l.jobs.Add(volume, content)
		return nil
	})
}
