package finding

// These findings say how far to trust a replay.
var (
	replayMismatch   = define("replay_mismatch", Weakens)
	jobsQueued       = define("jobs_queued", Weakens)
	queueReplayed    = define("queue_replayed", Informs)
	throttledHistory = define("throttled_history", Informs)
	neighborUnseen   = define("neighbor_unseen", Informs)
	extrapolated     = define("extrapolated", Informs)
	sampled          = define("sampled", Informs)
)

// ReplayMismatch says that a replay of the real settings is far from what happened.
func ReplayMismatch(s Subject, percent float64) Finding {
	return replayMismatch.say("%s is reproduced poorly: a replay of its real settings is over %.0f%% off in job time. "+
		"The bounds are wide, and its maximum is not lowered. Check that the history has every project and reservation "+
		"of the edition.", s, percent)
}

// JobsQueued says that jobs were pending for a reason that the replay does not know.
func JobsQueued(s Subject, percent float64) Finding {
	return jobsQueued.say("%s spent over %.0f%% of its job time pending, which no concurrency limit explains. The "+
		"replay keeps that time as it was, and its maximum is not lowered. Check for batch priority and project caps.",
		s, percent)
}

// QueueAtTarget says that jobs waited for a reservation's concurrency target.
func QueueAtTarget(reservation string, percent float64) Finding {
	return queueReplayed.say("Jobs of %q spent %s of their time in the query queue, because of its concurrency target. "+
		"That counts as slowdown. A proposal can try another target_job_concurrency.", reservation, percentText(percent))
}

// QueueLearnt says that jobs waited for a limit that BigQuery chose.
func QueueLearnt(reservation string, percent float64, jobs int64) Finding {
	return queueReplayed.say("Jobs of %q spent %s of their time in the query queue, whenever about %d were running. "+
		"Google does not publish how that limit follows the size, so read other sizes by their bounds.",
		reservation, percentText(percent), jobs)
}

// ThrottledHistory says that waiting hides how much the jobs could use.
func ThrottledHistory(s Subject, percent float64) Finding {
	return throttledHistory.say("%s spent over %.0f%% of its job time waiting for slots, which hides how much its jobs "+
		"could use. The bounds allow for that. After a raise, plan again on the new history.", s, percent)
}

// LenderUnseen says that a baseline may look idle only because its jobs are missing.
func LenderUnseen(s Subject) Finding {
	return neighborUnseen.say("%s has a baseline, but is new or has no complete history of jobs, so the pessimistic "+
		"bound borrows nothing from it. Add any missing jobs, or remove a baseline that it does not need.", s)
}

// BorrowerUnseen says that baselines stay, because a neighbor may need them.
func BorrowerUnseen(s Subject) Finding {
	return neighborUnseen.say("%s may borrow idle slots, and the history does not show how many it needs, so no "+
		"neighbor's baseline is lowered. Add what the history lacks of it, or accept this finding.", s)
}

// Extrapolated says that a size is far from any that the jobs ran at.
func Extrapolated(lowest, highest float64) Finding {
	return extrapolated.say("Sizes outside %.0f to %.0f slots are far from any that these jobs ran at. "+
		"Read them by their low and high bounds.", lowest, highest)
}

// Sampled says that the replay holds only some of the jobs.
func Sampled(oneIn int64) Finding {
	return sampled.say("The history is too large to replay whole. Usage is exact, and durations come from the heavy "+
		"jobs and one in %d of the rest. Lower days to replay more of them.", oneIn)
}
