package finding

// These findings say what the history of a scope lacks, whichever source it came from.
var (
	noJobs                  = define("no_jobs", Holds)
	projectWithoutJobs      = define("project_without_jobs", Holds)
	jobsMissing             = define("jobs_missing", Holds)
	assignedProjectMissing  = define("assigned_project_missing", Holds)
	assignmentChanged       = define("assignment_changed", Informs)
	resizedOnSchedule       = define("resized_on_schedule", Holds)
	projectMovedOut         = define("project_moved_out", Weakens)
	settingsUnknown         = define("settings_unknown", Weakens)
	historyGap              = define("history_gap", Weakens)
	noProjectID             = define("no_project_id", Weakens)
	noStartTime             = define("no_start_time", Weakens)
	otherJobsMove           = define("other_jobs_move", Weakens)
	noTimeline              = define("no_timeline", Weakens)
	commitmentsUnknown      = define("commitments_unknown", Weakens)
	usageAboveCapacity      = define("usage_above_capacity", Weakens)
	billMismatch            = define("bill_mismatch", Weakens)
	pricesUnknown           = define("prices_unknown", Weakens)
	modelTraining           = define("model_training", Weakens)
	fluidReservationUnknown = define("fluid_reservation_unknown", Weakens)
	bytesUnknown            = define("bytes_unknown", Informs)
	mlExternal              = define("ml_external", Informs)
	windowClipped           = define("window_clipped", Informs)
	locationAssumed         = define("location_assumed", Informs)
	sampleData              = define("sample_data", Informs)
)

// The codes whose acceptance lifts a caution that another finding describes.
var (
	NoTimelineCode        = noTimeline.Code
	NoRunnableUnitsCode   = noRunnableUnits.Code
	NoIgnoreIdleSlotsCode = noIgnoreIdleSlots.Code
	HistoryGapCode        = historyGap.Code
	SettingsUnknownCode   = settingsUnknown.Code
)

// NoJobs says that the window has no job of the scope.
func NoJobs() Finding {
	return noJobs.say("No job of this scope ran in the window. " +
		"If some did, check the names, the location and which projects the history covers.")
}

// ProjectWithoutJobs says that an argument names projects of which the window has no job.
func ProjectWithoutJobs(ids []string, argument string) Finding {
	return projectWithoutJobs.say("The window has no job of %s, so the load may be larger than it looks. "+
		"Check the spelling and that the history covers it, or take it out of %s.", Quoted(ids), argument)
}

const readEveryProject = "so some of its jobs are probably missing. Read every project that runs jobs in it."

// BillExceedsJobs says that a reservation was billed for autoscaling that its jobs do not explain.
func BillExceedsJobs(reservation string, percent float64) Finding {
	return jobsMissing.say("The jobs in the history do not explain %s of the autoscaling that %q was billed for, "+
		readEveryProject, percentText(percent), reservation)
}

// BorrowingExceedsJobs says that a reservation borrowed slots that its jobs do not explain.
func BorrowingExceedsJobs(reservation string) Finding {
	return jobsMissing.say("BigQuery reports that %q borrowed more slots than the jobs in the history used, "+
		readEveryProject, reservation)
}

// LendingExceedsJobs says that a reservation lent slots to jobs that are not in the history.
func LendingExceedsJobs(reservation string) Finding {
	return jobsMissing.say("BigQuery reports that %q lent more slots than the jobs in the history borrowed, so some "+
		"jobs that depend on its baseline are missing. Read every project that runs jobs in its edition.", reservation)
}

// AssignedProjectMissing says that files have no job of projects that are assigned to a reservation.
func AssignedProjectMissing(reservation string, ids []string) Finding {
	return assignedProjectMissing.say("%q serves %s, of which the files have no job, so its load may be larger than it "+
		"looks. Export the missing jobs. If there really were none, accept this finding.", reservation, Quoted(ids))
}

// AssignmentChanged says that a reservation serves projects whose work ran elsewhere.
func AssignmentChanged(reservation string, ids []string) Finding {
	return assignmentChanged.say("%q now serves %s, whose jobs ran elsewhere for some of the window. The figures "+
		"count all of that load in it. Plan again when it has run them for a week.", reservation, Quoted(ids))
}

// ProjectMovedOut says that a reservation is sized for projects that it may no longer serve.
func ProjectMovedOut(reservation string, ids []string, percent float64) Finding {
	return projectMovedOut.say("%.0f%% of the slot time of %q came from %s, which now run elsewhere. Its cost leaves "+
		"that load out, but its maximum is not cut below what the load needs. If it has gone for good, accept this finding.",
		percent, reservation, Quoted(ids))
}

// ResizedOnSchedule says that something resizes a reservation at regular times.
func ResizedOnSchedule(reservation string, lowest, highest int64) Finding {
	return resizedOnSchedule.say("%q is resized or created at regular times, with a maximum of %d to %d slots. It is "+
		"replayed as it ran, and its size is left to that schedule. To replace the schedule with one size, "+
		"accept this finding.",
		reservation, lowest, highest)
}

// SettingsUnknown says that jobs ran in reservations whose size is not known. It holds
// the size where such a reservation's baseline would pass for idle committed slots.
func SettingsUnknown(reservations []string, holds bool) Finding {
	f := settingsUnknown.say("Jobs ran in %s, whose settings are not in the history. Its capacity and cost are left "+
		"out, and no baseline that it may borrow is lowered. Add an export of RESERVATIONS_TIMELINE that covers it.",
		Quoted(reservations))
	if holds {
		f.Gravity = Holds
	}
	return f
}

// HistoryGap says that files have no job for days on end.
func HistoryGap(subject, from, to string) Finding {
	return historyGap.say("%s has no job in the files from %s to %s. That counts as idle time, and no maximum "+
		"is lowered on it. If an export is missing, add it, or leave the period out with exclude.", subject, from, to)
}

// NoTimeline says that some jobs have only their total slot time.
func NoTimeline(percent float64) Finding {
	return noTimeline.say("Jobs with %s of the slot time have no timeline, so their bursts are hidden. Peaks are "+
		"understated, costs are rough, and sizes are cautious. Export JOBS_TIMELINE, or the timeline column of JOBS.",
		percentText(percent))
}

// CommitmentsUnknown says that a baseline may be committed.
func CommitmentsUnknown() Finding {
	return commitmentsUnknown.say("The history has no commitments, so baselines are priced pay-as-you-go. They may be " +
		"committed, so none is lowered. Add an export of CAPACITY_COMMITMENT_CHANGES, even if it has no rows.")
}

// UsageAboveCapacity says that a reservation used slots that its settings do not explain.
func UsageAboveCapacity(reservation string, percent float64) Finding {
	return usageAboveCapacity.say("%q got %s of its slot time from beyond its known capacity. That is taken as "+
		"unbilled, and as shrinking with the size. Check that the history has every reservation and commitment of the "+
		"edition.", reservation, percentText(percent))
}

// BillBelowRules says that the autoscaler's own levels are well under what its rules give.
func BillBelowRules(reservation string, percent float64) Finding {
	return billMismatch.say("By the autoscaler's rules, %q needed %s more than BigQuery reports. Utilization gives the "+
		"reported bill, other sizes are priced by the rules, and no purchase is offered. If it uses fluid scaling, "+
		"name it in fluid_scaling_reservations.", reservation, percentText(percent))
}

// NoProjectID says that a reservation's projects cannot be told apart.
func NoProjectID(reservation string) Finding {
	return noProjectID.say("Jobs of %q have no project_id, so a project that a smaller size would slow cannot be seen, "+
		"and the maximum is not lowered. Export the column. If there is only one project, accept this finding.", reservation)
}

// NoStartTime says that a reservation's queue cannot be seen.
func NoStartTime(reservation string) Finding {
	return noStartTime.say("Jobs of %q have no start time, so they may have been queued, and the maximum is not "+
		"lowered. Export job_start_time, or start_time from JOBS.", reservation)
}

// BillAboveBursts says that no likely bursts of jobs without a timeline explain the reported bill.
func BillAboveBursts(reservation string) Finding {
	return billMismatch.say("BigQuery reports far more autoscaling for %q than any likely bursts of its jobs explain, so "+
		"its maximum is not lowered. If the history has every job, accept this finding.", reservation)
}

// OtherJobsMove says that a proposal moves more of some projects' work than one assignment would.
func OtherJobsMove(ids []string) Finding {
	return otherJobsMove.say("The figures move every job of %s, but an assignment for QUERY moves only queries. "+
		"Move the assignments of the other job types too, or review the saved plan, which follows each type.", Quoted(ids))
}

// BillAboveRules says that the reported bill is well over what the autoscaler's rules give.
func BillAboveRules(reservation string, percent float64) Finding {
	return billMismatch.say("By the autoscaler's rules, %q needed %s less than BigQuery reports. Missing jobs or peaks "+
		"inside a second can cause that, so costs follow the reported bill, and sizes leave room for the load that "+
		"would explain it. If the history has every job, accept this finding.", reservation, percentText(percent))
}

// PricesUnknown says that costs are null.
func PricesUnknown(location, currency string) Finding {
	return pricesUnknown.say("No price is known for %q in %s, so costs are null. Set the provider's prices.",
		location, currency)
}

// ModelTraining says that some bytes may cost far more than they are priced at.
func ModelTraining(percent float64) Finding {
	return modelTraining.say("CREATE MODEL jobs read %s of the bytes. They are priced as queries, but on demand they "+
		"can cost 50 times as much, which would add %s to the on-demand cost. Check them on your invoice.",
		percentText(percent), percentText(49*percent))
}

// FluidReservationUnknown says that the provider block names reservations that do not exist.
func FluidReservationUnknown(reservations []string) Finding {
	return fluidReservationUnknown.say("fluid_scaling_reservations names %s, which the history does not have. "+
		"Check the spelling.", Quoted(reservations))
}

// BytesUnknown says that some jobs have no byte counts.
func BytesUnknown(percent float64, priced bool) Finding {
	effect := "Their on-demand cost is unknown"
	if priced {
		effect = "They are priced like the rest"
	}
	return bytesUnknown.say("Jobs with %s of the slot time have no byte counts. %s. Exports need total_bytes_billed "+
		"and total_bytes_processed, and row-level security hides both.", percentText(percent), effect)
}

// MLExternal says that some work is fixed load.
func MLExternal(percent float64) Finding {
	return mlExternal.say("ML_EXTERNAL jobs used %s of the slot time. They count as fixed load: no size speeds them up "+
		"or saves on them, and they are in no bucket. Size them by hand.", percentText(percent))
}

// WindowClipped says that the history is shorter than the window that was asked for.
func WindowClipped(days float64, asked int64) Finding {
	return windowClipped.say("The history covers %s of the %d days asked for, and monthly figures are scaled from "+
		"that. Check that it holds a typical month's work.", Days(days), asked)
}

// LocationAssumed says that files name no location.
func LocationAssumed(location string) Finding {
	return locationAssumed.say("The files name no location, so they are priced as %s. "+
		"Set the provider's location if the jobs ran elsewhere.", location)
}

// SampleData says that the figures are not the user's.
func SampleData() Finding {
	return sampleData.say("These figures describe a made-up organization. " +
		"For your own, replace sample with project and location, or with history_files.")
}
