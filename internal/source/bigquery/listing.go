package bigquery

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	reservation "cloud.google.com/go/bigquery/reservation/apiv1"
	"cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// listPageSize spares the quota of 100 calls a minute.
const listPageSize = 1000

// listing is what the Reservation API says today.
type listing struct {
	reservations map[string]*reservationpb.Reservation
	assignments  map[string][]*reservationpb.Assignment // by reservation
	commitments  map[string]*reservationpb.CapacityCommitment
	parentGroups map[string]string
}

func (s *source) readListing(ctx context.Context) (_ *listing, err error) {
	if s.listing == nil {
		s.listing, err = s.service.list(ctx)
	}
	return s.listing, err
}

// list asks for the three lists at once: with a warm cache, they are all that a plan waits for.
func (v *service) list(ctx context.Context) (*listing, error) {
	parent := v.parent(v.config.Location)
	today := &listing{assignments: map[string][]*reservationpb.Assignment{}, parentGroups: map[string]string{}}
	err := v.call(ctx, "listing reservations", func(ctx context.Context) error {
		var errs [3]error
		var assignments map[string]*reservationpb.Assignment
		var lists sync.WaitGroup
		lists.Go(func() { today.reservations, errs[0] = v.listReservations(ctx, parent) })
		lists.Go(func() {
			request := &reservationpb.ListCapacityCommitmentsRequest{Parent: parent, PageSize: listPageSize}
			today.commitments, errs[1] = listAll(ctx, v, "capacityCommitments", path.Base, func(client *reservation.Client) iter.Seq2[*reservationpb.CapacityCommitment, error] {
				return client.ListCapacityCommitments(ctx, request).All()
			})
		})
		lists.Go(func() {
			request := &reservationpb.ListAssignmentsRequest{Parent: parent + "/reservations/-", PageSize: listPageSize}
			assignments, errs[2] = listAll(ctx, v, "reservationAssignments", path.Clean, func(client *reservation.Client) iter.Seq2[*reservationpb.Assignment, error] {
				return client.ListAssignments(ctx, request).All()
			})
		})
		lists.Wait()
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		for name, a := range assignments {
			name = path.Base(path.Dir(path.Dir(name))) // .../reservations/NAME/assignments/ID
			today.assignments[name] = append(today.assignments[name], a)
		}
		return v.listGroups(ctx, parent, today)
	})
	if err != nil {
		return nil, err
	}
	return today, nil
}

func (v *service) parent(location string) string {
	return fmt.Sprintf("projects/%s/locations/%s", v.config.Project, location)
}

func (v *service) listReservations(ctx context.Context, parent string) (map[string]*reservationpb.Reservation, error) {
	return listAll(ctx, v, "reservations", path.Base, func(client *reservation.Client) iter.Seq2[*reservationpb.Reservation, error] {
		return client.ListReservations(ctx, &reservationpb.ListReservationsRequest{Parent: parent, PageSize: listPageSize}).All()
	})
}

// listGroups asks only where a reservation names its group without the group's path.
func (v *service) listGroups(ctx context.Context, parent string, today *listing) error {
	needed := false
	for _, r := range today.reservations {
		needed = needed || r.GetReservationGroup() != "" && len(r.GetReservationGroupPath()) == 0
	}
	if !needed {
		return nil
	}
	groups, err := listAll(ctx, v, "reservationGroups", path.Base, func(client *reservation.Client) iter.Seq2[*reservationpb.ReservationGroup, error] {
		return client.ListReservationGroups(ctx, &reservationpb.ListReservationGroupsRequest{Parent: parent, PageSize: listPageSize}).All()
	})
	for name, group := range groups {
		if strings.Contains(group.GetParentGroup(), "/reservationGroups/") {
			today.parentGroups[name] = path.Base(group.GetParentGroup())
		}
	}
	return err
}

// listAll returns every page's items, by a key made of their resource names.
func listAll[T interface{ GetName() string }](
	ctx context.Context, v *service, resource string, key func(string) string, items func(client *reservation.Client) iter.Seq2[T, error],
) (all map[string]T, err error) {
	client, err := v.reservationClient(ctx)
	if err != nil {
		return nil, err
	}
	err = v.retry(ctx, callAttempts, func() error {
		all = map[string]T{}
		for item, err := range items(client) {
			if err != nil {
				return err
			}
			all[key(item.GetName())] = item
		}
		return nil
	})
	if err != nil {
		return nil, v.explain("listing "+resource, v.config.viewerPermission("bigquery."+resource+".list"), err)
	}
	return all, nil
}

// assignmentsOf leaves out those without a job type, which only cap a project.
func (l *listing) assignmentsOf(name string) (assignments []history.Assignment) {
	for _, a := range l.assignments[name] {
		if a.GetJobType() != reservationpb.Assignment_JOB_TYPE_UNSPECIFIED {
			assignments = append(assignments, history.Assignment{Assignee: a.GetAssignee(), JobType: a.GetJobType().String()})
		}
	}
	slices.SortFunc(assignments, func(a, b history.Assignment) int {
		return cmp.Or(cmp.Compare(a.Assignee, b.Assignee), cmp.Compare(a.JobType, b.JobType))
	})
	return slices.Compact(assignments)
}

// externalReservations returns those with an ML_EXTERNAL assignment. See history.Facts.External.
func (l *listing) externalReservations() (names []string) {
	for name, assignments := range l.assignments {
		if slices.ContainsFunc(assignments, func(a *reservationpb.Assignment) bool {
			return a.GetJobType() == reservationpb.Assignment_ML_EXTERNAL
		}) {
			names = append(names, name)
		}
	}
	return asSet(names)
}

func (l *listing) settingsOf(r *reservationpb.Reservation) history.Settings {
	groups := r.GetReservationGroupPath()
	if len(groups) == 0 && r.GetReservationGroup() != "" {
		for group := path.Base(r.GetReservationGroup()); group != "" && !slices.Contains(groups, group); group = l.parentGroups[group] {
			groups = slices.Insert(groups, 0, group)
		}
	}
	return ledger.Stated{
		Baseline: new(r.GetSlotCapacity()), AutoscaleSlots: new(r.GetAutoscale().GetMaxSlots()), CappedSlots: new(r.GetMaxSlots()),
		ScalingMode: new(r.GetScalingMode().String()), IgnoreIdleSlots: new(r.GetIgnoreIdleSlots()), GroupPath: strings.Join(groups, "/"),
	}.Settings()
}
