package estimate

import (
	"fmt"
	"math"
	"strings"
)

// named lists some lanes as the subject of a sentence in the singular.
func (s *study) named(lanes []int) string {
	if s.OnDemand {
		return "The on-demand work"
	}
	var names []string
	for _, lane := range lanes {
		names = append(names, s.Reservations[lane].Name)
	}
	if len(names) > 1 {
		return "Each of " + quoted(names)
	}
	return quoted(names)
}

const maxNames = 5

func quoted(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNames)] {
		shown = append(shown, fmt.Sprintf("%q", name))
	}
	if len(names) > maxNames {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-maxNames))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " and " + shown[last]
	}
	return strings.Join(shown, "")
}

func formatPercent(value float64) string {
	switch {
	case value > 0 && value < 0.1:
		return "under 0.1%"
	case value < 10:
		return fmt.Sprintf("%.1f%%", value)
	default:
		return fmt.Sprintf("%.0f%%", value)
	}
}

// formatDays rounds down, so that too little history never reads as enough.
func formatDays(days float64) string { return fmt.Sprint(math.Floor(days*10+1e-9) / 10) }
