package provider

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
)

// slotStep is the unit in which BigQuery sells slots.
const slotStep = 50

// argument is a value in a configuration. Its readers return nil where the value
// is null, unknown or wrong, and record what is wrong, so that one pass over the
// configuration serves both validation and reading, and reports every problem.
type argument struct {
	path     path.Path
	value    tftypes.Value
	problems *diag.Diagnostics
}

func configuration(value tftypes.Value, problems *diag.Diagnostics) argument {
	return argument{path.Empty(), value, problems}
}

// valueOr returns what was given, or the default.
func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// decode converts a known value to the Go type that its schema implies.
func decode[T any](a argument) *T {
	if !a.given() {
		return nil
	}
	var decoded T
	if err := a.value.As(&decoded); err != nil {
		a.reject("has the wrong type: %s.", err)
		return nil
	}
	return &decoded
}

// given reports whether the argument is known to be set. An unknown one may yet be null.
func (a argument) given() bool { return a.value.IsKnown() && !a.value.IsNull() }

// absent reports whether the argument is known not to be set.
func (a argument) absent() bool { return a.value.IsNull() }

// reject records a problem, in a sentence that starts with the argument's name.
func (a argument) reject(format string, args ...any) {
	a.problems.AddAttributeError(a.path, "Invalid "+a.path.String(), a.path.String()+" "+fmt.Sprintf(format, args...))
}

// field returns an object's attribute, which is null or unknown if the object is.
func (a argument) field(name string) argument {
	field := argument{a.path.AtName(name), a.value, a.problems}
	if fields := decode[map[string]tftypes.Value](a); fields != nil {
		field.value = (*fields)[name]
	}
	return field
}

// elements returns a list's elements, none of which may be null.
func (a argument) elements() []argument {
	var elements []argument
	for i, value := range valueOr(decode[[]tftypes.Value](a), nil) {
		element := argument{a.path.AtListIndex(i), value, a.problems}
		if element.absent() {
			element.reject("is null. Remove it from the list.")
		}
		elements = append(elements, element)
	}
	return elements
}

// entries yields a map's entries in the order of their keys.
func (a argument) entries(yield func(string, argument) bool) {
	values := valueOr(decode[map[string]tftypes.Value](a), nil)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !yield(key, argument{a.path.AtMapKey(key), values[key], a.problems}) {
			return
		}
	}
}

// refuseEmpty rejects an empty list, which would otherwise read as the default.
func (a argument) refuseEmpty(fix string) {
	if list := decode[[]tftypes.Value](a); list != nil && len(*list) == 0 {
		a.reject("is empty. %s", fix)
	}
}

// listOf reads each of a list's elements, and is nil if there are none.
func listOf[T any](a argument, read func(argument) *T) []T {
	var list []T
	for _, element := range a.elements() {
		if value := read(element); value != nil {
			list = append(list, *value)
		}
	}
	return list
}

func (a argument) isTrue() bool { return valueOr(decode[bool](a), false) }

// text reads a string that is not blank: a variable left empty must not select a default.
func (a argument) text() *string {
	text := decode[string](a)
	if text != nil && strings.TrimSpace(*text) == "" {
		a.reject("is empty. Give it a value, or leave it out.")
		return nil
	}
	return text
}

// oneOf reads one of some words, in any letter case.
func oneOf[Word ~string](a argument, words []Word) *Word {
	text := decode[string](a)
	if text == nil {
		return nil
	}
	for _, word := range words {
		if strings.EqualFold(*text, string(word)) {
			return &word
		}
	}
	a.reject("is %q. Set it to %s.", *text, alternatives(words, `"`))
	return nil
}

// alternatives lists two or more words, as in `"a", "b" or "c"`.
func alternatives[Word ~string](words []Word, quote string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote + string(word) + quote
	}
	return strings.Join(quoted[:len(quoted)-1], ", ") + " or " + quoted[len(quoted)-1]
}

func plain(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// numberThat reads a finite number that passes a test, which wanted puts into words.
func (a argument) numberThat(wanted string, passes func(float64) bool) *float64 {
	exact := decode[big.Float](a)
	if exact == nil {
		return nil
	}
	number, _ := exact.Float64()
	if math.IsInf(number, 0) || !passes(number) {
		a.reject("is %.15g. Set it to %s.", number, wanted)
		return nil
	}
	return &number
}

func (a argument) number(least, most float64) *float64 {
	return a.numberThat(fmt.Sprintf("a number from %s to %s", plain(least), plain(most)),
		func(n float64) bool { return least <= n && n <= most })
}

func (a argument) positive() *float64 {
	return a.numberThat("a number above 0", func(n float64) bool { return n > 0 })
}

func (a argument) multipleOf(step, least, most int64, noun string) *int64 {
	number := a.numberThat(fmt.Sprintf("%s from %d to %d", noun, least, most), func(n float64) bool {
		return float64(least) <= n && n <= float64(most) && math.Mod(n, float64(step)) == 0
	})
	if number == nil {
		return nil
	}
	return new(int64(*number))
}

func (a argument) whole(least, most int64) *int64 {
	return a.multipleOf(1, least, most, "a whole number")
}

func (a argument) slots(least int64) *int64 {
	return a.multipleOf(slotStep, least, estimate.MaxSlots, fmt.Sprintf("a multiple of %d", slotStep))
}

// instant reads a time, or a date's first second in UTC, as Unix seconds.
func (a argument) instant() *int64 {
	text := decode[string](a)
	if text == nil {
		return nil
	}
	const firstYear = 2010 // BigQuery's
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, *text); err == nil && parsed.Year() >= firstYear {
			return new(parsed.Unix())
		}
	}
	a.reject(`is %q. Set it to a date such as "2026-11-09", or a time with its zone such as "2026-11-09T06:00:00Z", in %d or later.`,
		*text, firstYear)
	return nil
}

func (a argument) duration() *time.Duration {
	text := decode[string](a)
	if text == nil {
		return nil
	}
	duration, err := time.ParseDuration(*text)
	if err != nil || duration <= 0 {
		a.reject(`is %q. Set it to a length of time above zero, with its unit, such as "90s" or "10m".`, *text)
		return nil
	}
	return &duration
}
