package files

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/go-faster/jx"
	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// texts numbers each distinct text from one. It is safe for concurrent use.
type texts[Text ~string] struct {
	mutex    sync.Mutex
	list     []Text
	examples []string          // for each, the least that came with it
	numbers  map[uint64]uint32 // by hash
	bytes    int64
	full     bool // Past the limit, new texts get no number.
}

func (t *texts[Text]) number(text, example []byte, limitBytes int64) uint32 {
	const overhead = 100 // of the lists, the map and an example
	if len(text) == 0 {
		return 0
	}
	hash := xxh3.Hash(text)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.numbers == nil {
		t.list, t.examples, t.numbers = []Text{""}, []string{""}, map[uint64]uint32{}
	}
	number := t.numbers[hash]
	switch {
	case number == 0 && t.bytes+int64(len(text))+overhead > limitBytes:
		t.full = true
	case number == 0:
		number, t.bytes = uint32(len(t.list)), t.bytes+int64(len(text))+overhead
		t.numbers[hash], t.list, t.examples = number, append(t.list, Text(text)), append(t.examples, string(example))
	case string(example) < t.examples[number]:
		t.examples[number] = string(example)
	}
	return number
}

// greater settles which of two texts a job has, whatever the order of its rows. All must have been read.
func (t *texts[Text]) greater(a, b uint32) uint32 {
	switch {
	case a == b || a == 0 || b == 0 || t.list == nil:
		return max(a, b)
	case t.list[a] > t.list[b]:
		return a
	}
	return b
}

// tagStore holds the texts that jobs refer to.
type tagStore struct {
	queries, users texts[string]
	labels         texts[history.Labels]
}

// giveTo hands the texts over. Few plans need them, so a column that cannot be used fails only the groups by it.
func (t *tagStore) giveTo(to *content, files []*file, known history.Details) {
	tooMany := "history_files holds more different %s than fit in the limit of 256 MiB. Export a shorter period"
	to.Unusable = map[history.GroupKind]string{}
	if t.queries.full {
		to.Unusable[history.ByQuery] = fmt.Sprintf(tooMany, "query hashes")
		known.Queries, t.queries.list, t.queries.examples = false, nil, nil
	}
	if t.labels.full {
		to.Unusable[history.ByLabel] = fmt.Sprintf(tooMany, "labels")
	}
	if i := slices.IndexFunc(files, func(f *file) bool { return f.shows(unreadableLabels) }); i >= 0 {
		to.Unusable[history.ByLabel] = fmt.Sprintf("%q has labels that are not JSON. "+
			"Select TO_JSON_STRING(labels) AS labels, and export it again", files[i].path)
	}
	if to.Unusable[history.ByLabel] != "" {
		known.Labels, t.labels.list = false, nil
	}
	known.Users = known.Users && !t.users.full
	to.Set.Tags = history.Tags{Queries: t.queries.list, Labels: t.labels.list, Users: t.users.list, Known: known}
	to.Examples = t.queries.examples
	t.queries.numbers, t.labels.numbers, t.labels.examples = nil, nil, nil
}

func (f *file) details() history.Details {
	if !f.view.ofJobs() {
		return history.Details{}
	}
	return history.Details{Queries: f.has(queryColumns...), Labels: f.has(labelColumns...), Users: f.has(userEmail)}
}

func either(a, b history.Details) history.Details {
	return history.Details{Queries: a.Queries || b.Queries, Labels: a.Labels || b.Labels, Users: a.Users || b.Users}
}

// readQuery keeps the least of a query's jobs as its example.
func (w *jobReader) readQuery(r *table.Row, id []byte) uint32 {
	hash := r.Text(queryHash)
	if record := r.Raw(queryInfo); record != nil {
		if match := queryHashField.FindSubmatch(record); match != nil {
			hash = match[1]
		}
	}
	if hash == nil {
		return 0
	}
	if w.example = append(w.example[:0], r.Text(projectID)...); len(w.example) > 0 {
		w.example = append(w.example, ':')
	}
	w.example = append(w.example, id...)
	return w.store.tags.queries.number(hash, w.example, w.store.limits.tagBytes)
}

func (w *jobReader) readLabels(f *file, r *table.Row) uint32 {
	cells := r.Hash(labelColumns)
	if cells == 0 {
		return 0
	}
	number, known := w.labels[cells]
	if known {
		return number
	}
	values, err := parseLabels(r)
	if err != nil {
		f.note(unreadableLabels)
		return 0
	}
	if len(w.labels) > mostRemembered {
		clear(w.labels)
	}
	w.labels[cells] = w.store.tags.labels.number([]byte(history.LabelsOf(values)), nil, w.store.limits.tagBytes)
	return w.labels[cells]
}

// parseLabels reads a list of records with a key and a value, or the map of a Job resource.
func parseLabels(r *table.Row) (map[string]string, error) {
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
