package finding

import (
	"fmt"
	"math"
	"strings"
)

// Subject is the reservations that a sentence is about. None stands for on-demand work.
type Subject []string

// String starts a sentence in the singular.
func (s Subject) String() string {
	switch len(s) {
	case 0:
		return "The on-demand work"
	case 1:
		return Quoted(s)
	default:
		return "Each of " + Quoted(s)
	}
}

const maxNames = 5

// Quoted lists the first few of some names, each in quotes.
func Quoted(names []string) string { return listed("%q", names) }

// Listed is Quoted without the quotes.
func Listed(names []string) string { return listed("%s", names) }

func listed(format string, names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNames)] {
		shown = append(shown, fmt.Sprintf(format, name))
	}
	if len(names) > maxNames {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-maxNames))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " and " + shown[last]
	}
	return strings.Join(shown, "")
}

func percentText(value float64) string {
	switch {
	case value > 0 && value < 0.1:
		return "under 0.1%"
	case value < 10:
		return fmt.Sprintf("%.1f%%", value)
	default:
		return fmt.Sprintf("%.0f%%", value)
	}
}

// Days writes a number of days. It rounds down, so that too little history never reads as enough.
func Days(days float64) string { return fmt.Sprint(math.Floor(days*10+1e-9) / 10) }
