package files

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-faster/jx"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// texts numbers each distinct text from one. It is safe for concurrent use.
type texts[Text ~string] struct {
	mutex   sync.Mutex
	list    []Text
	numbers map[Text]uint32
}

func (t *texts[Text]) number(text Text) uint32 {
	if text == "" {
		return 0
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.numbers == nil {
		t.list, t.numbers = []Text{""}, map[Text]uint32{}
	}
	if t.numbers[text] == 0 {
		t.numbers[text], t.list = uint32(len(t.list)), append(t.list, text)
	}
	return t.numbers[text]
}

// greater settles which of two texts a job has, whatever the order of its rows.
func (t *texts[Text]) greater(a, b uint32) uint32 {
	if a == b || a == 0 || b == 0 {
		return max(a, b)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.list[a] > t.list[b] {
		return a
	}
	return b
}

// tagStore holds the texts that jobs refer to.
type tagStore struct {
	queries, users texts[string]
	labels         texts[history.Labels]
	examples       []string // by query, under its mutex
	labelCells     sync.Map
}

func (t *tagStore) known(files []*file) history.Tags {
	has := func(columns ...table.Column) bool {
		return slices.ContainsFunc(files, func(f *file) bool { return f.view.ofJobs() && f.has(columns...) })
	}
	unreadable := slices.ContainsFunc(files, func(f *file) bool { return f.shows(unreadableLabels) })
	return history.Tags{Queries: t.queries.list, Labels: t.labels.list, Users: t.users.list, Known: history.Details{
		Queries: has(queryColumns...), Labels: has(labelColumns...) && !unreadable, Users: has(userEmail),
	}}
}

func (t *tagStore) readQuery(r *table.Row, id []byte) uint32 {
	hash := r.Text(queryHash)
	if record := r.Raw(queryInfo); record != nil {
		if match := queryHashField.FindSubmatch(record); match != nil {
			hash = match[1]
		}
	}
	if hash == nil {
		return 0
	}
	number := t.queries.number(string(hash))
	example := strings.TrimPrefix(string(r.Text(projectID))+":"+string(id), ":")
	t.queries.mutex.Lock()
	defer t.queries.mutex.Unlock()
	for len(t.examples) <= int(number) {
		t.examples = append(t.examples, "")
	}
	if t.examples[number] == "" || example < t.examples[number] {
		t.examples[number] = example
	}
	return number
}

func (t *tagStore) readLabels(f *file, r *table.Row) uint32 {
	cells := r.Hash(labelColumns)
	if cells == 0 {
		return 0
	}
	if known, ok := t.labelCells.Load(cells); ok {
		number, _ := known.(uint32)
		return number
	}
	values, err := readLabels(r)
	f.note(unreadableLabels.when(err != nil))
	number := t.labels.number(history.LabelsOf(values))
	t.labelCells.Store(cells, number)
	return number
}

// readLabels reads a list of records with a key and a value, or the map of a Job resource.
func readLabels(r *table.Row) (map[string]string, error) {
	found := map[string]string{}
	if text := r.Raw(labels); text != nil {
		return found, addLabels(jx.DecodeBytes(asJSON(text)), found, false)
	}
	keys, values := r.Elements(labelKeys), r.Elements(labelValues)
	for i := range min(len(keys), len(values)) {
		found[string(keys[i])] = string(values[i])
	}
	delete(found, "")
	return found, nil
}

func addLabels(d *jx.Decoder, to map[string]string, inList bool) error {
	if d.Next() == jx.Array {
		return d.Arr(func(d *jx.Decoder) error { return addLabels(d, to, true) })
	}
	fields := to
	if inList {
		fields = map[string]string{}
	}
	err := d.Obj(func(d *jx.Decoder, key string) (err error) {
		switch d.Next() {
		case jx.Array: // The console wraps the list in an object of its own.
			return addLabels(d, to, false)
		case jx.Null:
			return d.Null()
		}
		fields[key], err = d.Str()
		return err
	})
	if inList {
		to[fields["key"]] = fields["value"]
	}
	return err
}

var folderNumber = regexp.MustCompile(`[1-9]\d*`)

// readFolders returns a list of numbers in any spelling, or nothing for NULL.
func readFolders(r *table.Row) string { return string(r.Text(folderNumbers)) }
