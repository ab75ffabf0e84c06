package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const unknown = "-"

// count writes an exact number.
func count[T int | int64](n T) string { return humanize.Comma(int64(n)) }

func counted[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// rounded writes at most so many significant digits, and at most so many decimals.
func rounded(value float64, digits, decimals int) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return unknown
	}
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	if math.Abs(value) >= math.Pow10(digits-decimals) {
		text = strconv.FormatFloat(value, 'e', digits-1, 64)
	}
	if value, _ = strconv.ParseFloat(text, 64); value == 0 {
		return "0"
	}
	return humanize.Commaf(value)
}

// amount writes slots, hours or seconds. What is not nothing never reads as 0.
func amount(value float64) string {
	if value > 0 && value < 0.005 {
		return "<0.01"
	}
	if math.Abs(value) < 1 {
		return rounded(value, 2, 2)
	}
	return rounded(value, 3, 1)
}

// cost writes money without its currency.
func cost(value float64) string {
	if math.Abs(value) >= 10 {
		return rounded(value, 3, 0)
	}
	if rounded(value, 3, 2) == "0" {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', 2, 64)
}

// seconds keeps its trailing zeros, so that the figures in a row of a table compare at a glance.
func seconds(value float64) string {
	switch {
	case value < 9.995:
		return strconv.FormatFloat(value, 'f', 2, 64)
	case value < 99.95:
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return rounded(value, 3, 0)
	}
}

// percent has a decimal only under 10%.
func percent(value float64) string {
	if math.Abs(value) < 10 {
		return rounded(value, 2, 1) + "%"
	}
	return rounded(value, 3, 0) + "%"
}

// share is a percent that never rounds to none or to all.
func share(value float64) string {
	switch {
	case value > 0 && value < 0.1:
		return "<0.1%"
	case value > 99 && value < 100-1e-9:
		return ">99%"
	default:
		return percent(value)
	}
}

// signed marks a written figure as a rise, unless it is a fall or too small to show.
func signed(figure string) string {
	if strings.HasPrefix(figure, "-") || !strings.ContainsAny(figure, "123456789") {
		return figure
	}
	return "+" + figure
}

func percentChange(value float64) string { return signed(percent(value)) }

// percentRange writes the bounds of a change, rounded outward so that they stay bounds.
func percentRange(low, high float64) string {
	outward := func(value float64, round func(float64) float64) string {
		scale := 1.0
		if math.Abs(value) < 10 {
			scale = 10
		}
		// The inner rounding keeps the error of a float from moving a bound by a whole step.
		return signed(rounded(round(math.Round(value*scale*1000)/1000)/scale, 15, 1)) + "%"
	}
	return outward(low, math.Floor) + " to " + outward(high, math.Ceil)
}

// duration writes seconds in the unit that suits them.
func duration(s float64) string {
	switch {
	case s < 120:
		return amount(s) + " s"
	case s < 2*3600:
		return amount(s/60) + " min"
	default:
		return amount(s/3600) + " h"
	}
}

// minute shortens an RFC 3339 time.
func minute(text string) string {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return text
	}
	return t.UTC().Format("2006-01-02 15:04")
}

// instant is like minute, but writes midnight as a date.
func instant(text string) string { return strings.TrimSuffix(minute(text), " 00:00") }

// optional writes a figure that may be null.
func optional[T any](value *T, write func(T) string) string {
	if value == nil {
		return unknown
	}
	return write(*value)
}

// described puts a figure into a phrase, or is empty if the figure is null.
func described[T any](value *T, write func(T) string, phrase string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(phrase, write(*value))
}

// fromTo writes a change, or the one value where nothing changes.
func fromTo(from, to string) string {
	if from == to {
		return to
	}
	return from + " → " + to
}

// listed joins the first few of some names.
func listed(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), count(len(names)-most))
	}
	return strings.Join(names, ", ")
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
