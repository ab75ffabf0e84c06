package bigquery

import (
	"bytes"
	"encoding/gob"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
)

// linesByDay is a query's result, and also what a cache entry holds.
type linesByDay map[int64][]string

// storedDay spares gob a map, whose size it would take on trust.
type storedDay struct {
	Day   int64
	Lines []string
}

func loadEntry(store *cache.Store, key cache.Key) linesByDay {
	content, _ := store.Get(key)
	return decodeEntry(content)
}

// decodeEntry returns no days for content that it cannot read.
func decodeEntry(content []byte) linesByDay {
	entry := linesByDay{}
	var days []storedDay
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&days) == nil {
		for _, day := range days {
			entry[day.Day] = day.Lines
		}
	}
	return entry
}

func encodeEntry(entry linesByDay) []byte {
	var days []storedDay
	for day, lines := range entry {
		days = append(days, storedDay{day, lines})
	}
	var content bytes.Buffer
	_ = gob.NewEncoder(&content).Encode(days) // these types always encode, and a buffer takes all
	return content.Bytes()
}
