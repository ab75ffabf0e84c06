package estimate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// sized is a reservation that a recommendation answers for.
type sized struct {
	name    string
	written string             // as the configuration spells it
	known   *usage.Reservation // nil if the history has none of its settings
	live    *history.Settings
	limits  Limits
	bounds  sizing.Bounds

	held string           // why the history cannot size it, as a clause; empty if it can
	kept history.Settings // the answer, if it is held
}

// assess finds the scope's reservations that exist or are named, and which of them the history can size.
func assess(l *loaded, query RecommendationQuery) (*assessment, error) {
	a := &assessment{loaded: l, query: query}
	a.trust = l.trust.Gaps(l.Scope).With(trust.Silent(l.Location, sortedKeys(query.ProjectTargets), "project_targets")...)
	written := map[string]string{l.Target(): cmp.Or(query.Reservation, l.Target())}
	if l.Edition != "" {
		written = map[string]string{}
		for _, r := range l.Pool.Live() {
			written[r.Name] = r.Name
		}
		for _, r := range l.today.Reservations {
			if r.Edition == l.Edition && len(l.Pool.Live()) == 0 { // It is between two of its lives.
				written[r.Name] = r.Name
			}
		}
	}
	for _, name := range sortedKeys(query.Overrides) {
		written[strings.ToLower(name)] = name
		other := l.Location.Inventory.Reservation(strings.ToLower(name))
		if other != nil && usage.EditionOf(other.Edition) != l.Pool.Edition {
			return nil, &ArgumentError{"overrides", fmt.Sprintf(
				"%q is of the %s edition, not %s. Size it with a data source of its own.",
				name, usage.EditionOf(other.Edition), l.Pool.Edition)}
		}
	}
	var floors int64
	for _, name := range sortedKeys(written) {
		r, err := sizedOne(a, name, written[name])
		if err != nil {
			return nil, err
		}
		a.all, floors = append(a.all, r), floors+max(r.bounds.Floor, r.bounds.BaselineFloor, capacity.Step)
	}
	if len(a.all) == 0 {
		return nil, cmp.Or(l.missing(), error(&ArgumentError{"edition", fmt.Sprintf(
			"No %s reservation has known settings. Add an export of RESERVATIONS_TIMELINE to history_files, "+
				"or name the reservations in overrides, each with a fallback.", l.Pool.Edition)}))
	}
	if quota := query.SlotQuota; quota != nil && floors > *quota {
		return nil, &ArgumentError{"slot_quota", fmt.Sprintf(
			"The reservations need at least %d slots between them, by their floors and the least size of %d. "+
				"Raise slot_quota or lower max_slots_floor.", floors, capacity.Step)}
	}
	return a, checkProjectTargets(a)
}

// checkProjectTargets returns an error if a target is for a project that runs jobs, but only outside the scope.
func checkProjectTargets(a *assessment) error {
	l, within := a.loaded, a.loaded.Streams.Projects()
	for _, r := range a.all {
		for _, id := range l.today.Rules.ProjectsIn(r.name) {
			within[id] = history.ProjectTotals{}
		}
	}
	everywhere := l.Location.Streams.Projects()
	for _, id := range sortedKeys(a.query.ProjectTargets) {
		if _, isWithin := within[id]; !isWithin && everywhere[id] != (history.ProjectTotals{}) {
			return &ArgumentError{"project_targets", fmt.Sprintf("Project %q runs its jobs outside this scope, so no size "+
				"here can hold it to a target. Give the target to the data source that sizes its reservation.", id)}
		}
	}
	return nil
}

func sizedOne(a *assessment, name, written string) (r sized, err error) {
	l := a.loaded
	r = sized{name: name, written: written, known: l.Location.Reservation(name)}
	r.limits = cmp.Or(a.query.Overrides[written], a.query.Limits)
	if listed := l.Location.Inventory.Reservation(name); listed != nil {
		r.live = listed.Live
	}
	if r.live == nil && l.today.Index(name) >= 0 { // It is between two of its lives.
		r.live = new(r.known.Latest())
	}
	if r.bounds, err = boundsOf(l, r); err != nil {
		return r, err
	}
	if r.held = whyHeld(a, r); r.held != "" {
		r.kept, err = keep(l, r)
	}
	return r, err
}

// boundsOf returns the user's and the edition's bounds, in whole steps.
func boundsOf(l *loaded, r sized) (sizing.Bounds, error) {
	b := sizing.Bounds{
		Floor:         history.CeilTo(valueOr(r.limits.MaxSlotsFloor, 0), capacity.Step),
		Ceiling:       history.FloorTo(valueOr(r.limits.MaxSlotsCeiling, MaxSlots), capacity.Step),
		BaselineFloor: history.CeilTo(valueOr(r.limits.BaselineSlotsFloor, 0), capacity.Step),
	}
	b.Ceiling = min(b.Ceiling, scenario.MostSlots(l.Pool.Edition))
	least := b.BaselineFloor
	if r.live != nil && r.live.Mode != history.NoScalingMode && least > 0 {
		least += capacity.Step
	}
	switch {
	case max(b.Floor, capacity.Step) > b.Ceiling:
		return b, &ArgumentError{"max_slots_floor", fmt.Sprintf(
			"%s can have no size: it needs at least %d slots and may have at most %d, in steps of %d. "+
				"Lower max_slots_floor or raise max_slots_ceiling. The Standard edition stops at %d.",
			l.named(r.written), max(b.Floor, capacity.Step), b.Ceiling, capacity.Step, capacity.StandardMaxSlots)}
	case b.BaselineFloor > 0 && !capacity.HasBaselines(l.Pool.Edition):
		return b, &ArgumentError{
			"baseline_slots_floor",
			"The Standard edition has no baseline. Leave baseline_slots_floor out.",
		}
	case least > b.Ceiling:
		return b, &ArgumentError{"baseline_slots_floor", fmt.Sprintf(
			"%s can have no size: its baseline needs a maximum of at least %d slots, and it may have at most %d. "+
				"Lower baseline_slots_floor or raise max_slots_ceiling.", l.named(r.written), least, b.Ceiling)}
	}
	return b, nil
}

// whyHeld returns why the history cannot size a reservation, as a clause, or nothing if it can.
func whyHeld(a *assessment, r sized) string {
	l, effect := a.loaded, a.trust.EffectOn(r.name)
	streams, seconds := l.Streams, l.Location.Window().Seconds()
	if l.Edition != "" {
		streams = streams.In(r.name)
	}
	if l.Edition != "" && r.known != nil {
		seconds = r.known.LifeSeconds()
	}
	switch days := float64(seconds-effect.GapSeconds) / history.Day; {
	case l.Location.SettingsUnknown(r.name):
		return "its settings are not in the history"
	case r.known != nil && r.known.Standby:
		return "it is the standby of a failover reservation"
	case len(streams.Finished()) == 0:
		return "the window has no finished job of it"
	case streams.Work().SlotMs == 0:
		return "none of its jobs used any slots"
	case l.Edition != "" && r.live == nil:
		return "it has been deleted"
	case r.live != nil && l.today.IsGone(r.name) && len(l.Projects) == 0:
		return "it has been left with no slots"
	case effect.Hold != "":
		return effect.Hold
	case days < a.query.MinDays:
		return fmt.Sprintf("it has %s days of history, and min_days is %v", finding.Days(days), a.query.MinDays)
	default:
		return ""
	}
}

// keep returns a held reservation's live settings, or else its fallback, within its bounds.
func keep(l *loaded, r sized) (settings history.Settings, err error) {
	switch fallback := r.limits.Fallback; {
	case r.live != nil:
		settings = *r.live
	case fallback == nil:
		return settings, cmp.Or(l.missing(), l.withoutSettings(), error(&ArgumentError{"fallback", fmt.Sprintf(
			"%s cannot be sized, because %s, and there are no settings to keep. Set fallback to the size to use until "+
				"there is enough history, or lower min_days if it is only short.", l.named(r.written), r.held)}))
	case !capacity.HasBaselines(l.Pool.Edition) && fallback.BaselineSlots > 0:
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
		size := bounds.Nearest(scenario.SizeOf(settings), l.Pool.Edition, settings.Mode)
		settings.Baseline, settings.MaxSlots = size.Baseline, size.Max
	}
	return capacity.InEdition(l.Pool.Edition, settings), nil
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

func namesOf(all []sized) (names []string) {
	for _, r := range all {
		names = append(names, r.name)
	}
	return names
}
