package provider

// perMonth is the unit of every monthly amount.
const perMonth = "in `currency` per 730-hour month"

func commonResults() attributes {
	return attributes{
		"window_start": computedText("Start of the history that was used, in RFC 3339. It is later than asked for where the history is shorter."),
		"window_end":   computedText("End of the history that was used, in RFC 3339, exclusive."),
		"currency":     computedText("Three-letter code of the currency of every amount."),
		"summary":      computedText("The result as a plain-text table."),
		"report":       computedText("The result in `report_format`. Null without one."),
		"findings": computedList("What to know beside the figures, gravest first. Those that weaken the result are also warnings.", attributes{
			"code":    computedText("Stable name of the kind of finding, such as `rarely_full`."),
			"message": computedText("What was found, and what to do next."),
		}),
	}
}

func sizeResults() attributes {
	return attributes{
		"baseline_slots": computedNumber("Slots that are always billed: `slot_capacity` in the Google provider."),
		"autoscale_max_slots": computedNumber("Slots that may be added to the baseline: `autoscale.max_slots` in the Google provider. " +
			"It is 0 under a `scaling_mode`, where `max_slots` carries the size."),
		"max_slots": computedNumber("Most slots, baseline included: the console's maximum reservation size."),
	}
}

func durationResults() attributes {
	return attributes{
		"p50": computedNumber("Median, in seconds."),
		"p90": computedNumber("90th percentile, in seconds."),
		"p95": computedNumber("95th percentile, in seconds."),
		"p99": computedNumber("99th percentile, in seconds."),
	}
}

func selfCheckResults() attributes {
	return attributes{
		"duration_error_percent":  computedNumber("Replayed less observed total job time, in percent of the observed."),
		"autoscale_error_percent": computedNumber("Replayed less billed autoscale slot time, in percent of the billed. Null without a known bill."),
	}
}
