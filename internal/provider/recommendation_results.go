package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

const nullWithoutHistory = " It is null if there is no history to replay."

func recommendationResults() attributes {
	return merged(sizeResults(), assumedResults(" With `edition`, it is null here and given in "+
		"`reservations`."), adviceResults(), purchaseResults(), bestResults())
}

// assumedResults leaves out the edition, which at the top level is also an argument.
func assumedResults(forEdition string) attributes {
	return attributes{
		"ignore_idle_slots": computedFlag("The value of `ignore_idle_slots` that the estimate assumed. Apply it together " +
			"with the slots." + forEdition),
		"scaling_mode": computedText("The `scaling_mode` that the estimate assumed, or null for none. Apply it together " +
			"with the slots." + forEdition),
	}
}

func adviceResults() attributes {
	return attributes{
		"status": computedText("What to do. The slots are safe to apply under every status. `resize` means that " +
			"they differ from today's, and `keep` that they do not. `insufficient_history` means that the history cannot " +
			"support a change, so they are today's or those of `fallback`. `target_unreachable` means that no allowed size " +
			"meets the target, and they come closest. `stay_on_demand` means that on-demand billing is cheaper, and they are " +
			"the best reservation all the same."),
		"reservations": computedMap("The settings to apply to each reservation, by its name, and what they do to it. With "+
			"`edition`, the top-level slots are the sums of these. A name that you gave keeps your letter case. It is empty "+
			"for on-demand work.", reservationAdviceResults()),
		"by_project": byProject("Each project's cost and speed under the recommended settings."+projectCostsAddUp,
			merged(projectSpeedResults(), projectCostResult(), attributes{
				"job_hours_change_percent": computedNumber("How much longer the project's jobs take in all than today, in " +
					"percent. It is negative if they are faster."),
			})),
		"committed_slots": computedNumber("The slots that the edition has under commitment today. The " +
			"recommended settings assume no others."),
		"monthly_cost": computedNumber("What all reservations and commitments of the edition cost under " +
			"the recommended settings, " + perMonth + "." + nullWithoutHistory),
		"current_monthly_cost": computedNumber("What the same work costs today, " + perMonth + "." +
			nullWithoutHistory),
		"monthly_savings": computedNumber("What the recommended settings save against today, " + perMonth +
			". It is negative if they cost more." + nullWithoutHistory),
		"on_demand_monthly_cost": computedNumber("What the same jobs would cost under on-demand billing, " +
			perMonth + ". It is null if their bytes or the price are not known."),
		"job_hours_change_percent": computedNumber("How much longer the jobs take in all than under today's " +
			"settings, in percent. It is negative if they are faster." + nullWithoutHistory),
		"job_hours_change_percent_low": computedNumber("What `job_hours_change_percent` comes to under optimistic " +
			"assumptions." + nullWithoutHistory),
		"job_hours_change_percent_high": computedNumber("What `job_hours_change_percent` comes to under pessimistic " +
			"assumptions." + nullWithoutHistory),
		"slowdown_percent": computedNumber("How much slower the jobs of the worst-off reservation are under the " +
			"recommended settings than with unlimited slots, in percent. This is the figure that `max_slowdown_percent` " +
			"limits. It is not a change from today." + nullWithoutHistory),
		"performance_max_slots": computedNumber("The maximum, in slots, to which you would have to raise the " +
			"recommended one to cut total job hours by 5%. It is only advice, and is never part of the recommended " +
			"settings. It is null if no raise gains that much."),
		"self_check": computedObject(selfCheckDescription+nullWithoutHistory, selfCheckResults()),
		"project_costs": computedList("For on-demand work, what the costliest projects cost under each billing model, "+
			"costliest first.", attributes{
			"project":    computedText("The project's id."),
			"slot_hours": computedNumber("The slot-hours that the project used over the window."),
			"on_demand_monthly_cost": computedNumber("What the project costs under on-demand billing, " + perMonth + ". It " +
				"is null if its bytes or the price are not known."),
			"capacity_monthly_cost": computedNumber("The project's share of `monthly_cost`, " + perMonth + "."),
		}),
	}
}

func reservationAdviceResults() attributes {
	const (
		nullUnlessReplayed = " It is null if the reservation was not replayed."
		nullUnlessExists   = " It is null if the reservation was not replayed, or does not exist yet."
	)
	return merged(sizeResults(), assumedResults(""), attributes{
		"edition": computedText("The edition that the estimate assumed. Apply it together with the slots."),
		"monthly_cost": computedNumber("What the reservation costs under the recommended settings, " + perMonth +
			"." + nullUnlessReplayed),
		"current_monthly_cost": computedNumber("What the reservation costs today, " + perMonth + "." + nullUnlessExists),
		"p95_seconds": computedNumber("Under the recommended settings, 95% of its jobs finish within this " +
			"many seconds." + nullUnlessReplayed),
		"current_p95_seconds": computedNumber("Today, 95% of its jobs finish within this many seconds." +
			nullUnlessExists),
		"job_hours_change_percent": computedNumber("How much longer its jobs take in all than today, in percent. It is " +
			"negative if they are faster." + nullUnlessReplayed),
		"performance_max_slots": computedNumber("The maximum, in slots, to which you would have to raise the " +
			"recommended one to cut the reservation's job hours by 5%. It is null if no raise gains that much."),
	})
}

func purchaseResults() attributes {
	return attributes{
		"options": computedMap("The cheapest way to run the work if you buy no commitment (`NONE`), one for a year "+
			"(`ANNUAL`) or one for three years (`THREE_YEAR`). With `insufficient_history` no option buys anything, and "+
			"without any jobs the map is empty.", optionResults()),
		"spend_commitments": computedMap("The best spend-based commitment for a year (`ANNUAL`) and for three years "+
			"(`THREE_YEAR`). Each is an alternative to buying slots. A term is left out if no amount would save "+
			"money.", attributes{
			"hourly_amount":    computedNumber("The fee to commit to for every hour, in `currency`."),
			"discount_percent": computedNumber("The discount on the slots that the fee pays for, in percent."),
			"monthly_cost":     computedNumber("What the work costs with this commitment, " + perMonth + "."),
			"monthly_savings":  computedNumber("What it saves against buying nothing, " + perMonth + "."),
			"term_cost":        termCostResult(),
		}),
		"renewals": computedMap("What to do with each commitment when its term ends, by the commitment's "+
			"name.", renewalResults()),
		"load_trend": computedObject("The straight line that best fits daily slot time over up to 180 days. A falling "+
			"load makes purchases and renewals smaller, and a rising one never makes them larger. It is null with less than "+
			"four weeks of history.", attributes{
			"days": computedNumber("The number of days that the line was fitted to."),
			"monthly_change_percent": computedNumber("How much the load grows in a month, as a percentage of today's load. " +
				"It is negative if the load falls."),
			"falling": computedFlag("Whether the load falls by more than chance explains, so that purchases were made smaller."),
		}),
	}
}

func termCostResult() schema.Attribute {
	return computedNumber("What the commitment obliges you to pay over its whole term, in `currency`.")
}

func optionResults() attributes {
	return merged(sizeResults(), attributes{
		"reservations": computedMap("The settings that go with this purchase, by reservation "+
			"name.", sizeResults()),
		"commitment_slots": computedNumber("The slots that the edition has under commitment after the " +
			"purchase."),
		"advised_commitment_slots": computedNumber("Those of `additional_commitment_slots` that also pay after the " +
			"`opportunities`. It is 0 while a commitment is due for renewal, or has slots that do not pay."),
		"additional_commitment_slots": computedNumber("The slots to buy, on top of the commitments that are active or " +
			"pending."),
		"commitment_monthly_cost": computedNumber("What all commitments cost, " + perMonth + "."),
		"baseline_monthly_cost": computedNumber("What the baseline slots that no commitment covers cost, " +
			perMonth + "."),
		"autoscale_monthly_cost": computedNumber("What autoscaling costs, " + perMonth + "."),
		"autoscale_utilization_percent": computedNumber("The average number of autoscaled slots, as a percentage of " +
			"`autoscale_max_slots`."),
		"monthly_cost": computedNumber("The costs of commitments, baseline and autoscaling together, " +
			perMonth + "."),
		"term_cost": termCostResult(),
		"break_even_drop_percent": computedNumber("How far the load may fall before the purchase loses money, in percent. " +
			"It is null if nothing is bought."),
		"monthly_savings": computedObject("What the purchase saves against the cheapest settings without one, in four "+
			"possible futures. A negative amount is a loss. It is null if nothing is bought.", attributes{
			"as_is": computedNumber("The savings if the load stays as it is, " + perMonth + "."),
			"on_trend": computedNumber("The savings if the load follows `load_trend`, averaged over the term, " + perMonth +
				"."),
			"down_quarter": computedNumber("The savings if the load falls by a quarter, " + perMonth + "."),
			"down_half":    computedNumber("The savings if the load falls by half, " + perMonth + "."),
		}),
	})
}

func renewalResults() attributes {
	return attributes{
		"end_time":     computedText("When the current term ends, in RFC 3339."),
		"renewal_plan": computedText("The term that follows unless you change it. `NONE` lets the commitment lapse."),
		"slot_count":   computedNumber("The slots that the commitment has today."),
		"renew_slots":  computedNumber("How many slots pay under `renewal_plan`, both today and after the `opportunities`."),
		"best_plan": computedText("The key of the one of `choices` that is cheapest after the `opportunities`. " +
			"It is null if the history cannot support a choice."),
		"choices": computedMap("The ways to go on when the term ends: let it lapse (`NONE`), or renew some slots for a "+
			"year (`ANNUAL`) or for three years (`THREE_YEAR`). It is empty if the history cannot support a choice.", attributes{
			"slot_count":      computedNumber("The slots to renew."),
			"monthly_cost":    computedNumber("What the whole edition then costs, with baselines to match, " + perMonth + "."),
			"monthly_savings": computedNumber("What this choice saves against doing nothing, " + perMonth + "."),
			"term_cost":       termCostResult(),
		}),
	}
}

func bestResults() attributes {
	return attributes{
		"best": computedObject("The cheapest settings that were found when `levers` may change as well as sizes. They "+
			"keep the same rules and targets, and buy no commitment. They are advice: the top-level slots never assume them. "+
			"It is null if `levers` is empty, or if there is no history to replay.", attributes{
			"proposal": computedObject("The changes to make. You can pass this as it is to `proposal` of "+
				"`slotestimate_model`.", proposalResults()),
			"monthly_cost":         computedNumber("What the whole location costs after the changes, " + perMonth + "."),
			"current_monthly_cost": computedNumber("What the whole location costs today, " + perMonth + "."),
			"long_term_monthly_cost": computedNumber("What it costs once every step is taken and each commitment has ended or " +
				"been renewed as `renewals` advises, " + perMonth + ". It does not count `purchase`."),
		}),
		"purchase": computedObject("The one further commitment that is advised. It pays both today and after the "+
			"`opportunities`, where `options` and `spend_commitments` are priced for today alone. It is null if there is none.",
			attributes{
				"plan":            computedText("`ANNUAL` or `THREE_YEAR`."),
				"slot_count":      computedNumber("The slots to commit to. It is 0 for a spend commitment."),
				"hourly_amount":   computedNumber("The hourly spend to commit to. It is 0 for a commitment of slots."),
				"monthly_savings": computedNumber("What it saves once every step is taken, " + perMonth + "."),
				"term_cost":       termCostResult(),
			}),
		"opportunities": computedList("The steps that lead from today's settings to `best`, in the order in which to take "+
			"them.", attributes{
			"lever":           computedText("The kind of step: one of `levers`, or `size`."),
			"description":     computedText("What the step changes."),
			"how":             computedText("HCL or SQL to paste, in a safe order, with any commands as comments."),
			"risk":            computedText("What you give up or risk by taking the step."),
			"monthly_savings": computedNumber("What the step saves on top of the steps before it, " + perMonth + "."),
			"routes": computedList("What the step routes, the largest saving first.", attributes{
				"reservation": computedText("Where the jobs go: a reservation, or `none` for on-demand billing."),
				"project":     computedText("The project that they must run in. It is null for any."),
				"labels": schema.MapAttribute{
					Computed:            true,
					ElementType:         types.StringType,
					MarkdownDescription: "The labels that they have.",
				},
				"query_hashes": schema.ListAttribute{
					Computed:            true,
					ElementType:         types.StringType,
					MarkdownDescription: "Their hash.",
				},
				"monthly_savings": computedNumber("The route's share of what the step saves, " + perMonth + "."),
			}),
		}),
	}
}

func proposalResults() attributes {
	const nullIfSame = " It is null if it stays as it is."
	return attributes{
		"routes": routeResults(),
		"reservations": computedMap("The reservations to change or create, by name.", attributes{
			"edition":             computedText("The new edition." + nullIfSame),
			"baseline_slots":      computedNumber("The new baseline, in slots." + nullIfSame),
			"autoscale_max_slots": computedNumber("The most slots that autoscaling may add to the baseline." + nullIfSame),
			"max_slots":           computedNumber("The new maximum, baseline included, in slots." + nullIfSame),
			"scaling_mode":        computedText("The new scaling mode." + nullIfSame),
			"ignore_idle_slots": computedFlag("Whether the reservation is kept from borrowing idle slots." +
				nullIfSame),
			"fluid_scaling": computedFlag("Whether autoscaled slots are billed without the 60-second minimum." +
				nullIfSame),
			"target_job_concurrency": computedNumber("The number of jobs that may run at once." + nullIfSame),
		}),
		"assignments": computedMapOf(types.StringType, "The projects to move. Each project id maps to a reservation's "+
			"name, or to `"+result.NoReservation+"` for on demand."),
		"committed_slots": computedMapOf(types.NumberType, "The committed slots to change, by edition. It is empty, since "+
			"`best` keeps today's commitments."),
	}
}
