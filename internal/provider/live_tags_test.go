package provider

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// taggedOrganization has two queries and two teams. Ann runs the jobs of etl, and Bob all others.
func taggedOrganization(spec synthetic.Spec) *history.Recorded {
	recorded := liveHistory(spec)
	set := &recorded.Set
	set.Tags = history.Tags{
		Queries: []string{"", "9f2c", "0a1b"}, Users: []string{"", "ann@example.com", "bob@example.com"},
		Labels: []history.Labels{
			"", history.LabelsOf(map[string]string{"team": "data"}), history.LabelsOf(map[string]string{"team": "web"}),
		},
		Known: history.Details{Queries: true, Labels: true, Users: true},
	}
	for i, job := range set.Jobs {
		job.Query, job.Labels, job.User = uint32(i%3), uint32(i/2%3), 2
		if set.Reservations[job.Reservation] == "etl" {
			job.User = 1
		}
	}
	return recorded
}

func TestOnlyThatAccountsJobsFollowAnAssignmentToAPrincipal(t *testing.T) {
	t.Parallel()
	spec := liveOrganization()
	spec.Streams[0] = spec.Streams[1]
	spec.Streams[0].Project, spec.Streams[0].Reservation, spec.Streams[1].Project = "dashboards", "bi", "dashboards"
	spec.Reservations[1].Assignments = []history.Assignment{
		{Assignee: "projects/dashboards", JobType: "QUERY", Principal: "ann@example.com"},
	}
	service := serveLive(t, taggedOrganization(spec), fake.Options{})
	cut := func(names ...string) string {
		var changes string
		for _, name := range names {
			changes += name + " = { baseline_slots = 0, autoscale_max_slots = 50, ignore_idle_slots = true },"
		}
		arguments := fmt.Sprintf("days = %d; proposal = { reservations = { %s } }", liveDays, changes)
		return data("model", strings.Join(names, "_"), arguments)
	}
	state := applyConfig(t, testNow, liveProvider(service, "US", t.TempDir(), "")+cut("bi")+cut("etl")+cut("bi", "etl"))
	added := func(label string) float64 {
		return state.number(label+".after.total_job_hours") - state.number(label+".before.total_job_hours")
	}
	// Each cut slows the jobs of one account, so the two add up.
	bi, etl, both := added("bi"), added("etl"), added("bi_etl")
	codes := state.at("bi_etl").findingCodes()
	addUp := both > 0 && math.Abs(bi+etl-both) < both/20
	if !addUp || min(bi, etl) < both/10 || slices.Contains(codes, "assignment_changed") {
		t.Errorf("the cuts add %v and %v job hours, and %v together, with the findings %q", bi, etl, both, codes)
	}
	if strings.Contains(fmt.Sprint(state.value), "@example.com") {
		t.Error("an address has reached the state")
	}
}

func TestLiveAndFilesGiveTheSameGroups(t *testing.T) {
	t.Parallel()
	recorded, folder, config := taggedOrganization(liveOrganization()), t.TempDir(), ""
	if err := (synthetic.Export{}).Write(folder, recorded); err != nil {
		t.Fatal(err)
	}
	groupings := map[string]string{"query": "query", "label": "label:team", "user": "user", "type": "job_type"}
	for label, by := range groupings {
		config += data("utilization", label,
			fmt.Sprintf(`group_by = %q; days = 4; compare_with_previous = true; end_time = %q`, by, history.Format(liveEnd)))
	}
	live := applyConfig(t, testNow, liveProvider(serveLive(t, recorded, fake.Options{}), "US", t.TempDir(), "")+config)
	filesProvider := fmt.Sprintf("provider \"slotestimate\" {\nhistory_files = [%q]\ncache_dir = \"\"\n}\n", folder)
	files := applyConfig(t, testNow, filesProvider+config)
	// The fake and the export make up different ids.
	isExample := func(path cmp.Path) bool { return strings.Contains(path.GoString(), "example") }
	sameJob := cmp.FilterPath(isExample, cmp.Ignore())
	for label := range groupings {
		got := live.at(label + ".by_group").value
		if diff := cmp.Diff(files.at(label+".by_group").value, got, sameJob); diff != "" || len(fmt.Sprint(got)) < 50 {
			t.Errorf("by %s, the groups are %v (-files +live):\n%s", label, got, diff)
		}
	}
}

func TestARecommendationThatRoutesScansTheTimelineOnce(t *testing.T) {
	t.Parallel()
	service := serveLive(t, taggedOrganization(liveOrganization()), fake.Options{Prepared: true})
	runSteps(t, testNow, resource.TestStep{Config: liveProvider(service, "US", t.TempDir(), "") +
		data("recommendation", "pool", fmt.Sprintf(`edition = "ENTERPRISE"; days = %d`, liveDays))})
	scans := slices.DeleteFunc(service.Queries(), func(q fake.Query) bool {
		return q.Name != "jobs" && q.Name != "groups"
	})
	if len(scans) != 1 || !strings.Contains(scans[0].Job.Configuration.Query.Query, "normalized_literals") {
		t.Errorf("there were %d scans, want one that reads the query hashes", len(scans))
	}
}
