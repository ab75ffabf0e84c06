package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	pb "cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Resize changes a reservation from a second on, as an apply would.
func (s *Service) Resize(name string, at, baseline, maxSlots int64) {
	s.guard.Lock()
	defer s.guard.Unlock()
	r := s.inventory.Reservation(name)
	settings := *r.Live
	settings.Baseline, settings.MaxSlots = baseline, maxSlots
	r.Changes, r.Live = append(slices.Clip(r.Changes), history.Change{At: at, Settings: settings}), &settings
	clear(s.prepared)
}

func (s *Service) routeReservations(routes *http.ServeMux) {
	for path, list := range map[string]struct {
		call  Call
		items func(parent string) []proto.Message
	}{
		"reservations":               {ListReservations, s.reservations},
		"capacityCommitments":        {ListCommitments, s.commitments},
		"reservations/-/assignments": {ListAssignments, s.assignments},
		"reservationGroups":          {ListGroups, s.groups},
	} {
		pattern := "GET /v1/projects/{project}/locations/{location}/" + path
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.serve(w, r, list.call, "", func(mishap Mishap) ([]byte, error) {
				s.guard.Lock()
				defer s.guard.Unlock()
				project, location := r.PathValue("project"), r.PathValue("location")
				if project != s.inventory.Project {
					return nil, &Refusal{
						Status:  http.StatusForbidden,
						Message: fmt.Sprintf("Permission denied on resource project %s.", project),
					}
				}
				var items []proto.Message
				if strings.EqualFold(location, s.inventory.Location) {
					items = list.items(fmt.Sprintf("projects/%s/locations/%s", project, location))
				}
				return s.listPage(r, string(list.call), items, mishap)
			})
		})
	}
}

func (s *Service) listPage(r *http.Request, field string, items []proto.Message, mishap Mishap) ([]byte, error) {
	from, _ := strconv.Atoi(r.FormValue("pageToken"))
	asked, _ := strconv.Atoi(r.FormValue("pageSize"))
	to := min(len(items), from+s.pageSize(asked))
	if mishap == EmptyPage {
		to = from
	}
	var encoded []json.RawMessage
	format := protojson.MarshalOptions{UseEnumNumbers: strings.Contains(r.FormValue("$alt"), "enum-encoding=int")}
	for _, item := range items[from:to] {
		text, err := format.Marshal(item)
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, text)
	}
	page := map[string]json.RawMessage{} // an empty list is "{}"
	if len(encoded) > 0 {
		page[field] = mustJSON(encoded)
	}
	if to < len(items) {
		page["nextPageToken"] = mustJSON(strconv.Itoa(to))
	}
	return mustJSON(page), nil
}

func timestamp(second int64) *timestamppb.Timestamp {
	if second == 0 {
		return nil
	}
	return &timestamppb.Timestamp{Seconds: second}
}

func policyOf(limits history.ProjectCap) *pb.SchedulingPolicy {
	if limits == (history.ProjectCap{}) {
		return nil
	}
	policy := &pb.SchedulingPolicy{}
	if limits.Slots > 0 {
		policy.MaxSlots = &limits.Slots
	}
	if limits.Concurrency > 0 {
		policy.Concurrency = &limits.Concurrency
	}
	return policy
}

func (s *Service) reservations(parent string) (items []proto.Message) {
	for _, r := range s.inventory.Reservations {
		if r.Live == nil {
			continue
		}
		stated := stated(&r, *r.Live)
		item := &pb.Reservation{
			Name:            parent + "/reservations/" + r.Name,
			Edition:         pb.Edition(pb.Edition_value[string(r.Edition)]),
			SlotCapacity:    r.Live.Baseline,
			IgnoreIdleSlots: r.Live.IgnoreIdle,
			Concurrency:     r.Live.Concurrency,
			MaxSlots:        stated.CappedSlots,
			ScalingMode:     pb.Reservation_ScalingMode(pb.Reservation_ScalingMode_value[string(r.Live.Mode)]),
		}
		item.PrimaryLocation, item.SchedulingPolicy = s.primaryLocation(&r, never), policyOf(r.Live.ProjectCap)
		if r.Standby {
			item.SecondaryLocation = s.inventory.Location
		} else if item.GetPrimaryLocation() != "" {
			item.SecondaryLocation = otherLocation
		}
		for _, change := range s.reservationLog(&r) {
			item.UpdateTime = timestamp(change.AtMicros / 1e6)
			if change.Action == "CREATE" {
				item.CreationTime = item.GetUpdateTime()
			}
		}
		if *stated.AutoscaleSlots > 0 {
			item.Autoscale = &pb.Reservation_Autoscale{MaxSlots: *stated.AutoscaleSlots}
		}
		if groups := groupsOf(r.Live.Group); len(groups) > 0 {
			item.ReservationGroup, item.ReservationGroupPath = parent+"/reservationGroups/"+groups[len(groups)-1], groups
		}
		if s.options.EditReservation != nil {
			s.options.EditReservation(item)
		}
		items = append(items, item)
	}
	return items
}

func (s *Service) groups(parent string) (items []proto.Message) {
	listed := map[string]bool{}
	for _, r := range s.inventory.Reservations {
		above := parent
		for _, group := range groupsOf(cmp.Or(r.Live, &history.Settings{}).Group) {
			name := parent + "/reservationGroups/" + group
			if !listed[name] {
				items = append(items, &pb.ReservationGroup{Name: name, ParentGroup: above})
			}
			listed[name], above = true, name
		}
	}
	return items
}

// assignedTo returns the reservations, and "none" as if it were one.
func (s *Service) assignedTo() []history.Reservation {
	none := history.Reservation{Name: history.NoneName, Assignments: s.inventory.Unreserved}
	return append(slices.Clone(s.inventory.Reservations), none)
}

func principalOf(address string) string {
	switch {
	case strings.HasSuffix(address, ".gserviceaccount.com"):
		return "principal://iam.googleapis.com/projects/-/serviceAccounts/" + address
	case strings.Contains(address, "@"):
		return "principal://goog/subject/" + address
	default:
		return address
	}
}

func (s *Service) assignments(parent string) (items []proto.Message) {
	for _, r := range s.assignedTo() {
		var listed []*pb.Assignment
		for _, a := range r.Assignments {
			listed = append(listed, &pb.Assignment{
				Assignee: a.Assignee, JobType: pb.Assignment_JobType(pb.Assignment_JobType_value[a.JobType]),
				Principal: principalOf(a.Principal),
			})
		}
		for _, project := range slices.Sorted(maps.Keys(r.ProjectCaps)) {
			policy := policyOf(r.ProjectCaps[project])
			listed = append(listed, &pb.Assignment{Assignee: "projects/" + project, SchedulingPolicy: policy})
		}
		for i, item := range listed {
			item.Name, item.State = fmt.Sprintf("%s/reservations/%s/assignments/%d", parent, r.Name, i), pb.Assignment_ACTIVE
			if s.options.EditAssignment != nil {
				s.options.EditAssignment(item)
			}
			items = append(items, item)
		}
	}
	return items
}

func (s *Service) commitments(parent string) (items []proto.Message) {
	plan := func(p history.Plan) pb.CapacityCommitment_CommitmentPlan {
		return pb.CapacityCommitment_CommitmentPlan(pb.CapacityCommitment_CommitmentPlan_value[string(p)])
	}
	for _, c := range s.inventory.Commitments {
		if c.State != history.Ended {
			items = append(items, &pb.CapacityCommitment{
				Name:                parent + "/capacityCommitments/" + c.Name,
				SlotCount:           c.Slots,
				Plan:                plan(c.Plan),
				RenewalPlan:         plan(c.RenewalPlan),
				State:               pb.CapacityCommitment_State(pb.CapacityCommitment_State_value[string(c.State)]),
				Edition:             pb.Edition(pb.Edition_value[string(c.Edition)]),
				CommitmentStartTime: timestamp(c.Start),
				CommitmentEndTime:   timestamp(c.End),
			})
		}
	}
	return items
}
