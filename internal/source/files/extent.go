package files

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// noSeconds is the period that cover starts from.
var noSeconds = history.Period{Start: math.MaxInt64 / 2, End: 0}

func cover(a, b history.Period) history.Period {
	return history.Period{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}

// extent is the span of some jobs, with the files that hold its ends.
type extent struct {
	history.Period
	firstFile, lastFile *file
}

func (e *extent) add(other extent) {
	if other.Start < e.Start {
		e.Start, e.firstFile = other.Start, other.firstFile
	}
	if other.End > e.End {
		e.End, e.lastFile = other.End, other.lastFile
	}
}

// keepLonger takes one job's extent, if it is longer or, being as long, in an earlier file.
func (e *extent) keepLonger(other extent) {
	if longer := other.Seconds() - e.Seconds(); longer > 0 || longer == 0 && e.firstFile != nil && other.firstFile.index < e.firstFile.index {
		*e = other
	}
}
