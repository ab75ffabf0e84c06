package provider

import (
	"cmp"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
)

// limitsModel is a reservation's targets, bounds and fallback.
type limitsModel struct {
	MaxSlowdownPercent *float64       `tfsdk:"max_slowdown_percent"`
	MaxP95Seconds      *float64       `tfsdk:"max_p95_seconds"`
	MaxSlotsFloor      *int64         `tfsdk:"max_slots_floor"`
	MaxSlotsCeiling    *int64         `tfsdk:"max_slots_ceiling"`
	BaselineSlotsFloor *int64         `tfsdk:"baseline_slots_floor"`
	Fallback           *fallbackModel `tfsdk:"fallback"`
}

type fallbackModel struct {
	BaselineSlots     int64 `tfsdk:"baseline_slots"`
	AutoscaleMaxSlots int64 `tfsdk:"autoscale_max_slots"`
}

type projectTargetModel struct {
	MaxSlowdownPercent *float64 `tfsdk:"max_slowdown_percent"`
	MaxP95Seconds      *float64 `tfsdk:"max_p95_seconds"`
	MaxPipelineMinutes *float64 `tfsdk:"max_pipeline_minutes"`
}

// speedTargets are the targets that a reservation and a project can both have.
func speedTargets(whose, byDefault string) object {
	return object{
		"max_slowdown_percent": optionalKey(notNegative, "A target: the "+whose+" jobs may take at most this many percent "+
			"longer than they would with unlimited slots. It must hold both for all jobs together and for the faster half "+
			"of them."+byDefault),
		"max_p95_seconds": optionalKey(positive, "A target: 95% of the "+whose+" jobs must finish within this many "+
			"seconds."+byDefault),
	}
}

const noneByDefault = " By default there is none."

func projectTargetKeys() object {
	keys := speedTargets("project's", noneByDefault)
	keys["max_pipeline_minutes"] = optionalKey(positive, "A target: the project's longest pipeline run must finish "+
		"within this many minutes."+noneByDefault)
	return keys
}

func limitKeys(byDefault string) object {
	bound := inSlots + " This bound holds even if a target or another rule calls for something else." + byDefault
	keys := object{
		"max_slots_floor": optionalKey(slotsFrom(0), "The smallest `max_slots` to recommend for a reservation"+bound),
		"max_slots_ceiling": optionalKey(slotsFrom(capacity.Step),
			"The largest `max_slots` to recommend for a reservation"+bound),
		"baseline_slots_floor": optionalKey(slotsFrom(0),
			"The smallest `baseline_slots` to recommend for a reservation"+bound),
		"fallback": optionalKey(object{
			"baseline_slots": {
				shape: slotsFrom(0), description: "The baseline" + inSlots + " The default is 0.", googleName: "slot_capacity",
			},
			"autoscale_max_slots": optionalKey(slotsFrom(0), "The most that autoscaling may add to the baseline"+inSlots+
				" The default is 0."),
		}, "The size to return, with a warning, for a reservation that has too little history and no settings to keep, "+
			"such as one that does not exist yet. Without a fallback, that is an error."+byDefault),
	}
	maps.Copy(keys, speedTargets("reservation's", byDefault))
	return keys
}

// limitArguments are the keys of an override as top-level arguments.
func limitArguments() attributes {
	arguments := attributes{}
	for name, k := range limitKeys(noneByDefault) {
		if rule, isNumber := k.shape.(numberRule); isNumber {
			arguments[name] = optionalNumber(k.description, rule)
		} else {
			arguments[name] = optionalShape(k.shape, k.description)
		}
	}
	return arguments
}

// limits inherits whatever is not set, and checks that the bounds leave room for a size.
func (m limitsModel) limits(inherited estimate.Limits, at path.Path, problems *diag.Diagnostics) estimate.Limits {
	limits := estimate.Limits{
		MaxSlowdownPercent: cmp.Or(m.MaxSlowdownPercent, inherited.MaxSlowdownPercent),
		MaxP95Seconds:      cmp.Or(m.MaxP95Seconds, inherited.MaxP95Seconds),
		MaxSlotsFloor:      cmp.Or(m.MaxSlotsFloor, inherited.MaxSlotsFloor),
		MaxSlotsCeiling:    cmp.Or(m.MaxSlotsCeiling, inherited.MaxSlotsCeiling),
		BaselineSlotsFloor: cmp.Or(m.BaselineSlotsFloor, inherited.BaselineSlotsFloor),
		Fallback:           cmp.Or((*estimate.Fallback)(m.Fallback), inherited.Fallback),
	}
	if m.Fallback != nil && *m.Fallback == (fallbackModel{}) {
		problems.Append(invalid(at.AtName("fallback"),
			"has no slots. Set baseline_slots or autoscale_max_slots to at least %d.", capacity.Step))
	}

	// The error goes to an argument that is written here, and not to one that is inherited.
	ceiling := valueOr(limits.MaxSlotsCeiling, estimate.MaxSlots)
	checkFloor := func(name string, written *int64, floor int64) {
		const remedy = "Lower the floor or raise the ceiling."
		switch {
		case floor <= ceiling:
		case written != nil:
			problems.Append(invalid(at.AtName(name),
				"is %d, above the max_slots_ceiling of %d. %s", floor, ceiling, remedy))
		case m.MaxSlotsCeiling != nil:
			problems.Append(invalid(at.AtName("max_slots_ceiling"),
				"is %d, below the %s of %d. %s", ceiling, name, floor, remedy))
		}
	}
	checkFloor("max_slots_floor", m.MaxSlotsFloor, valueOr(limits.MaxSlotsFloor, 0))
	checkFloor("baseline_slots_floor", m.BaselineSlotsFloor, valueOr(limits.BaselineSlotsFloor, 0))
	return limits
}
