package history

import (
	"maps"
	"slices"
	"strings"
)

// Details are the columns that a source reads only when a plan asks for them.
type Details struct{ Queries, Labels, Users bool }

// Tags are the texts that Job.Query, Job.Labels and Job.User refer to. Index zero is no value,
// and a list may be empty if no job has one. No result may depend on their order.
type Tags struct {
	Queries []string // hashes
	Labels  []Labels
	Users   []string // addresses in lower case, which reach no result but groups by user
	Known   Details  // the history has these columns
}

func tagAt[Text ~string](texts []Text, index uint32) (none Text) {
	if index == 0 {
		return none
	}
	return texts[index]
}

// QueryOf returns a job's query hash, or nothing.
func (t *Tags) QueryOf(job *Job) string { return tagAt(t.Queries, job.Query) }

// LabelsOf returns a job's labels.
func (t *Tags) LabelsOf(job *Job) Labels { return tagAt(t.Labels, job.Labels) }

// UserOf returns the address of the account that ran a job, or nothing.
func (t *Tags) UserOf(job *Job) string { return tagAt(t.Users, job.User) }

// Labels are a job's labels as one text, so that equal ones compare equal and are kept once.
type Labels string

// labelSeparator ends each key and each value. BigQuery allows it in neither.
const labelSeparator = "\x00"

// LabelsOf returns the labels with some values, by key.
func LabelsOf(values map[string]string) Labels {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, part := range []string{key, values[key]} {
			text.WriteString(strings.ReplaceAll(part, labelSeparator, ""))
			text.WriteString(labelSeparator)
		}
	}
	return Labels(text.String())
}

// All yields the labels, by key.
func (l Labels) All(yield func(key, value string) bool) {
	for rest := string(l); rest != ""; {
		var key, value string
		key, rest, _ = strings.Cut(rest, labelSeparator)
		value, rest, _ = strings.Cut(rest, labelSeparator)
		if !yield(key, value) {
			return
		}
	}
}

// Get returns a key's value, and whether there is such a label.
func (l Labels) Get(wanted string) (_ string, found bool) {
	for key, value := range l.All {
		if key == wanted {
			return value, true
		}
	}
	return "", false
}
