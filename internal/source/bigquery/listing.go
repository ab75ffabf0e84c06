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
	pb "cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// listPageSize spares the quota of 100 calls a minute.
const listPageSize = 1000

// listing is what the Reservation API says today.
type listing struct {
	reservations map[string]*pb.Reservation
	assignments  map[string][]*pb.Assignment // by reservation; none is pending
	commitments  map[string]*pb.CapacityCommitment
	parentGroups map[string]string
}

func (s *source) readListing(ctx context.Context) (_ *listing, err error) {
	if s.listing == nil {
		progress.Report(ctx, "listing reservations", 0, 0)
		s.listing, err = s.service.list(ctx)
	}
	return s.listing, err
}

// list asks for the three lists at once: with a warm cache, they are most of what a plan waits for.
func (v *service) list(ctx context.Context) (*listing, error) {
	parent := v.parent(v.config.Location)
	today := &listing{assignments: map[string][]*pb.Assignment{}, parentGroups: map[string]string{}}
	err := v.call(ctx, "listing reservations", func(ctx context.Context) error {
		var errs [3]error
		var assignments map[string]*pb.Assignment
		var lists sync.WaitGroup
		lists.Go(func() { today.reservations, errs[0] = v.listReservations(ctx, parent) })
		lists.Go(func() { today.commitments, errs[1] = v.listCommitments(ctx, parent) })
		lists.Go(func() { assignments, errs[2] = v.listAssignments(ctx, parent) })
		lists.Wait()
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		for name, a := range assignments {
			name = reservationOf(path.Dir(path.Dir(name))) // .../reservations/NAME/assignments/ID
			if a.GetState() != pb.Assignment_PENDING {
				today.assignments[name] = append(today.assignments[name], a)
			}
		}
		return v.listGroups(ctx, parent, today)
	})
	if err != nil {
		return nil, err
	}
	return today, nil
}

// reservationOf returns the name in a reservation's resource name. The service ignores its case.
func reservationOf(resource string) string { return strings.ToLower(path.Base(resource)) }

func (v *service) parent(location string) string {
	return fmt.Sprintf("projects/%s/locations/%s", v.config.Project, location)
}

func (v *service) listReservations(ctx context.Context, parent string) (map[string]*pb.Reservation, error) {
	return listAll(ctx, v, "reservations", reservationOf, func(c *reservation.Client) iter.Seq2[*pb.Reservation, error] {
		return c.ListReservations(ctx, &pb.ListReservationsRequest{Parent: parent, PageSize: listPageSize}).All()
	})
}

func (v *service) listCommitments(ctx context.Context, parent string) (map[string]*pb.CapacityCommitment, error) {
	request := &pb.ListCapacityCommitmentsRequest{Parent: parent, PageSize: listPageSize}
	items := func(c *reservation.Client) iter.Seq2[*pb.CapacityCommitment, error] {
		return c.ListCapacityCommitments(ctx, request).All()
	}
	return listAll(ctx, v, "capacityCommitments", path.Base, items)
}

func (v *service) listAssignments(ctx context.Context, parent string) (map[string]*pb.Assignment, error) {
	request := &pb.ListAssignmentsRequest{Parent: parent + "/reservations/-", PageSize: listPageSize}
	items := func(c *reservation.Client) iter.Seq2[*pb.Assignment, error] {
		return c.ListAssignments(ctx, request).All()
	}
	return listAll(ctx, v, "reservationAssignments", path.Clean, items)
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
	items := func(c *reservation.Client) iter.Seq2[*pb.ReservationGroup, error] {
		return c.ListReservationGroups(ctx, &pb.ListReservationGroupsRequest{Parent: parent, PageSize: listPageSize}).All()
	}
	groups, err := listAll(ctx, v, "reservationGroups", path.Base, items)
	for name, group := range groups {
		if strings.Contains(group.GetParentGroup(), "/reservationGroups/") {
			today.parentGroups[name] = path.Base(group.GetParentGroup())
		}
	}
	return err
}

// listAll returns every page's items, by a key made of their resource names.
func listAll[T interface{ GetName() string }](
	ctx context.Context, v *service, resource string, key func(string) string,
	items func(*reservation.Client) iter.Seq2[T, error],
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

func (l *listing) settingsOf(r *pb.Reservation) history.Settings {
	groups := r.GetReservationGroupPath()
	if len(groups) == 0 && r.GetReservationGroup() != "" {
		group := path.Base(r.GetReservationGroup())
		for ; group != "" && !slices.Contains(groups, group); group = l.parentGroups[group] {
			groups = slices.Insert(groups, 0, group)
		}
	}
	settings := ledger.Stated{
		Baseline: new(r.GetSlotCapacity()), AutoscaleSlots: new(r.GetAutoscale().GetMaxSlots()),
		CappedSlots: new(r.GetMaxSlots()), ScalingMode: new(r.GetScalingMode().String()),
		IgnoreIdleSlots: new(r.GetIgnoreIdleSlots()), GroupPath: strings.Join(groups, "/"),
		Concurrency: new(r.GetConcurrency()),
	}.Settings()
	settings.ProjectCap = capOf(r.GetSchedulingPolicy())
	return settings
}
