package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// sized is a reservation that a recommendation answers for.
type sized struct {
	name    string
	written string       // as the configuration spells it
	known   *reservation // nil if the history has none of its settings
	live    *history.Settings
	limits  Limits
	bounds  sizing.Bounds

	held string           // why the history cannot size it, as a clause; empty if it can
	kept history.Settings // the answer, if it is held
}

// toSize returns the scope's reservations that exist or are named.
func (s *subject) toSize(query RecommendationQuery) (all []sized, err error) {
	written := map[string]string{s.targetName(): cmp.Or(query.Reservation, s.targetName())}
	if s.scope.Edition != "" {
		written = map[string]string{}
		for _, r := range s.pool().neighbors("") {
			written[r.Name] = r.Name
		}
	}
	for _, name := range sortedKeys(query.Overrides) {
		written[strings.ToLower(name)] = name
		other := s.data.inventory.Reservation(strings.ToLower(name))
		if other != nil && editionOf(other.Edition) != s.edition {
			return nil, &ArgumentError{"overrides", fmt.Sprintf(
				"%q is of the %s edition, not %s. Size it with a data source of its own.",
				name, editionOf(other.Edition), s.edition)}
		}
	}
	var floors int64
	for _, name := range sortedKeys(written) {
		r, err := s.sizedOne(query, name, written[name])
		if err != nil {
			return nil, err
		}
		all, floors = append(all, r), floors+max(r.bounds.Floor, r.bounds.BaselineFloor, capacity.Step)
	}
	if len(all) == 0 {
		return nil, cmp.Or(s.missing(), error(&ArgumentError{"edition", fmt.Sprintf(
			"No %s reservation has known settings. Add an export of RESERVATIONS_TIMELINE to history_files, "+
				"or name the reservations in overrides, each with a fallback.", s.edition)}))
	}
	if quota := query.SlotQuota; quota != nil && floors > *quota {
		return nil, &ArgumentError{"slot_quota", fmt.Sprintf(
			"The reservations need at least %d slots between them, by their floors and the least size of %d. "+
				"Raise slot_quota or lower max_slots_floor.", floors, capacity.Step)}
	}
	return all, nil
}

func (s *subject) sizedOne(query RecommendationQuery, name, written string) (r sized, err error) {
	r = sized{
		name:    name,
		written: written,
		known:   s.data.reservation(name),
		limits:  cmp.Or(query.Overrides[written], query.Limits),
	}
	if listed := s.data.inventory.Reservation(name); listed != nil {
		r.live = listed.Live
	}
	r.bounds, err = s.boundsOf(r)
	if err != nil {
		return r, err
	}
	r.held = s.whyHeld(query, r)
	if r.held != "" {
		r.kept, err = s.keep(r)
	}
	return r, err
}

// boundsOf returns the user's and the edition's bounds, in whole steps.
func (s *subject) boundsOf(r sized) (sizing.Bounds, error) {
	b := sizing.Bounds{
		Floor:         history.CeilTo(valueOr(r.limits.MaxSlotsFloor, 0), capacity.Step),
		Ceiling:       history.FloorTo(valueOr(r.limits.MaxSlotsCeiling, MaxSlots), capacity.Step),
		BaselineFloor: history.CeilTo(valueOr(r.limits.BaselineSlotsFloor, 0), capacity.Step),
	}
	if !capacity.HasBaselines(s.edition) {
		b.Ceiling = min(b.Ceiling, capacity.StandardMaxSlots)
	}
	least := b.BaselineFloor
	if r.live != nil && r.live.Mode != history.NoScalingMode && least > 0 {
		least += capacity.Step
	}
	switch {
	case max(b.Floor, capacity.Step) > b.Ceiling:
		return b, &ArgumentError{"max_slots_floor", fmt.Sprintf(
			"%s can have no size: it needs at least %d slots and may have at most %d, in steps of %d. "+
				"Lower max_slots_floor or raise max_slots_ceiling. The Standard edition stops at %d.",
			s.named(r.written), max(b.Floor, capacity.Step), b.Ceiling, capacity.Step, capacity.StandardMaxSlots)}
	case b.BaselineFloor > 0 && !capacity.HasBaselines(s.edition):
		return b, &ArgumentError{
			"baseline_slots_floor",
			"The Standard edition has no baseline. Leave baseline_slots_floor out.",
		}
	case least > b.Ceiling:
		return b, &ArgumentError{"baseline_slots_floor", fmt.Sprintf(
			"%s can have no size: its baseline needs a maximum of at least %d slots, and it may have at most %d. "+
				"Lower baseline_slots_floor or raise max_slots_ceiling.", s.named(r.written), least, b.Ceiling)}
	}
	return b, nil
}

// streamsOf returns the work that a reservation is sized for.
func (s *subject) streamsOf(r sized) []history.Stream {
	if s.scope.Edition == "" {
		return s.streams
	}
	return s.data.ranIn(r.name)
}

// silentTargets says if project_targets names projects that have no job anywhere.
func (s *subject) silentTargets(query RecommendationQuery) []finding.Finding {
	seen, _ := s.data.projects(s.data.totals.SortedStreams())
	silent := where(sortedKeys(query.ProjectTargets), func(id string) bool { return seen[id] == history.ProjectTotals{} })
	if len(silent) == 0 {
		return nil
	}
	return []finding.Finding{finding.ProjectWithoutJobs(silent, "project_targets")}
}

// whyHeld returns why the history cannot size a reservation, as a clause, or nothing if it can.
func (s *subject) whyHeld(query RecommendationQuery, r sized) string {
	d, streams := s.data, s.streamsOf(r)
	findings := slices.Concat(d.inventory.Findings, s.coverageFindings(), s.silentTargets(query))
	if r.known != nil {
		findings = append(findings, r.known.gapFindings()...)
	}
	holds := where(finding.Accept(findings, s.scope.AcceptFindings), func(f finding.Finding) bool {
		return f.Gravity == finding.Holds
	})
	hasJobs := slices.ContainsFunc(streams, func(stream history.Stream) bool {
		return len(d.totals.Streams[stream].Durations) > 0
	})
	scheduled := false
	if r.known != nil {
		_, scheduled = r.known.timer(s.scope)
	}
	switch days := s.daysOfHistory(r); {
	case d.settingsUnknown(r.name):
		return "its settings are not in the history"
	case r.known != nil && r.known.Standby:
		return "it is the standby of a failover reservation"
	case !hasJobs:
		return "the window has no finished job of it"
	case d.work(streams).SlotMs == 0:
		return "none of its jobs used any slots"
	case s.scope.Edition != "" && r.live == nil:
		return "it has been deleted"
	case r.live != nil && r.known.emptied() && len(s.scope.Projects) == 0:
		return "it has been left with no slots"
	case scheduled:
		return "it is resized on a schedule (" + string(finding.ResizedOnScheduleCode) + ")"
	case len(holds) > 0:
		return fmt.Sprintf("the history cannot be relied on (%s)", holds[0].Code)
	case days < query.MinDays:
		return fmt.Sprintf("it has %s days of history, and min_days is %v", finding.Days(days), query.MinDays)
	default:
		return ""
	}
}

// daysOfHistory returns how long a reservation's work is known for. Suspect gaps do not count.
func (s *subject) daysOfHistory(r sized) float64 {
	window := s.data.window()
	seconds := window.Seconds()
	if s.scope.Edition != "" && r.known != nil {
		seconds = r.known.lifeSeconds()
	}
	if !s.scope.accepts(finding.HistoryGapCode) {
		gaps := slices.Concat(s.scope.Exclude, s.data.gaps(s.data.load(s.streamsOf(r))))
		seconds = min(seconds, history.NewWindow(window.Period, gaps...).Seconds())
	}
	return float64(seconds) / history.Day
}

// keep returns a held reservation's live settings, or else its fallback, within its bounds.
func (s *subject) keep(r sized) (settings history.Settings, err error) {
	switch fallback := r.limits.Fallback; {
	case r.live != nil:
		settings = *r.live
	case fallback == nil:
		return settings, cmp.Or(s.missing(), s.withoutSettings(), error(&ArgumentError{"fallback", fmt.Sprintf(
			"%s cannot be sized, because %s, and there are no settings to keep. Set fallback to the size to use until "+
				"there is enough history, or lower min_days if it is only short.", s.named(r.written), r.held)}))
	case !capacity.HasBaselines(s.edition) && fallback.BaselineSlots > 0:
		return settings, &ArgumentError{
			"fallback",
			"The Standard edition has no baseline. Set the fallback's baseline_slots to 0.",
		}
	default:
		settings.Baseline, settings.MaxSlots = fallback.BaselineSlots, fallback.BaselineSlots+fallback.AutoscaleMaxSlots
	}
	if r.excludes(settings) {
		bounds := r.bounds
		bounds.BaselineFloor = max(bounds.BaselineFloor, settings.Baseline)
		size := bounds.Nearest(scenario.SizeOf(settings), s.edition, settings.Mode)
		settings.Baseline, settings.MaxSlots = size.Baseline, size.Max
	}
	return capacity.InEdition(s.edition, settings), nil
}

// excludes reports whether some settings are out of the bounds as they were given.
func (r sized) excludes(s history.Settings) bool {
	return s.MaxSlots < valueOr(r.limits.MaxSlotsFloor, 0) || s.Baseline < valueOr(r.limits.BaselineSlotsFloor, 0) ||
		s.MaxSlots > valueOr(r.limits.MaxSlotsCeiling, r.bounds.Ceiling)
}

func (r sized) free() bool { return r.held == "" }

func writtenNames(all []sized) (names []string) {
	for _, r := range all {
		names = append(names, r.written)
	}
	return names
}
