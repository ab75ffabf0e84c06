package provider

const nullWithoutHistory = " Null where there is no history to replay."

func recommendationResults() attributes {
	return merged(sizeResults(), attributes{
		"status": computedText("`resize`, `keep`, `insufficient_history` (the live settings or `fallback`), `target_unreachable` " +
			"(the slots are the closest allowed) or `stay_on_demand` (the slots are the best capacity option all the same). " +
			"The slots are ready to apply under each."),
		"reservations": computedMap("Settings ready to apply, by reservation name. With `edition`, the top-level slots are their sums. "+
			"Empty for on-demand work.", sizeResults()),
		"committed_slots":      computedNumber("The edition's committed slots now, which are all that the settings assume."),
		"monthly_cost":         computedNumber("The whole pool's cost at the recommended settings, " + perMonth + "." + nullWithoutHistory),
		"current_monthly_cost": computedNumber("The same cost as the jobs are run now, " + perMonth + "." + nullWithoutHistory),
		"monthly_savings": computedNumber("What the whole pool saves, " + perMonth + "; negative where the change costs more." +
			nullWithoutHistory),
		"on_demand_monthly_cost": computedNumber("Cost of the same jobs on demand, " + perMonth + ". Null where their bytes or the price are unknown."),
		"job_hours_change_percent": computedNumber("Change in total job time against the live settings, in percent; positive is slower." +
			nullWithoutHistory),
		"job_hours_change_percent_low":  computedNumber("Optimistic bound on `job_hours_change_percent`, in percent." + nullWithoutHistory),
		"job_hours_change_percent_high": computedNumber("Pessimistic bound on `job_hours_change_percent`, in percent." + nullWithoutHistory),
		"slowdown_percent": computedNumber("The worst reservation's slowdown at the recommended settings, in percent, " +
			"as `max_slowdown_percent` measures it." + nullWithoutHistory),
		"performance_max_slots": computedNumber("The smallest larger maximum that cuts total job hours by 5%, in slots. " +
			"It is an offer, and never applied. Null if none does."),
		"self_check": computedObject("The uncorrected replay of the real settings, against what really happened."+nullWithoutHistory,
			selfCheckResults()),
		"options": computedMap("The cheapest way to serve the work with each kind of purchase: `NONE`, `ANNUAL` and `THREE_YEAR`. "+
			"With `insufficient_history`, none of them buys anything, and without any jobs the map is empty.", optionResults()),
		"renewals": computedMap("How much of each commitment is worth renewing, by its name.", attributes{
			"end_time":     computedText("End of the current term, in RFC 3339."),
			"renewal_plan": computedText("Term that follows unless you change it; `NONE` lets it lapse."),
			"slot_count":   computedNumber("Committed slots now."),
			"renew_slots":  computedNumber("Slots worth renewing."),
		}),
		"project_costs": computedList("For on-demand work: the costliest projects under each billing model, costliest first.", attributes{
			"project":                computedText("Project id."),
			"slot_hours":             computedNumber("Usage over the window, in slot-hours."),
			"on_demand_monthly_cost": computedNumber("Cost on demand, " + perMonth + ". Null where its bytes or the price are unknown."),
			"capacity_monthly_cost":  computedNumber("Its share of `monthly_cost` by slot time, " + perMonth + "."),
		}),
	})
}

func optionResults() attributes {
	return merged(sizeResults(), attributes{
		"reservations":                  computedMap("Settings that go with the purchase, by reservation name.", sizeResults()),
		"commitment_slots":              computedNumber("The pool's committed slots after the purchase."),
		"additional_commitment_slots":   computedNumber("Slots to buy, beyond active and pending commitments."),
		"commitment_monthly_cost":       computedNumber("Cost of commitments, " + perMonth + "."),
		"baseline_monthly_cost":         computedNumber("Cost of baseline beyond commitments, " + perMonth + "."),
		"autoscale_monthly_cost":        computedNumber("Cost of autoscaling, " + perMonth + "."),
		"autoscale_utilization_percent": computedNumber("Mean autoscaled slots, in percent of `autoscale_max_slots`."),
		"monthly_cost":                  computedNumber("Sum of the three costs, " + perMonth + "."),
		"term_cost":                     computedNumber("What the purchase obliges you to pay over its whole term, in `currency`."),
		"break_even_drop_percent":       computedNumber("How far load may fall before the purchase loses money, in percent. Null without a purchase."),
	})
}
