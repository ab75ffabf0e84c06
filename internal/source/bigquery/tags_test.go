package bigquery

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

func withDetails(details history.Details) history.Request {
	request := everything
	request.Details = details
	return request
}

func TestDetailsAreReadOnlyWhenAskedAndThenServeEveryPlan(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(60, 60), fake.Options{Prepared: true})
	for _, step := range []struct {
		asked history.Details
		reads string // the columns of the scan that it takes, if any
	}{
		{history.Details{}, "job_id"},
		{history.Details{Users: true}, "job_id address"},
		{history.Details{Queries: true}, "job_id hash"},
		{history.Details{Labels: true}, "job_id hash labels"},
		{history.Details{Queries: true}, ""},
		{history.Details{Users: true}, "job_id hash labels address"},
		{history.Details{}, ""},
		{allDetails, ""},
	} {
		before := len(p.service.Queries())
		p.plan(withDetails(step.asked))
		var read []string
		for _, query := range queriesNamed("jobs", p.service.Queries()[before:]) {
			for _, column := range [][2]string{
				{"job_id", "job_id"}, {"hash", "query_info"}, {"labels", "(labels)"}, {"address", "LOWER(submitter)"},
			} {
				if strings.Contains(query.Job.Configuration.Query.Query, column[1]) {
					read = append(read, column[0])
				}
			}
		}
		if got := strings.Join(read, " "); got != step.reads {
			t.Errorf("a plan that asks for %+v read %q, want %q", step.asked, got, step.reads)
		}
	}
	set, err := open(t, p.config).Jobs(t.Context(), everything, history.Sampling{})
	tagged := func(job *history.Job) bool { return job.Query+job.Labels+job.User != 0 }
	if err != nil || slices.ContainsFunc(set.Jobs, tagged) || len(set.Users) > 1 || set.Known != (history.Details{}) {
		t.Errorf("a plan that asks for no details got %+v (%v)", set.Tags, err)
	}
}

func TestDataSourcesThatWaitTogetherShareOneScan(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(61, 40)
	service := serve(t, recorded, fake.Options{Prepared: true})
	live := open(t, configFor(service))
	live.details.want(allDetails) // as a caller does that is waiting for its turn
	expectSame(t, recorded, live, everything, history.Sampling{})
	expectSame(t, recorded, live, inDetail, history.Sampling{})
	if scans := len(queriesNamed("jobs", service.Queries())); scans != 1 {
		t.Errorf("there were %d scans", scans)
	}
}

func TestAnIdleProjectsFoldersCostOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(62, 0)
	for project, days := range [][]int64{{0, 1, 2, 3}, {0, 1}, {2}} {
		for _, day := range days {
			job := steadyJob(start+day*history.Day, start+day*history.Day+2)
			job.Project = uint32(project)
			withJobs(recorded, job)
		}
	}
	p := newCachedPlans(t, recorded, fake.Options{})
	if days := p.plan(everything)["folders"]; !slices.Equal(days, []int64{3, 1, 2}) {
		t.Errorf("the folders were read from days %d", days)
	}
	idle := queriesNamed("folders", p.service.Queries())[1].Job.Configuration.Query.Query
	if !strings.Contains(idle, "project_id IN (@project_0, @project_1)") {
		t.Errorf("the earlier days were read with:\n%s", idle)
	}
	p.expectPlanToRead(everything, nothing)
}
