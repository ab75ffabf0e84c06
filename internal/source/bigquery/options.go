package bigquery

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	fluidOption      = "preflight_fluid_autoscaling_reservations"
	fairnessOption   = "enable_reservation_based_fairness"
	noOnDemandOption = "disable_on_demand_billing"
)

// projectOptions is the settings that the Reservation API does not have.
type projectOptions struct {
	fluid              []string
	fairness           bool
	onDemandDisabledBy string // the level at which it is, if it is
}

// fluidChange is a change to the list of reservations with fluid scaling.
type fluidChange struct {
	at            int64
	before, after []string
}

// addOptions adds to an inventory what the administration project's options say, those that it inherits included.
func (s *source) addOptions(ctx context.Context, inventory *history.Inventory) error {
	// Both queries are about today. They run once a day, whether they are answered or refused.
	today := []int64{s.config.lastSettledDay()}
	optionsReader := dayReader[projectOptions]{
		query: query{name: "options", days: today, mayRefuse: true}, decode: decodeOptions,
	}
	options, err := optionsReader.readOne(ctx, s, &s.options)
	if err != nil {
		return err
	}
	inventory.ReservationFairness = options.content.fairness || slices.ContainsFunc(inventory.Reservations, needsFairness)
	switch level := options.content.onDemandDisabledBy; {
	case strings.EqualFold(level, "ORGANIZATION"):
		inventory.OnDemandDisabled = []string{"organizations/"} // The view does not give its number.
	case level != "":
		inventory.OnDemandDisabled = []string{"projects/" + s.config.Project}
	}
	if options.Refused {
		inventory.Findings = append(inventory.Findings, finding.ProjectOptionsUnreadable(s.config.Project))
		if !inventory.ReservationFairness {
			holdRivalBorrowers(inventory)
		}
		return nil
	}
	changesReader := dayReader[[]fluidChange]{
		query: query{name: "option_changes", days: today, mayRefuse: true}, decode: decodeFluidChanges,
	}
	changes, err := changesReader.readOne(ctx, s, &s.fluidChanges)
	if err != nil {
		return err
	}
	for i := range inventory.Reservations {
		r := &inventory.Reservations[i]
		isFluid := slices.Contains(options.content.fluid, r.Name)
		dateFluidScaling(r, isFluid, changes.content, options.ReadAt)
		if isFluid && changes.Refused {
			r.Findings = append(r.Findings, finding.FluidScalingUndated(r.Name, s.config.Project))
		}
	}
	return nil
}

// needsFairness reports whether a reservation has a setting that the service allows only with that option.
func needsFairness(r history.Reservation) bool {
	return r.Live != nil && (r.Live.Group != "" || r.Live.Mode != history.NoScalingMode)
}

// dateFluidScaling follows the changes to the list. Where the last one disagrees
// with today's list, the list holds from the time at which it was read.
func dateFluidScaling(r *history.Reservation, isFluidToday bool, changes []fluidChange, readAt int64) {
	fluid := false
	set := func(since int64, on bool) {
		if on != fluid {
			fluid = on
			r.Amend(since, func(s *history.Settings) { s.Fluid = on })
		}
	}
	if len(changes) == 0 {
		set(0, isFluidToday)
		return
	}
	set(0, slices.Contains(changes[0].before, r.Name))
	for _, change := range changes {
		set(change.at, slices.Contains(change.after, r.Name))
	}
	set(readAt, isFluidToday)
}

// reservationName finds names in a list, whose punctuation Google does not document.
var reservationName = regexp.MustCompile(`[a-z][a-z0-9-]*`)

func namesInList(list string) []string {
	return reservationName.FindAllString(strings.ToLower(list), -1)
}

func decodeOptions(lines []string) (options projectOptions, err error) {
	records, err := decodeJSON[struct {
		Name  string `json:"option_name"`
		Value string `json:"option_value"`
		Level string `json:"option_set_level"`
	}](lines)
	for _, option := range records {
		switch isOn := strings.EqualFold(strings.Trim(option.Value, `"`), "true"); {
		case strings.HasSuffix(option.Name, fluidOption):
			options.fluid = namesInList(option.Value)
		case strings.HasSuffix(option.Name, fairnessOption):
			options.fairness = isOn
		case isOn:
			options.onDemandDisabledBy = option.Level
		}
	}
	return options, err
}

func decodeFluidChanges(lines []string) (changes []fluidChange, err error) {
	for _, line := range lines {
		f := &fields{line: line}
		at := f.amount()
		var lists struct{ Old, New json.RawMessage }
		if err := cmp.Or(f.err, json.Unmarshal([]byte(f.rest()), &lists)); err != nil {
			return nil, err
		}
		changes = append(changes, fluidChange{at, namesInList(string(lists.Old)), namesInList(string(lists.New))})
	}
	slices.SortStableFunc(changes, func(a, b fluidChange) int { return cmp.Compare(a.at, b.at) })
	return changes, nil
}
