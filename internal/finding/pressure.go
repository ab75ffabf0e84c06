package finding

// These findings are Google's signs that a reservation is too small or too large.
var (
	alwaysBorrowing     = define("always_borrowing", Informs)
	autoscaleOftenMaxed = define("autoscale_often_maxed", Informs)
	oftenFull           = define("often_full", Informs)
	rarelyFull          = define("rarely_full", Informs)
)

// pressure words a sign. Beside a recommendation, which has weighed it already, it gives no advice of its own.
func pressure(kind Kind, s Subject, sized bool, sign, advice string) Finding {
	if sized {
		return kind.say("%s %s, at the settings that it had in the window. The recommendation allows for that.", s, sign)
	}
	return kind.say("%s %s. %s", s, sign, advice)
}

const modelHigher = "slotestimate_model shows what a higher maximum brings."

// AlwaysBorrowing says that reservations live on idle slots.
func AlwaysBorrowing(s Subject, sized bool) Finding {
	return pressure(alwaysBorrowing, s, sized, "borrowed idle slots for most of its busy time",
		"Their owners can take them back, so give it a higher baseline if it must be sure of them.")
}

// AutoscaleOftenMaxed says that reservations were often at their autoscale limit.
func AutoscaleOftenMaxed(s Subject, sized bool) Finding {
	return pressure(autoscaleOftenMaxed, s, sized, "was autoscaled to its limit for over a tenth of its busy time",
		modelHigher)
}

// OftenFull says that reservations without autoscaling were often full.
func OftenFull(s Subject, sized bool) Finding {
	return pressure(oftenFull, s, sized, "was full, without autoscaling, for over a tenth of its busy time", modelHigher)
}

// RarelyFull says that reservations seldom needed their maximum.
func RarelyFull(s Subject, sized bool) Finding {
	return pressure(rarelyFull, s, sized, "was full for under 1% of its busy time",
		"slotestimate_model shows what a lower maximum saves.")
}
