package bigquery

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
)

// linesByDay is a query's result, and also what a cache entry holds.
type linesByDay map[int64][]string

// splitByDay sorts a result's rows into some days, which may have none.
func splitByDay(lines []string, days []int64) (linesByDay, error) {
	split := linesByDay{}
	for _, day := range days {
		split[day] = nil
	}
	for _, line := range lines {
		number, rest, _ := strings.Cut(line, ",")
		day, err := strconv.ParseInt(number, 10, 64)
		if _, asked := split[day]; err != nil || !asked {
			return nil, fmt.Errorf("a row is of day %.20q, which was not asked for", number)
		}
		split[day] = append(split[day], rest)
	}
	return split, nil
}

// encodeEntry writes a line that lists the days, and then the rows as BigQuery sent them.
func encodeEntry(entry linesByDay) []byte {
	const dayBytes = 8
	days, size := slices.Sorted(maps.Keys(entry)), 0
	for _, lines := range entry {
		for _, line := range lines {
			size += dayBytes + len(line)
		}
	}
	content := make([]byte, 0, size+dayBytes*len(days))
	for _, day := range days {
		content = fmt.Appendf(content, "%d ", day)
	}
	for _, day := range days {
		for _, line := range entry[day] {
			content = append(fmt.Appendf(content, "\n%d,", day), line...)
		}
	}
	return content
}

// decodeEntry returns no days for content that it cannot read.
func decodeEntry(content []byte) linesByDay {
	lines := strings.Split(string(content), "\n")
	var days []int64
	for number := range strings.FieldsSeq(lines[0]) {
		day, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return linesByDay{}
		}
		days = append(days, day)
	}
	entry, err := splitByDay(lines[1:], days)
	if err != nil {
		return linesByDay{}
	}
	return entry
}

func loadEntry(store *cache.Store, key cache.Key) linesByDay {
	content, _ := store.Get(key)
	return decodeEntry(content)
}
