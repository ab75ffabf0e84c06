package sample

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// owner says how one of the streams marks its jobs.
type owner struct {
	team    string
	account string // empty for people, whose queries never repeat
}

// owners are in the order of the streams.
var owners = []owner{
	{"bi", "dashboards"}, {"finance", ""}, {"platform", "loader"}, {"marketing", "campaigns"}, {"", ""},
	{"platform", "dbt"}, {"marketing", "scheduler"},
}

// tag gives every job a query hash, labels and a user.
func tag(truth *synthetic.Truth) {
	tags := history.Tags{
		Queries: []string{""}, Labels: []history.Labels{""}, Users: []string{""},
		Known: history.Details{Queries: true, Labels: true, Users: true},
	}
	streamOf, labelsOf := []int{-1}, make([]uint32, len(owners)) // The submitters count from one.
	for i, o := range owners {
		for k := range max(1, streams[i].Submitters) {
			user := fmt.Sprintf("%s-%d@example.com", strings.TrimPrefix(streams[i].Project, "sample-"), k+1)
			if o.account != "" {
				user = o.account + "@example.com"
			}
			streamOf, tags.Users = append(streamOf, i), append(tags.Users, user)
		}
		if o.team != "" {
			labelsOf[i] = uint32(len(tags.Labels))
			tags.Labels = append(tags.Labels, history.LabelsOf(map[string]string{"team": o.team}))
		}
	}
	firstOfRun := map[int]int{} // A run's steps have consecutive ids.
	for _, origin := range truth.Origins {
		if first, found := firstOfRun[origin.Run]; !found || origin.ID < first {
			firstOfRun[origin.Run] = origin.ID
		}
	}
	type query struct{ stream, number int }
	queries := map[query]uint32{}
	for i := range truth.Set.Jobs {
		job, origin := truth.Set.Jobs[i], truth.Origins[i]
		q := query{streamOf[job.Submitter], origin.ID}
		switch stream := &streams[q.stream]; {
		case stream.Pipeline.Steps > 0:
			q.number = origin.ID - firstOfRun[origin.Run]
		case stream.Spread == 0:
			q.number = 0
		case owners[q.stream].account != "": // Jobs of about one size are taken for one query.
			q.number = history.WorkClass(job.SlotMs())
		}
		if queries[q] == 0 {
			queries[q], tags.Queries = uint32(len(tags.Queries)), append(tags.Queries, shortHash(fmt.Sprint(q)))
		}
		job.Query, job.Labels, job.User = queries[q], labelsOf[q.stream], job.Submitter
	}
	truth.Set.Tags = tags
}

// shortHash stands for one of BigQuery's hashes, which are too long for an example.
func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:6])
}

// examples makes up a job id for each listed query.
func examples(groups *history.Groups) map[string]string {
	ids := map[string]string{}
	for key := range groups.Sums {
		if key.Value != "" && ids[key.Value] == "" { // Each query runs in one project.
			ids[key.Value] = key.Project + ":job_" + shortHash(key.Value)
		}
	}
	return ids
}
