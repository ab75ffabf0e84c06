package files

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func reservationLog() sheet {
	return parseSheet("change_timestamp,action,project_id,reservation_name,edition,slot_capacity," +
		`autoscale.max_slots,max_slots,scaling_mode,target_job_concurrency
		2026-11-13 07:00:30,CREATE,acme,etl,ENTERPRISE_PLUS,100,500,,,0
		2026-11-13 07:10:00,UPDATE,acme,etl,ENTERPRISE_PLUS,100,500,,SCALING_MODE_UNSPECIFIED,0
		2026-11-13 07:20:15,UPDATE,acme,etl,ENTERPRISE_PLUS,100,0,900,ALL_SLOTS,20`)
}

func commitmentLog() sheet {
	return parseSheet("change_timestamp,action,project_id,capacity_commitment_id,commitment_plan,renewal_plan," +
		`state,edition,slot_count,commitment_start_time,commitment_end_time
		2026-11-13 08:00:00,UPDATE,acme,7,ANNUAL,NONE,ACTIVE,ENTERPRISE,500,2026-11-13 08:00:00,2027-11-13 08:00:00
		2026-11-13 08:00:00,CREATE,acme,7,ANNUAL,NONE,PENDING,ENTERPRISE,500,,`)
}

func TestWhichJobsCount(t *testing.T) {
	one := timeline().rows(1, 4)
	onDemand := one.set("reservation_id", "").set("edition", "")
	for name, test := range map[string]struct {
		jobs sheet
		want int
	}{
		"a script's parent":      {onDemand.set("statement_type", "SCRIPT"), 0},
		"a cache hit":            {onDemand.set("cache_hit", "TRUE"), 0},
		"the free pool":          {onDemand.set("reservation_id", "default-pipeline"), 0},
		"our own query":          {one.set("job_id", history.OwnJobPrefix+"1"), 0},
		"an unreserved load":     {onDemand.set("job_type", "LOAD"), 0},
		"unreserved background":  {onDemand.set("job_type", ""), 0},
		"reserved background":    {one.set("job_type", "").set("statement_type", ""), 1},
		"no job_type column":     {onDemand.without("job_type"), 1},
		"one id in two projects": {one.plus(one.set("project_id", "other")), 2},
	} {
		wantEqual(t, name, len(read(t, test.jobs.csv()).Set.Jobs), test.want)
	}
}

func TestFormsOfReservationID(t *testing.T) {
	for id, want := range map[string][3]string{
		"acme:US.etl":                                 {"acme", "US", "etl"},
		"example.com:acme:europe-west2.my-etl":        {"example.com:acme", "europe-west2", "my-etl"},
		"acme:us.etl":                                 {"acme", "US", "etl"},
		"acme:aws-us-east-1.nan":                      {"acme", "aws-us-east-1", "nan"},
		"projects/acme/locations/EU/reservations/etl": {"acme", "EU", "etl"},
		"etl":        {"", "", "etl"},
		"unreserved": {"", "", history.OnDemand},
	} {
		got := read(t, timeline().set("reservation_id", id).set("project_id", "example.com:p").csv())
		wantEqual(
			t,
			id,
			[3]string{got.Capacity.Project, got.Capacity.Location, got.Set.Reservations[got.Set.Jobs[0].Reservation]},
			want,
		)
		wantEqual(t, "projects", got.Set.Projects, []string{"example.com:p"})
	}
}

func TestChoosingAnAdminProject(t *testing.T) {
	job := func(id, reservation string) sheet {
		return timeline().rows(1, 4).set("job_id", id).set("reservation_id", reservation)
	}
	config := numbered(
		job("ours", "acme:US.etl").plus(job("theirs", "other:US.etl")).plus(job("on demand", "")).csv(),
		job("abroad", "acme:EU.etl").plus(job("on demand abroad", "")).csv(),
		minutes().plus(minutes().set("reservation_id", "other:US.etl").set("slots_assigned", "7")).csv(),
	).config(t)
	config.Project, config.Location = "acme", "us"
	got := mustLoad(t, config)
	var places []string
	for _, job := range got.Set.Jobs {
		places = append(places, got.Set.Reservations[job.Reservation])
	}
	wantEqual(t, "where the jobs ran", places, []string{history.OnDemand, history.Elsewhere, "etl"})
	wantEqual(
		t,
		"reservations",
		got.Capacity.Reservations,
		read(t, timeline().csv(), minutes().csv()).Capacity.Reservations,
	)

	config.Location = "asia-east1"
	wantRefusal(t, config, `"asia-east1"`, `"EU"`, `"US"`)
}

func TestPendingAndSkippedSeconds(t *testing.T) {
	rows := timeline().rows(1, 2).plus(timeline().rows(4, 4)).
		set("period_slot_ms", "", 1).set("reservation_id", "", 1).set("job_start_time", "", 1).set("job_end_time", "")
	wantEqual(t, "jobs", read(t, rows.csv()).Set.Jobs, []*history.Job{
		{
			CreatedMs:     (start + 7) * 1000,
			StartedMs:     (start + 8) * 1000,
			FirstSecond:   start + 8,
			OnDemandBytes: 1 << 30,
			Timeline: history.TimelineOf(
				[]history.Second{{SlotMs: 360_001, Runnable: 1}, {}, {SlotMs: 360_003, Runnable: 3}}...),
		},
	})
}

func TestJobsAreSpreadEvenly(t *testing.T) {
	got := read(t, jobList().rows(1, 2).set("total_slot_ms", "3000", 1).set("end_time", "", 1).
		set("creation_time", stamp(8), 2).
		set("start_time", stamp(8.5), 2).set("end_time", stamp(11), 2).set("total_slot_ms", "500", 2).csv())
	running, finished := got.Set.Jobs[0], got.Set.Jobs[1]
	wantEqual(
		t,
		"until the export ends",
		running.Timeline,
		history.TimelineOf([]history.Second{{SlotMs: 1000}, {SlotMs: 1000}, {SlotMs: 1000}}...),
	)
	wantEqual(
		t,
		"from start to end",
		finished.Timeline,
		history.TimelineOf([]history.Second{{SlotMs: 100}, {SlotMs: 200}, {SlotMs: 200}}...),
	)
	wantEqual(t, "coarse", finished.Coarse, true)
	wantEqual(t, "span", got.Capacity.JobSpan, history.Period{Start: start + 7, End: start + 11})
}

func TestNullsAndSkippedMinutes(t *testing.T) {
	gappy := minutes().rows(1, 2).plus(minutes().rows(4, 5)).set("autoscale_max_slots", "", 1, 3, 4).
		set("slots_assigned", "", 2, 4).set("slots_assigned", "200", 3).set("period_autoscale_slot_seconds", "", 2)
	for _, content := range []string{gappy.csv(), gappy.jsonLines()} {
		got := read(t, timeline().csv(), content)
		last := history.Settings{Baseline: 200, MaxSlots: 700, IgnoreIdle: true}
		wantEqual(t, "changes", got.Capacity.Reservations[0].Changes, []history.Change{
			{
				At:       start,
				Settings: history.Settings{Baseline: 100, MaxSlots: 600, IgnoreIdle: true},
			},
			{At: start + 180, Settings: last},
		})
		wantEqual(t, "live", got.Capacity.Reservations[0].Live, &last)
		wantEqual(
			t,
			"bills",
			got.Billed["etl"],
			[]history.BilledMinute{
				{Start: start},
				{Start: start + 180, SlotSeconds: 9000},
				{Start: start + 240, SlotSeconds: 12000},
			},
		)
	}
}

func TestUnknownSettingsAreNotZero(t *testing.T) {
	jobs := timeline().set("edition", "STANDARD").csv()
	want := []history.Reservation{{Name: "etl", Edition: history.Standard}}
	wantEqual(t, "known only from jobs", read(t, jobs).Capacity.Reservations, want)
	unknown := minutes().set("slots_assigned", "0").set("autoscale_max_slots", "").without("edition")
	wantEqual(t, "NULL throughout", read(t, jobs, unknown.csv()).Capacity.Reservations, want)
}

func TestChangeLogs(t *testing.T) {
	created, capped := start-history.Hour+30, history.Settings{
		Baseline:    100,
		MaxSlots:    900,
		Mode:        history.AllSlots,
		Group:       "a/b",
		Concurrency: 20,
	}
	log := reservationLog().set("reservation_group_path", `["a","b"]`, 3)
	want := history.Reservation{
		Name:             "etl",
		Edition:          history.EnterprisePlus,
		Created:          created,
		Live:             &capped,
		BorrowingUnknown: true,
		Changes: []history.Change{
			{At: created, Settings: history.Settings{Baseline: 100, MaxSlots: 600}},
			{At: start - 2385, Settings: capped},
		},
	}
	got := read(t, timeline().csv(), log.jsonLines(), log.csv(), commitmentLog().csv()).Capacity
	wantEqual(t, "reservations", got.Reservations, []history.Reservation{want})
	wantEqual(t, "commitments", got.Commitments, []history.Commitment{
		{
			Name:        "7",
			Edition:     history.Enterprise,
			Plan:        history.Annual,
			RenewalPlan: history.NoPlan,
			State:       history.Active,
			Slots:       500,
			Start:       start,
			End:         start + 365*history.Day,
			Changes:     []history.CommitmentChange{{At: start, Slots: 500, Plan: history.Annual}},
		},
	})

	lapsed := commitmentLog().set("commitment_end_time", "2026-11-13 09:00:00", 1)
	wantEqual(
		t,
		"a commitment whose term ended without a row",
		read(t, timeline().csv(), lapsed.csv()).Capacity.Commitments[0].State,
		history.Ended,
	)

	deleted := log.plus(log.rows(3, 3).set("action", "DELETE"))
	wantEqual(
		t,
		"a deleted reservation's settings",
		read(t, timeline().csv(), deleted.csv()).Capacity.Reservations[0].Live,
		nil,
	)

	newer := read(t, timeline().csv(), log.csv(), minutes().csv()).Capacity.Reservations[0]
	wantEqual(t, "the size in a timeline that is newer than the log", newer.Live.MaxSlots, 600)
}

func TestCommitmentsKnown(t *testing.T) {
	for content, want := range map[string]bool{commitmentLog().rows(1, 0).csv(): true, "[]": true, "": false} {
		got := mustLoad(t, folder{"jobs.csv": timeline().csv(), "commitments.json": content}.config(t))
		wantEqual(t, content, got.Capacity.CommitmentsKnown, want)
	}
}

func TestAssignments(t *testing.T) {
	got := read(t, timeline().set("statement_type", "CREATE_MODEL", 1, 2, 3, 4).csv(), parseSheet(`
		project_id,reservation_name,job_type,assignee_type,assignee_id,assignee_number
		acme,etl,ML_EXTERNAL,project,etl-prod,11
		acme,etl,QUERY,FOLDER,Analytics,123456789012
		acme,none,QUERY,PROJECT,adhoc,12`).csv())
	wantEqual(
		t,
		"reservations",
		got.Capacity.Reservations,
		[]history.Reservation{{Name: "etl", Edition: history.Enterprise, Assignments: []history.Assignment{
			{Assignee: "folders/123456789012", JobType: "QUERY"}, {Assignee: "projects/etl-prod", JobType: "ML_EXTERNAL"},
		}}},
	)
	wantEqual(t, "external", []bool{got.Set.Jobs[0].External, got.Set.Jobs[1].External}, []bool{true, false})
}

func TestProjectsNeedTheirColumn(t *testing.T) {
	source := New(numbered(timeline().without("project_id").csv()).config(t))
	request := history.Request{
		Window:       history.NewWindow(history.Period{Start: start, End: start + history.Day}),
		Reservations: []string{"etl"},
	}
	set, err := source.Jobs(t.Context(), request, history.Sampling{})
	if err != nil || len(set.Jobs) != 3 || !slices.Equal(set.Projects, []string{history.UnknownProject}) {
		t.Errorf("without projects: %+v, %v", set, err)
	}
	request.Chosen = []string{"etl-prod"}
	if _, err := source.Totals(t.Context(), request); err == nil || !strings.Contains(err.Error(), "project_id") {
		t.Errorf("with projects: %v", err)
	}

	source = New(numbered(timeline().without("project_id").csv(), jobList().csv()).config(t))
	wantEqual(
		t,
		"jobs whose project the other view gives",
		named(must(source.Jobs(t.Context(), request, history.Sampling{}))),
		named(&read(t, timeline().csv()).Set),
	)
}
