package scenario

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Google's limits on one administration project in one location.
const (
	maxReservations         = 200
	maxStandardReservations = 10

	// ContinuousMaxSlots is the most that a reservation for continuous queries may have, until Google raises that.
	ContinuousMaxSlots = 500
	// SlotsPerContinuousQuery is the least that it needs for each.
	SlotsPerContinuousQuery = 10
)

// MostSlots returns the largest maximum that an edition allows, whatever the quota.
func MostSlots(edition history.Edition) int64 {
	if edition == history.Standard {
		return capacity.StandardMaxSlots
	}
	return math.MaxInt64
}

var reservationName = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,62}[a-z0-9])?$`)

// Refusal is why Google would refuse a change.
type Refusal struct {
	Address string
	Setting string // as a proposal names it; empty for the whole
	Clause  string // goes on from the address, and ends with the remedy
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(r.Address+"."+r.Setting, ".") + " " + r.Clause
}

func refusal(origin Origin, setting, format string, args ...any) error {
	return &Refusal{origin.Address, setting, fmt.Sprintf(format, args...)}
}

// CheckStandard returns why the Standard edition does not allow a reservation's settings and assignments, or nil.
func (s Scenario) CheckStandard(origin Origin, place int) error {
	r, count := s.Reservations[place], 0
	for _, other := range s.Reservations {
		if other.Edition == history.Standard && !other.Absent {
			count++
		}
	}
	unfit := slices.ContainsFunc(s.Rules.To(r.Name), func(a Assignment) bool {
		return a.JobType != history.QueryJobs && a.JobType != history.PipelineJobs ||
			!strings.HasPrefix(a.Assignee, projectPrefix)
	})
	switch {
	case r.Edition != history.Standard:
		return nil
	case r.Baseline > 0:
		return refusal(origin, "baseline_slots",
			"would be %d, but the Standard edition has no baseline. Set it to 0.", r.Baseline)
	case r.Concurrency > 0:
		return refusal(origin, "target_job_concurrency", "would be %d, but the Standard edition has no such target. "+
			"Set it to 0.", r.Concurrency)
	case r.Mode != history.NoScalingMode && r.Mode != history.AutoscaleOnly:
		return refusal(origin, "scaling_mode",
			"would be %s, but the Standard edition has only AUTOSCALE_ONLY. Use that.", r.Mode)
	case r.Group != "" || r.Failover:
		return refusal(origin, "",
			"is in a group or has a secondary location, which the Standard edition lacks. Keep its edition.")
	case unfit:
		return refusal(origin, "", "leaves the Standard reservation %q with an assignment that it cannot take. "+
			"It takes only QUERY and PIPELINE assignments, and only of projects.", r.Name)
	case count > maxStandardReservations:
		return refusal(origin, "", "makes %d Standard reservations, and a project may have %d. Use fewer.",
			count, maxStandardReservations)
	default:
		return nil
	}
}

// refusalOf returns why Google would refuse what a change makes of a reservation, or nil.
func (s Scenario) refusalOf(today Scenario, c ReservationChange) error {
	name := strings.ToLower(c.Name)
	place := s.Index(name)
	today = today.Adding(name, history.Enterprise)
	before, after := today.Reservations[today.Index(name)], s.Reservations[place]
	sizeSetting := "max_slots"
	if after.Mode == history.NoScalingMode {
		sizeSetting = "autoscale_max_slots"
	}
	listed, above, pool := s.location.Inventory.Reservation(name), after.MaxSlots-after.Baseline, s.Pool(after.Edition)
	switch {
	case after.Absent && s.Work != nil && len(s.Rules.To(name)) > 0:
		return refusal(c.Origin, "", "is deleted while %s is still assigned to it. Move or delete that assignment too.",
			s.Rules.To(name)[0].Assignee)
	case after.Absent:
		return nil
	case listed != nil && listed.Standby && after != before:
		return refusal(c.Origin, "", "is the standby of a failover reservation. Change it in its primary location.")
	case before.Absent && !reservationName.MatchString(name):
		return refusal(c.Origin, "", "is not a name that BigQuery accepts. Use up to 64 letters, digits and dashes, "+
			"starting with a letter and not ending in a dash.")
	case before.Absent && len(s.Reservations) > maxReservations:
		return refusal(c.Origin, "",
			"is one more than the %d reservations that a project may have. Use fewer.", maxReservations)
	case s.Rules.TakesContinuous(name) && after.MaxSlots > max(ContinuousMaxSlots, before.MaxSlots):
		return refusal(c.Origin, "", "would have %d slots, but one that runs continuous queries may have at most %d. "+
			"Lower its maximum.", after.MaxSlots, ContinuousMaxSlots)
	case after.MaxSlots > MostSlots(after.Edition) &&
		(after.MaxSlots > before.MaxSlots || after.Edition != before.Edition):
		return refusal(c.Origin, sizeSetting, "would be %d, but a reservation of its edition has at most %d slots. Lower it.",
			after.MaxSlots, MostSlots(after.Edition))
	// Committed slots may be split among baselines in any amounts.
	case after.Baseline != before.Baseline && after.Baseline%capacity.Step != 0 && pool.Baseline() > pool.Committed:
		return refusal(c.Origin, "baseline_slots", "is %d. Beyond commitments, slots come in steps of %d, so use %d or %d.",
			after.Baseline, capacity.Step, history.FloorTo(after.Baseline, capacity.Step),
			history.CeilTo(after.Baseline, capacity.Step))
	case above > 0 && above != before.MaxSlots-before.Baseline && above%capacity.Step != 0:
		return refusal(c.Origin, sizeSetting,
			"leaves %d slots above the baseline. They come in steps of %d, so leave %d or %d.",
			above, capacity.Step, history.FloorTo(above, capacity.Step), history.CeilTo(above, capacity.Step))
	}
	if s.Work == nil {
		s.Rules = Rules{} // The change may still move its assignments.
	}
	return cmp.Or(s.CheckStandard(c.Origin, place), scalingModeRefusal(c, before, after))
}

func scalingModeRefusal(c ReservationChange, before, r Reservation) error {
	givenMax := valueOr(c.MaxSlots, 0)
	switch {
	case r.Mode == history.NoScalingMode && givenMax != 0 && givenMax != r.MaxSlots:
		return refusal(c.Origin, "max_slots", "takes effect only with a scaling_mode. Set one, or use autoscale_max_slots, "+
			"which leaves the baseline out.")
	case r.Mode == history.NoScalingMode:
		return nil
	case valueOr(c.AutoscaleMaxSlots, 0) != 0:
		return refusal(c.Origin, "autoscale_max_slots", "cannot be set under the scaling mode %s. Use max_slots, "+
			"which includes the baseline.", r.Mode)
	case before.Mode == history.NoScalingMode && givenMax == 0:
		return refusal(c.Origin, "max_slots",
			"is needed with a scaling_mode. Set it to the most slots that it may use in all.")
	case r.MaxSlots <= r.Baseline:
		return refusal(c.Origin, "max_slots", "would be %d, and must be above the baseline of %d. "+
			"Raise it, or lower the baseline.", r.MaxSlots, r.Baseline)
	case r.IgnoreIdle != (r.Mode == history.AutoscaleOnly) && r != before:
		return refusal(c.Origin, "ignore_idle_slots", "would be %t, which %s does not allow. Set it to %t.",
			r.IgnoreIdle, r.Mode, !r.IgnoreIdle)
	default:
		return nil
	}
}

// refusalOfWork returns an error if a change makes an assignment that Google refuses, or leaves jobs with no slots.
func (s Scenario) refusalOfWork(today Scenario, change *Change) error {
	for place := 0; place < len(s.Reservations) && s.Work != nil; place++ {
		r, origin := s.Reservations[place], change.originOf(s.Reservations[place].Name)
		assignments, workloads := s.Rules.To(r.Name), s.WorkloadsIn(place)
		if !slices.Equal(assignments, today.Rules.To(r.Name)) {
			if err := s.CheckStandard(origin, place); err != nil {
				return err
			}
			if s.Rules.TakesContinuous(r.Name) &&
				slices.ContainsFunc(assignments, func(a Assignment) bool { return a.JobType != history.ContinuousJobs }) {
				return refusal(origin, "", "mixes continuous queries with other jobs in %q. Give them a reservation each.", r.Name)
			}
		}
		wasSo := place < len(today.Reservations) && today.Reach(place) == 0 &&
			slices.Equal(workloads, today.WorkloadsIn(place))
		if len(workloads) > 0 && s.Reach(place) == 0 && r.Schedule == nil && !wasSo {
			return refusal(origin, "", "leaves %q with no slots for the jobs of %s. Give it a baseline or autoscaling, "+
				"or move those projects.", r.Name, finding.Quoted(s.Work.Projects(workloads)))
		}
	}
	return nil
}

// originOf returns the first part of a change that is about a reservation, or else its first of any.
func (c *Change) originOf(name string) (origin Origin) {
	for _, r := range c.Reservations {
		origin = cmp.Or(origin, r.Origin)
		if strings.EqualFold(r.Name, name) {
			return r.Origin
		}
	}
	for _, a := range c.Assignments {
		origin = cmp.Or(origin, a.Origin)
		if strings.EqualFold(a.Reservation, name) && !a.Deleted {
			return a.Origin
		}
	}
	return cmp.Or(origin, Origin{Address: "The change"})
}
