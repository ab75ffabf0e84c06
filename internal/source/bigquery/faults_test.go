package bigquery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

var (
	accessDenied = &fake.Refusal{
		Status:  403,
		Reason:  "accessDenied",
		Message: "Access Denied: Table: User does not have permission to query table, or perhaps it does not exist.",
	}
	forbidden = &fake.Refusal{Status: 403, Message: "Permission denied."}
	throttled = &fake.Refusal{Status: 429, Info: "RATE_LIMIT_EXCEEDED", Message: "Quota exceeded."}
	broken    = &fake.Refusal{Status: 500, Reason: "backendError", Message: "Backend error."}
	jobBroken = &fake.Refusal{Status: 400, Reason: "jobBackendError", Message: "The job met a backend error."}
)

// manyPages has results of many rows, which are read in parallel.
func manyPages(t *testing.T) (*history.Recorded, *fake.Service) {
	t.Helper()
	recorded := randomHistory(20, 200)
	return recorded, serve(t, recorded, fake.Options{Prepared: true, PageSize: 7})
}

func describe(fault fake.Fault) string {
	return fmt.Sprintf("%s of %s: %v %s", fault.On, fault.Query, fault.Refusal, fault.Mishap)
}

func TestPassingFaultsEndInTheRightAnswer(t *testing.T) {
	t.Parallel()
	for _, fault := range []fake.Fault{
		{On: fake.ListReservations, Times: 5, Refusal: throttled},
		{On: fake.ListCommitments, Times: 2, Refusal: broken},
		{On: fake.ListAssignments, Times: 1, Mishap: fake.Cut},
		{On: fake.ListReservations, Times: 3, Mishap: fake.EmptyPage},
		{On: fake.InsertJob, Query: "jobs", Times: 2, Refusal: throttled},
		{On: fake.InsertJob, Query: "jobs", Times: 1, Refusal: broken},
		{On: fake.InsertJob, Query: "jobs", Times: 1, Mishap: fake.Cut},
		{On: fake.RunJob, Query: "jobs", Times: 2, Refusal: jobBroken},
		{On: fake.GetJob, Query: "jobs", Times: 2, Refusal: throttled},
		{On: fake.CountRows, Query: "jobs", Times: 1, Mishap: fake.Cut},
		{On: fake.GetRows, Query: "outline", Skip: 5, Times: 1, Refusal: broken},
		{On: fake.GetRows, Query: "outline", Skip: 5, Times: 2, Refusal: throttled},
		{On: fake.GetRows, Query: "outline", Skip: 5, Times: 1, Mishap: fake.Cut},
		{On: fake.GetRows, Query: "outline", Skip: 2, Times: 9, Mishap: fake.EmptyPage},
		{On: fake.GetRows, Query: "outline", Skip: 5, Times: 2, Mishap: fake.EndEarly},
	} {
		t.Run(describe(fault), func(t *testing.T) {
			t.Parallel()
			recorded, service := manyPages(t)
			service.Inject(fault)
			live := open(t, configFor(service))
			expectSame(t, recorded, live, everything, history.Sampling{})
			inventory, _ := live.Inventory(t.Context(), end)
			if inventory.Reservation("bi").Live == nil || len(inventory.Reservation("etl").Assignments) != 2 {
				t.Errorf("the inventory is incomplete: %+v", inventory)
			}
			if service.Calls(fault.On) <= fault.Skip+fault.Times {
				t.Error("the fault never passed")
			}
			billed := live.service.bytesBilled
			if fault.On != fake.RunJob && len(service.Queries()) != len(firstQueries) ||
				billed != int64(len(firstQueries))*fake.BytesBilled {
				t.Errorf("the queries were %s, and billed %d bytes", namesOf(service.Queries()), billed)
			}
		})
	}
}

func TestLastingFaultsEndInAnErrorAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	refusal := func(status int, reason, info, message string) *fake.Refusal {
		return &fake.Refusal{Status: status, Reason: reason, Info: info, Message: message}
	}
	for _, c := range []struct {
		fault   fake.Fault
		phrases []string
	}{
		{
			fake.Fault{On: fake.ListReservations, Refusal: forbidden},
			[]string{"bigquery.reservations.list", "roles/bigquery.resourceViewer", "on project admin"},
		},
		{fake.Fault{On: fake.DryRun, Refusal: accessDenied}, []string{"who is calling", "roles/bigquery.jobUser"}},
		{fake.Fault{On: fake.ListCommitments, Refusal: forbidden}, []string{"bigquery.capacityCommitments.list"}},
		{fake.Fault{On: fake.ListAssignments, Refusal: forbidden}, []string{"bigquery.reservationAssignments.list"}},
		{fake.Fault{On: fake.ListReservations, Refusal: throttled}, []string{"A quota is used up"}},
		{fake.Fault{On: fake.ListReservations, Refusal: broken}, []string{"Plan again in a few minutes", "Backend error."}},
		{
			fake.Fault{
				On:      fake.ListReservations,
				Refusal: refusal(403, "", "SERVICE_DISABLED", "The API has not been used in project 12."),
			},
			[]string{"gcloud services enable", "bigqueryreservation.googleapis.com", "project 12"},
		},
		{
			fake.Fault{On: fake.ListReservations, Refusal: refusal(400, "", "", "Invalid location: us")},
			[]string{`location "US" are right`},
		},
		{
			fake.Fault{On: fake.ListReservations, Refusal: refusal(403, "", "USER_PROJECT_DENIED", "No.")},
			[]string{"serviceusage.services.use"},
		},
		{
			fake.Fault{
				On:      fake.InsertJob,
				Refusal: refusal(403, "accessDenied", "", "User does not have bigquery.jobs.create permission."),
			},
			[]string{"roles/bigquery.jobUser", "query_project"},
		},
		{
			fake.Fault{On: fake.InsertJob, Query: "outline", Refusal: accessDenied},
			[]string{"bigquery.jobs.listAll", "on the organization", "history_projects"},
		},
		{
			fake.Fault{On: fake.RunJob, Query: "jobs", Refusal: accessDenied},
			[]string{"bigquery.jobs.listAll", "on the organization"},
		},
		{fake.Fault{On: fake.RunJob, Query: "changes", Refusal: accessDenied}, []string{"bigquery.capacityCommitments.list"}},
		{
			fake.Fault{On: fake.RunJob, Refusal: refusal(400, "invalid", "", "The project does not belong to an organization.")},
			[]string{"in no organization", "Set history_projects"},
		},
		{
			fake.Fault{
				On:      fake.RunJob,
				Refusal: refusal(400, "invalidQuery", "", "Unrecognized name in JOBS_BY_ORGANIZATION of region-us"),
			},
			[]string{"Please report this"},
		},
		{fake.Fault{On: fake.RunJob, Query: "options", Refusal: jobBroken}, []string{"the options query failed"}},
		{
			fake.Fault{On: fake.RunJob, Query: "jobs", Refusal: jobBroken},
			[]string{"the jobs query failed", "The job met a backend error."},
		},
		{
			fake.Fault{On: fake.RunJob, Query: "jobs", Refusal: refusal(400, "resourcesExceeded", "", "No.")},
			[]string{"Even one day", "Set history_projects"},
		},
		{fake.Fault{On: fake.RunJob, Query: "bill", Mishap: fake.Garble}, []string{"something unexpected"}},
		{fake.Fault{On: fake.RunJob, Query: "jobs", Mishap: fake.Garble}, []string{"something unexpected"}},
		{fake.Fault{On: fake.RunJob, Query: "outline", Mishap: fake.Garble}, []string{"something unexpected"}},
		{
			fake.Fault{On: fake.GetRows, Query: "outline", Skip: 5, Refusal: accessDenied},
			[]string{"the outline query failed"},
		},
		{
			fake.Fault{On: fake.GetRows, Query: "outline", Skip: 5, Mishap: fake.EndEarly},
			[]string{"the result is incomplete"},
		},
	} {
		t.Run(describe(c.fault), func(t *testing.T) {
			t.Parallel()
			recorded, service := manyPages(t)
			service.Inject(c.fault)
			config := configFor(service)
			config.Cache = cache.Open(t.TempDir())
			live := open(t, config)
			_, err := ask(t, live, everything, history.Sampling{})
			expectFailure(t, err, c.phrases...)

			service.Inject()
			expectSame(t, recorded, open(t, config), everything, history.Sampling{})
			expectSame(t, recorded, live, everything, history.Sampling{})
		})
	}
}

func TestWhatNeverEndsMeetsTheTimeout(t *testing.T) {
	t.Parallel()
	for _, fault := range []fake.Fault{
		{On: fake.ListAssignments, Mishap: fake.Hang},
		{On: fake.ListReservations, Mishap: fake.EmptyPage},
		{On: fake.InsertJob, Mishap: fake.Hang},
		{On: fake.InsertJob, Refusal: broken},
		{On: fake.RunJob, Mishap: fake.Hang},
		{On: fake.GetRows, Mishap: fake.Hang},
		{On: fake.GetRows, Mishap: fake.Cut},
	} {
		t.Run(describe(fault), func(t *testing.T) {
			t.Parallel()
			_, service := manyPages(t)
			service.Inject(fault)
			config := configFor(service)
			config.Timeout = 300 * time.Millisecond
			_, err := ask(t, open(t, config), everything, history.Sampling{})
			expectFailure(t, err, "timeout of 300ms", "Raise timeout")
		})
	}
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}

func TestAnInterruptCancelsTheRunningJob(t *testing.T) {
	t.Parallel()
	for name, polls := range map[string][]fake.Fault{
		"while polling":      nil,
		"while a poll hangs": {{On: fake.GetJob, Query: "jobs", Times: 1, Mishap: fake.Hang}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, service := manyPages(t)
			live := open(t, configFor(service))
			if _, err := live.Inventory(t.Context(), end); err != nil {
				t.Fatal(err)
			}
			service.Inject(append(polls, fake.Fault{On: fake.RunJob, Query: "jobs", Mishap: fake.Hang})...)
			ctx, interrupt := context.WithCancel(t.Context())
			polled := service.Calls(fake.GetJob)
			go func() {
				waitUntil(t, "the job is polled", func() bool { return service.Calls(fake.GetJob) > polled })
				interrupt()
			}()
			if _, err := live.Jobs(ctx, everything, history.Sampling{}); !errors.Is(err, context.Canceled) {
				t.Errorf("the error is %v", err)
			}
			if service.Calls(fake.CancelJob) != 1 {
				t.Fatal("the job was not cancelled before the read returned")
			}
			waitUntil(t, "the job has stopped", func() bool {
				return slices.ContainsFunc(service.Queries(), func(q fake.Query) bool { return q.Name == "jobs" && q.Cancelled })
			})
		})
	}
}

func TestOneCallersEndIsNotAnothers(t *testing.T) {
	t.Parallel()
	for _, timesOut := range []bool{false, true} {
		recorded, service := manyPages(t)
		live := open(t, configFor(service))
		if _, err := live.Inventory(t.Context(), end); err != nil {
			t.Fatal(err)
		}
		service.Inject(fake.Fault{On: fake.RunJob, Query: "jobs", Times: 1, Mishap: fake.Hang})
		if timesOut {
			live.service.waited = live.config.Timeout - 2*time.Second
		}
		ctx, interrupt := context.WithCancel(t.Context())
		failure := make(chan error)
		go func() {
			_, err := live.Totals(ctx, everything)
			failure <- err
		}()
		hanging := 1 + slices.Index(firstQueries, "jobs")
		waitUntil(t, "the first caller's job hangs", func() bool { return service.Calls(fake.RunJob) == hanging })
		if !timesOut {
			time.AfterFunc(10*time.Millisecond, interrupt)
		}
		expectSame(t, recorded, live, everything, history.Sampling{})
		expectFailure(t, <-failure, map[bool]string{false: "interrupted", true: "whole timeout"}[timesOut])
		interrupt()
	}
}

func TestASlowRequestIsTriedAgainAfterRequestTimeout(t *testing.T) {
	t.Parallel()
	recorded, service := manyPages(t)
	service.Inject(
		fake.Fault{On: fake.ListAssignments, Times: 1, Mishap: fake.Hang},
		fake.Fault{On: fake.GetJob, Times: 1, Mishap: fake.Hang})
	config := configFor(service)
	config.RequestTimeout = time.Second
	expectSame(t, recorded, open(t, config), everything, history.Sampling{})

	service.Inject(fake.Fault{On: fake.ListReservations, Mishap: fake.Hang})
	config.RequestTimeout = 20 * time.Millisecond
	_, err := open(t, config).Inventory(t.Context(), end)
	expectFailure(t, err, "request_timeout, which is 20ms")
}

func TestQueriesThatRunInAReservationAreReported(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(21, 10), fake.Options{
		Prepared: true, QueriesRunIn: "etl", Limits: fake.Limits{NoOnDemand: true},
	})
	for range 2 { // The second plan runs no query, and must say the same.
		inventory := inventoryOf(t, p.config)
		etl, bi := codesOf(inventory.Reservation("etl").Findings), inventory.Reservation("bi").Findings
		if !slices.Equal(etl, []string{"queries_in_reservation"}) || len(bi) > 0 {
			t.Errorf("the findings are %q and %v", etl, bi)
		}
	}
	p.service.Inject(fake.Fault{On: fake.RunJob, Mishap: fake.Hang})
	live := open(t, configFor(p.service))
	live.config.Timeout = 2 * time.Second
	_, err := live.Inventory(t.Context(), end)
	expectFailure(t, err, "whole timeout", "run in reservation etl", "Set query_project")
}

func TestDisabledOnDemandBillingHasACure(t *testing.T) {
	t.Parallel()
	service := serve(t, randomHistory(21, 10), fake.Options{Prepared: true, Limits: fake.Limits{NoOnDemand: true}})
	_, err := open(t, configFor(service)).Inventory(t.Context(), end)
	expectFailure(t, err, "disable_on_demand_billing", "Set query_project")
}

func TestAReadReportsItsPhase(t *testing.T) {
	t.Parallel()
	_, service := manyPages(t)
	service.Inject(fake.Fault{On: fake.RunJob, Query: "jobs", Refusal: accessDenied})
	ctx, tracker := progress.Track(t.Context())
	_, err := open(t, configFor(service)).Totals(ctx, everything)
	if phase := tracker.Phase(); err == nil || !strings.Contains(phase.Name, "jobs query") || phase.Total != 5 {
		t.Errorf("the read ended with %v in the phase %+v", err, phase)
	}
}

func TestBytesBilledAreBoundedAndLogged(t *testing.T) {
	t.Parallel()
	for _, limit := range []int64{3 * fake.BytesBilled, 3*fake.BytesBilled + 1} {
		_, service := manyPages(t)
		config, logged := configFor(service), int64(0)
		config.MaximumBytesBilled = limit
		config.Log = func(_ context.Context, _ string, fields map[string]any) {
			billed, _ := fields["bytes_billed"].(int64)
			logged += billed
		}
		_, err := ask(t, open(t, config), everything, history.Sampling{})
		expectFailure(t, err, "the options query", fmt.Sprintf("maximum_bytes_billed, which is %d bytes", limit))
		if logged != 3*fake.BytesBilled {
			t.Errorf("%d bytes were logged, want those of three queries", logged)
		}
	}
}

func TestTheStorageReadAPIIsUsedWhereItWorks(t *testing.T) {
	t.Parallel()
	for _, fault := range []fake.Fault{
		{},
		{On: fake.CreateSession, Refusal: forbidden},
		{On: fake.ReadStream, Skip: 1, Refusal: broken},
		{On: fake.ReadStream, Skip: 1, Mishap: fake.Cut},
		{On: fake.ReadStream, Skip: 1, Mishap: fake.EndEarly},
	} {
		t.Run(describe(fault), func(t *testing.T) {
			t.Parallel()
			recorded, service := manyPages(t)
			config := configFor(service)
			config.StorageEndpoint = service.StorageEndpoint
			if fault.On == "" { // the large results cannot then have come by pages
				fault = fake.Fault{On: fake.GetRows, Query: "outline", Refusal: forbidden}
			}
			service.Inject(fault)
			live := open(t, config)
			live.budget = smallBudget // The sums make a second large result.
			expectSame(t, recorded, live, everything, history.Sampling{HeavyClass: 64, OneIn: 64})
			if got, works := service.Calls(fake.CreateSession), fault.On == fake.GetRows; got == 0 || got > 1 != works {
				t.Errorf("%d sessions were opened", got)
			}
		})
	}
}
