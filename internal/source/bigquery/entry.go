package bigquery

import (
	"bytes"
	"encoding/gob"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// receipt says how a day's rows were read. It is cached with them, so that a plan
// says the same whether or not it ran the query itself.
type receipt struct {
	ReadAt  int64
	RanIn   string          // the id of the reservation that ran the query, if one did
	Refused bool            // the caller may not read the view
	Details history.Details // that the rows have
}

// dayRows is one day's rows, as BigQuery sent them but without the day's number.
type dayRows struct {
	Lines   []string
	Receipt receipt
}

// entry is what one file of the cache holds, by day.
type entry map[int64]dayRows

// loadEntry returns no days for an entry that is missing or that it cannot read.
func loadEntry(store *cache.Store, key cache.Key) entry {
	content, _ := store.Get(key)
	stored := entry{}
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&stored) != nil {
		return entry{}
	}
	return stored
}

func (e entry) save(store *cache.Store, key cache.Key) error {
	if store == nil {
		return nil
	}
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(e); err != nil {
		return err
	}
	return store.Put(key, content.Bytes())
}
