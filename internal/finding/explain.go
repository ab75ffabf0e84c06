package finding

var (
	noPreviousWindow = define("no_previous_window", Weakens)
	noGroupValues    = define("no_group_values", Weakens)
)

// NoPreviousWindow says why there is nothing to compare with, given a clause about the window between two times.
func NoPreviousWindow(start, end, reason string) Finding {
	return noPreviousWindow.say("There is no comparison with the window from %s to %s, because %s. "+
		"Lower days, add the missing history, or leave compare_with_previous out.", start, end, reason)
}

// InPreviousWindow is a finding about the window that a result is compared with.
func InPreviousWindow(f Finding) Finding {
	f.Message = "In the window before: " + f.Message
	return f
}

// NoGroupValues says that every job is in the group of those without a value.
func NoGroupValues(groupBy string) Finding {
	return noGroupValues.say("No job has a value for group_by = %q, so all of the cost is under (none). "+
		"Check its spelling, and that the history has the values.", groupBy)
}
