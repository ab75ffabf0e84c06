package fake

import (
	"cmp"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// longAgo dates what a history leaves undated. It is 2015-01-01.
const longAgo = 1_420_070_400

// logDays is how long the change views remember what was deleted.
const logDays = 41

func stated(r *history.Reservation, s history.Settings) ledger.Stated {
	stated := ledger.Stated{
		Edition: new(string(r.Edition)), Baseline: &s.Baseline, IgnoreIdleSlots: &s.IgnoreIdle, GroupPath: s.Group,
	}
	if s.Mode == history.NoScalingMode {
		stated.AutoscaleSlots = new(s.MaxSlots - s.Baseline)
	} else {
		stated.AutoscaleSlots, stated.CappedSlots, stated.ScalingMode = new(int64(0)), &s.MaxSlots, new(string(s.Mode))
	}
	return stated
}

func (s *Service) reservationLog(r *history.Reservation) (log []ledger.Sighting) {
	action := ledger.Create
	for _, change := range r.Changes {
		if change.Deleted {
			action = ledger.Delete
		}
		at, settings := cmp.Or(change.At, r.Created, longAgo), stated(r, change.Settings)
		settings.Concurrency, settings.PrimaryLocation = &change.Concurrency, s.primaryLocation(r, at)
		log = append(log, ledger.Sighting{AtMicros: at * 1e6, Action: action, Stated: settings})
		action = ledger.Update
		if change.Deleted {
			action = ledger.Create
			if change.At+logDays*history.Day < s.options.Now.Unix() {
				log = nil
			}
		}
	}
	return log
}

// otherLocation has the primary of each standby.
const otherLocation = "antarctica-south1"

// primaryLocation is empty for a reservation that has no standby.
func (s *Service) primaryLocation(r *history.Reservation, second int64) string {
	switch promoted := s.options.Promoted[r.Name]; {
	case r.Standby, second < promoted:
		return otherLocation
	case promoted != 0, r.Failover:
		return s.inventory.Location
	default:
		return ""
	}
}

func commitmentLog(c *history.Commitment) (log []ledger.CommitmentRow) {
	action := ledger.Create
	for _, change := range c.Changes {
		if change.Slots == 0 {
			action = ledger.Delete
		}
		log = append(log, ledger.CommitmentRow{
			AtMicros:    cmp.Or(change.At, longAgo) * 1e6,
			Action:      action,
			State:       history.Active,
			Edition:     string(c.Edition),
			Plan:        cmp.Or(change.Plan, c.Plan),
			RenewalPlan: c.RenewalPlan,
			Slots:       cmp.Or(change.Slots, c.Slots),
			Start:       c.Start,
			End:         c.End,
		})
		action = ledger.Update
	}
	return log
}

func groupsOf(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}

func (s *Service) settingsRow(name string, stated ledger.Stated) row {
	var groups []z.Value
	for _, group := range groupsOf(stated.GroupPath) {
		groups = append(groups, text(group))
	}
	return row{
		"project_id":             text(s.inventory.Project),
		"reservation_name":       text(name),
		"edition":                {String: stated.Edition},
		"slot_capacity":          {Int64: stated.Baseline},
		"slots_assigned":         {Int64: stated.Baseline},
		"max_slots":              {Int64: stated.CappedSlots},
		"autoscale":              z.Struct(integer(0), z.Value{Int64: stated.AutoscaleSlots}),
		"scaling_mode":           {String: stated.ScalingMode},
		"ignore_idle_slots":      {Bool: stated.IgnoreIdleSlots},
		"reservation_group_path": z.Array(groups...),
		"target_job_concurrency": {Int64: stated.Concurrency},
		"primary_location":       text(stated.PrimaryLocation),
	}
}

func (s *Service) reservationChangesRows() (rows []row) {
	for _, reservation := range s.inventory.Reservations {
		for _, change := range s.reservationLog(&reservation) {
			r := s.settingsRow(reservation.Name, change.Stated)
			r["change_timestamp"], r["action"] = instantMs(change.AtMicros/1000), text(change.Action)
			rows = append(rows, r)
			if change.Action != ledger.Delete { // the autoscaler logs its steps too
				step := s.settingsRow(reservation.Name, change.Stated)
				step["change_timestamp"], step["action"] = instantMs(change.AtMicros/1000+500), text(ledger.Update)
				step["autoscale"] = z.Struct(integer(50), z.Value{Int64: change.Stated.AutoscaleSlots})
				rows = append(rows, step)
			}
		}
	}
	return rows
}

// reservationsTimelineRows has a row for each billed minute of the history. As in
// recordings of the service, most leave out some settings.
func (s *Service) reservationsTimelineRows() (rows []row) {
	for _, reservation := range s.inventory.Reservations {
		var previous *history.Settings
		for _, minute := range s.recorded.Billed[reservation.Name] {
			settings, exists := reservation.At(minute.Start)
			if !exists {
				continue
			}
			r := s.settingsRow(reservation.Name, stated(&reservation, settings))
			r["period_start"], r["reservation_id"] = instant(minute.Start), text(s.reservationID(reservation.Name))
			r["is_creation_region"] = boolean(s.primaryLocation(&reservation, longAgo) != otherLocation)
			maxSlots := r["autoscale"].Struct.Fields[1]
			if policy := policyOf(settings.ProjectCap); policy != nil {
				r["scheduling_policy"] = z.Struct(z.Value{Int64: policy.MaxSlots}, z.Value{Int64: policy.Concurrency})
			}
			if previous != nil && *previous == settings && minute.SlotSeconds == 0 {
				r["slot_capacity"], r["scheduling_policy"], maxSlots = z.Value{}, z.Value{}, z.Value{}
			}
			addBill(r, minute, maxSlots)
			rows, previous = append(rows, r), &settings
		}
	}
	return rows
}

// addBill fills in a minute's autoscaling. As in recordings of the service, period_autoscale_slot_seconds
// falls short of the levels. To spare the evaluator, two entries stand for the sixty of per_second_details.
func addBill(r row, m history.BilledMinute, maxSlots z.Value) {
	var level z.Value
	r["period_autoscale_slot_seconds"] = integer(m.SlotSeconds / (1 + bit(m.Exact)))
	detail := func(autoscaled int64, borrowed, lent z.Value) z.Value {
		return z.Struct(instant(m.Start), integer(autoscaled), maxSlots, z.Value{}, z.Value{}, borrowed, lent)
	}
	switch steady := m.SlotSeconds%(50*history.Minute) == 0 && m.Borrowed+m.Lent == 0; {
	case m.Exact && steady:
		level = integer(m.SlotSeconds / history.Minute)
	case m.Exact:
		level = integer(0)
		r["per_second_details"] = z.Array(
			detail(m.SlotSeconds/3, integer(m.Borrowed), z.Value{}),
			detail(m.SlotSeconds-m.SlotSeconds/3, z.Value{}, integer(m.Lent)))
	}
	r["autoscale"] = z.Struct(level, maxSlots)
}

func (s *Service) commitmentChangesRows() (rows []row) {
	for _, c := range s.inventory.Commitments {
		for _, change := range commitmentLog(&c) {
			rows = append(rows, row{
				"change_timestamp":       instantMs(change.AtMicros / 1000),
				"action":                 text(change.Action),
				"project_id":             text(s.inventory.Project),
				"capacity_commitment_id": text(c.Name),
				"commitment_plan":        text(change.Plan),
				"renewal_plan":           text(change.RenewalPlan),
				"state":                  text(change.State),
				"edition":                text(change.Edition),
				"slot_count":             integer(change.Slots),
				"commitment_start_time":  instant(change.Start),
				"commitment_end_time":    instant(change.End),
				"is_flat_rate":           boolean(false),
			})
		}
	}
	return rows
}

func (s *Service) assignmentsRows() (rows []row) {
	for _, r := range s.assignedTo() {
		for _, a := range r.Assignments {
			kind, id, _ := strings.Cut(a.Assignee, "s/")
			rows = append(rows, row{
				"project_id": text(s.inventory.Project), "reservation_name": text(r.Name), "job_type": text(a.JobType),
				"assignee_type": text(strings.ToUpper(kind)), "assignee_id": text(id),
				"principal": text(principalOf(a.Principal)),
			})
		}
	}
	return rows
}
