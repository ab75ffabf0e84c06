package finding

// These findings explain a recommendation.
var (
	settingsKept      = define("settings_kept", Weakens)
	fallbackUsed      = define("fallback_used", Weakens)
	targetUnreachable = define("target_unreachable", Weakens)
	pipelineNotFound  = define("pipeline_not_found", Weakens)
	boundsSlowJobs    = define("bounds_slow_jobs", Weakens)
	growthSlowsJobs   = define("growth_slows_jobs", Weakens)
	moveSlowsNeighbor = define("move_slows_neighbor", Weakens)
	jobsWouldFail     = define("jobs_would_fail", Weakens)
	overQuota         = define("over_quota", Weakens)
	overDefaultQuota  = define("over_default_quota", Weakens)
	renewalTooLarge   = define("renewal_too_large", Weakens)
	commitmentEnding  = define("commitment_ending", Informs)
	commitmentPending = define("commitment_pending", Informs)
	commitmentCheaper = define("commitment_cheaper", Informs)
	shortHistoryToBuy = define("short_history_to_buy", Informs)
	loadFalling       = define("load_falling", Informs)
	stepsBeforeBuying = define("steps_before_buying", Informs)
	maximumKept       = define("maximum_kept", Informs)
	continuousQueries = define("continuous_queries", Informs)
	fasterAvailable   = define("faster_available", Informs)
	leansOnNeighbors  = define("leans_on_neighbors", Informs)
	recentlyRaised    = define("recently_raised", Informs)
	onDemandIsCheaper = define("on_demand_cheaper", Informs)
)

// SettingsKept says why reservations were not sized. The reason is a clause.
func SettingsKept(s Subject, reason string) Finding {
	return settingsKept.say("%s keeps its live settings, within any floor and ceiling, because %s. "+
		"Plan again when that has changed.", s, reason)
}

// FallbackUsed is SettingsKept for reservations that have no settings to keep.
func FallbackUsed(s Subject, reason string) Finding {
	return fallbackUsed.say("%s gets its fallback, because %s and there are no settings to keep. "+
		"If it should exist already, check its name and the provider's location.", s, reason)
}

// TargetUnreachable says that no allowed size meets a target. A ceiling or a quota may be what caps the size.
func TargetUnreachable(s Subject, capped bool) Finding {
	if capped {
		return targetUnreachable.say("%s misses a target at every allowed size, for all of its jobs or for one project, "+
			"pipeline or day. Loosen the target, max_slots_ceiling or slot_quota.", s)
	}
	return targetUnreachable.say("%s would miss a target even with unlimited slots, so it gets the size at which its "+
		"jobs are nearly that fast. Loosen the target to more than the figure that the summary gives for it.", s)
}

// PipelineNotFound says that a deadline has nothing to apply to.
func PipelineNotFound(ids []string) Finding {
	return pipelineNotFound.say("No pipeline of %s shows in the history, so max_pipeline_minutes is not in force and "+
		"the project keeps its default limit. Check that the export has user_email or submitter, or use another target.",
		Quoted(ids))
}

// BoundsSlowJobs says that a bound forces a size that is slower than before.
func BoundsSlowJobs(s Subject, standard bool) Finding {
	remedy := "raise max_slots_ceiling or slot_quota, or set a target"
	if standard {
		remedy += ", or leave the Standard edition"
	}
	return boundsSlowJobs.say("%s is held to a size at which its jobs, or one project, pipeline or day of them, run "+
		"slower than they did before. If that matters, %s.", s, remedy)
}

// GrowthSlowsJobs says that expected growth needs more slots than a recommendation without a target may give.
func GrowthSlowsJobs(s Subject, growthPercent, slowdownPercent float64, slots int64) Finding {
	return growthSlowsJobs.say("%s is too small for %.0f%% more load, with which jobs would take %s longer than if "+
		"they were never short of slots. Without a target, no maximum is raised past the slots that it once had. "+
		"To keep today's speed with the recommended baseline, raise the maximum to %d, or set max_slowdown_percent.",
		s, growthPercent, percentText(slowdownPercent), slots)
}

// JobsWouldFail says why BigQuery would refuse or end some jobs after a change. The reason lacks its period.
func JobsWouldFail(reason string) Finding {
	return jobsWouldFail.say("%s. Leave that work as it is, or check that it would run before you apply this.", reason)
}

// OverQuota says that the maximums do not fit slot_quota.
func OverQuota(slots int64) Finding {
	return overQuota.say("The maximums of all editions add up to %d, over slot_quota, because of reservations that "+
		"this plan may not shrink. Lower one by hand, or raise the quota.", slots)
}

// OverDefaultQuota says that Google may refuse the maximums.
func OverDefaultQuota(slots, quota int64, location string) Finding {
	return overDefaultQuota.say("The maximums of all editions would add up to %d, and Google's default quota in %q is "+
		"%d slots. Check your quota before you apply this. A recommendation stays within the slot_quota that you give it.",
		slots, location, quota)
}

// RenewalTooLarge says that a commitment is about to renew slots that do not pay.
func RenewalTooLarge(commitment, date, choice string) Finding {
	return renewalTooLarge.say("Commitment %q renews on %s with slots that do not pay for themselves. Before then, "+
		"change its renewal_plan or split it, so as to %s, and plan to lower the baselines to match.",
		commitment, date, choice)
}

// CommitmentEnding gives the best choice for a commitment that ends soon. The choice is a phrase.
func CommitmentEnding(commitment, date, choice string) Finding {
	return commitmentEnding.say("Commitment %q ends on %s. The cheapest choice is to %s. Compare the choices in renewals.",
		commitment, date, choice)
}

// CommitmentPending says that some committed slots are not active yet.
func CommitmentPending(slots int64) Finding {
	return commitmentPending.say("%d committed slots are pending. The recommendation does not count on them, and the "+
		"options do not buy them again. Plan again once they are active.", slots)
}

// CommitmentCheaper says that on-demand work would gain from slots only with a commitment.
func CommitmentCheaper(plan string) Finding {
	return commitmentCheaper.say("With the %s commitment in options, slots would cost less than on demand. "+
		"Weigh that against its term_cost.", plan)
}

// ShortHistoryToBuy says that a term is judged on little history.
func ShortHistoryToBuy(days float64) Finding {
	return shortHistoryToBuy.say("Commitments that run for a year or more are judged here on only %s days of load. "+
		"Plan on four weeks or more before you buy or renew one.", Days(days))
}

// LoadFalling says that purchases are cut.
func LoadFalling(monthlyPercent float64, days int64) Finding {
	return loadFalling.say("Over the last %d days, the load has been falling by %s a month. Purchases and renewals are "+
		"cut to what that leaves halfway through their term. If the fall ends, buy more then.",
		days, percentText(monthlyPercent))
}

// StepsBeforeBuying says that a purchase would pay for slots that other steps make unnecessary.
func StepsBeforeBuying() Finding {
	return stepsBeforeBuying.say("The purchases in options and spend_commitments are priced for today, and the steps " +
		"in opportunities would lower what they save. The purchase and the renewals that are advised pay either way.")
}

// MaximumKept says that a maximum is not lowered, because the history cannot show whether jobs were short of slots.
func MaximumKept(s Subject) Finding {
	return maximumKept.say("%s may have been short of slots, which only runnable units would show, so its maximum is "+
		"not lowered. Export JOBS_TIMELINE with period_estimated_runnable_units.", s)
}

// ContinuousQueries says which limits continuous queries put on a reservation.
func ContinuousQueries(reservation string, queries, least, most int64) Finding {
	return continuousQueries.say("%q ran up to %d continuous queries at once, so BigQuery needs it to have at least %d "+
		"slots, and allows it at most %d. Before you add queries, raise max_slots_floor by 10 for each.",
		reservation, queries, least, most)
}

// FasterAvailable says that a raise would speed reservations up.
func FasterAvailable(s Subject, percent int) Finding {
	return fasterAvailable.say("A higher maximum for %s would cut job time by %d%% or more. The size is "+
		"performance_max_slots, in the reservations attribute. To apply it, set a target in overrides.", s, percent)
}

// LeansOnNeighbors says that a reservation that is sized alone counts on other baselines.
func LeansOnNeighbors(s Subject, edition string) Finding {
	return leansOnNeighbors.say("%s borrows from its neighbors' baselines, and these figures count on those staying. "+
		"Size them together, with edition = %q.", s, edition)
}

// MoveSlowsNeighbor says that the projects which move in take idle slots that another reservation needs.
func MoveSlowsNeighbor(neighbor string) Finding {
	return moveSlowsNeighbor.say("The projects that move in would use idle slots that %q borrows today, and slow its "+
		"jobs. Model the move as a proposal, and give %[1]q more slots of its own.", neighbor)
}

// RecentlyRaised says that a maximum is not undercut.
func RecentlyRaised(s Subject) Finding {
	return recentlyRaised.say("%s was raised after the window's end, and is not lowered until a window includes that. "+
		"To lower it now, set max_slots_ceiling.", s)
}

// OnDemandCheaper says that reserved queries would cost less on demand.
func OnDemandCheaper(onDemand, slots float64, currency string) Finding {
	return onDemandIsCheaper.say("On demand, the same queries would cost about %.0f %s a month, against %.0f for these "+
		"slots beyond commitments. Check that the jobs need no edition's features, and compare.", onDemand, currency, slots)
}
