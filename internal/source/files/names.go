package files

import (
	"fmt"
	"regexp"
	"sync"
)

var errManyNames = fmt.Errorf("is past the limit of %d different names. Check that the columns line up with the header", maxNames)

// constantName lets through constants that BigQuery may add, but not text from another column.
var constantName = regexp.MustCompile(`^[A-Za-z][\w ]*$`)

// names numbers the names that jobs repeat.
type names struct {
	mutex   sync.Mutex
	indexes map[string]int64
	list    []string
}

// at is for after the reading. It is empty for null.
func (n *names) at(index int64) string {
	if index == null {
		return ""
	}
	return n.list[index]
}

// nameCache is one worker's view of names, which needs no lock.
type nameCache struct {
	names   *names
	indexes map[string]numberedName
	last    [unread]numberedName
}

type numberedName struct {
	name  string
	index int64
}

func (n *names) newCache() nameCache {
	n.indexes = map[string]int64{}
	return nameCache{names: n, indexes: map[string]numberedName{}}
}

// index returns the number of a column's text, or null.
func (c *nameCache) index(r *row, column column) int64 {
	last := &c.last[column]
	if last.name == string(r.cells[column].text) && last.name != "" {
		return last.index
	}
	name := r.text(column)
	if len(name) == 0 {
		return null
	}
	known, cached := c.indexes[string(name)]
	if !cached {
		if known = c.add(string(name)); (column == jobType || column == statementType) && !constantName.Match(name) {
			r.check(column, errUnknownWord)
		}
	}
	if known.index >= maxNames {
		r.check(column, errManyNames)
	}
	*last = known
	return known.index
}

func (c *nameCache) add(name string) numberedName {
	n := c.names
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if _, known := n.indexes[name]; !known {
		n.indexes[name] = int64(len(n.list))
		n.list = append(n.list, name)
	}
	c.indexes[name] = numberedName{name, n.indexes[name]}
	return c.indexes[name]
}
