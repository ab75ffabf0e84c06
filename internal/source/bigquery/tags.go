package bigquery

import (
	"encoding/json"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

var allDetails = history.Details{Queries: true, Labels: true, Users: true}

func unionOf(a, b history.Details) history.Details {
	return history.Details{Queries: a.Queries || b.Queries, Labels: a.Labels || b.Labels, Users: a.Users || b.Users}
}

// wantedDetails are those that any caller has asked for. Callers add theirs before
// they wait for their turn, so that data sources that run side by side share one scan.
type wantedDetails struct {
	guard sync.Mutex
	union history.Details
}

func (w *wantedDetails) want(details history.Details) {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.union = unionOf(w.union, details)
}

func (w *wantedDetails) wanted() history.Details {
	w.guard.Lock()
	defer w.guard.Unlock()
	return w.union
}

// dictionary numbers texts from zero, in the order in which they are first seen.
type dictionary[Text ~string] struct {
	texts  []Text
	places map[Text]uint32
}

func (d *dictionary[Text]) place(text Text) uint32 {
	place, known := d.places[text]
	if !known {
		if d.places == nil {
			d.places = map[Text]uint32{}
		}
		place = uint32(len(d.texts))
		d.places[text], d.texts = place, append(d.texts, text)
	}
	return place
}

// decodeLabels reads the JSON text of a job's labels, which is empty if they were not asked for.
func decodeLabels(text string) (history.Labels, error) {
	if text == "" {
		return "", nil
	}
	var labels []struct{ Key, Value string }
	err := json.Unmarshal([]byte(text), &labels)
	values := map[string]string{}
	for _, label := range labels {
		values[label.Key] = label.Value
	}
	return history.LabelsOf(values), err
}

// tagNumbers gathers the tags of several days. It drops those that were
// not asked for, so that no answer depends on what else a day was read with.
type tagNumbers struct {
	asked          history.Details
	queries, users dictionary[string]
	labels         dictionary[history.Labels]
}

func newTagNumbers(asked history.Details) *tagNumbers {
	n := &tagNumbers{asked: asked}
	n.queries.place("")
	n.labels.place("")
	n.users.place("")
	return n
}

func (n *tagNumbers) renumber(job *history.Job, ofDay *history.Tags) {
	query, labels, user := job.Query, job.Labels, job.User
	job.Query, job.Labels, job.User = 0, 0, 0
	if n.asked.Queries {
		job.Query = n.queries.place(ofDay.Queries[query])
	}
	if n.asked.Labels {
		job.Labels = n.labels.place(ofDay.Labels[labels])
	}
	if n.asked.Users {
		job.User = n.users.place(ofDay.Users[user])
	}
}

func (n *tagNumbers) all() history.Tags {
	return history.Tags{Queries: n.queries.texts, Labels: n.labels.texts, Users: n.users.texts, Known: n.asked}
}
