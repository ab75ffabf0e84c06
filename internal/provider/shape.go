package provider

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// shape defines a value inside a dynamic argument: its type, what it may be, and its part of the reference page.
type shape interface {
	terraformType() tftypes.Type
	// convert takes a value that is known and not null. It returns the content of a value of the shape's type.
	convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any
	// document returns the type's name, and a line of Markdown for each key inside.
	document() (name string, keys []string)
}

// conform converts a value as Terraform would for an attribute of the shape's type, and reports all that is wrong.
func conform(s shape, at path.Path, given tftypes.Value, problems *diag.Diagnostics) tftypes.Value {
	switch {
	case given.IsNull():
		return tftypes.NewValue(s.terraformType(), nil)
	case !given.IsKnown():
		return tftypes.NewValue(s.terraformType(), tftypes.UnknownValue)
	default:
		return tftypes.NewValue(s.terraformType(), s.convert(at, given, problems))
	}
}

// asText spells a string, a number or a bool. Terraform converts between the three by that spelling.
func asText(given tftypes.Value) (text string, isPrimitive bool) {
	var number big.Float
	var flag bool
	switch {
	case given.As(&text) == nil:
		return text, true
	case given.As(&number) == nil:
		return number.Text('f', -1), true
	default:
		isPrimitive = given.As(&flag) == nil
		return strconv.FormatBool(flag), isPrimitive
	}
}

func (textRule) terraformType() tftypes.Type  { return tftypes.String }
func (textRule) document() (string, []string) { return "String", nil }

func (r textRule) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	text, isPrimitive := asText(given)
	if !isPrimitive {
		problems.Append(invalid(at, "is not a string. Set it to %s.", r.wanted))
		return nil
	}
	r.check(at, text, problems)
	return text
}

func (numberRule) terraformType() tftypes.Type  { return tftypes.Number }
func (numberRule) document() (string, []string) { return "Number", nil }

func (r numberRule) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	text, _ := asText(given)
	number, _, err := big.ParseFloat(text, 10, terraformPrecision, big.ToNearestEven)
	if err != nil || number.IsInf() {
		problems.Append(invalid(at, "is not a number. Set it to %s.", r.wanted))
		return nil
	}
	rounded, _ := number.Float64()
	r.check(at, rounded, problems)
	return number
}

// terraformPrecision is the bits of a number that Terraform parses.
const terraformPrecision = 512

type boolean struct{}

func (boolean) terraformType() tftypes.Type  { return tftypes.Bool }
func (boolean) document() (string, []string) { return "Boolean", nil }

func (boolean) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	text, isPrimitive := asText(given)
	value, err := strconv.ParseBool(text)
	if !isPrimitive || err != nil {
		problems.Append(invalid(at, "is not a bool. Set it to true or false."))
	}
	return value
}

// listOf also takes a tuple or a set.
type listOf struct{ element shape }

func (l listOf) terraformType() tftypes.Type {
	return tftypes.List{ElementType: l.element.terraformType()}
}

func (l listOf) document() (string, []string) {
	name, keys := l.element.document()
	return "List of " + name, keys
}

func (l listOf) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	var elements []tftypes.Value
	if given.As(&elements) != nil {
		problems.Append(invalid(at, "is not a list. Write it in square brackets."))
	}
	converted := make([]tftypes.Value, len(elements))
	for i, element := range elements {
		if element.IsNull() {
			problems.Append(invalid(at, holdsNull))
		}
		converted[i] = conform(l.element, at.AtListIndex(i), element, problems)
	}
	return converted
}

// mapOf has keys that the user chooses. It also takes an object.
type mapOf struct {
	key      textRule
	element  shape
	nullable bool // a null entry is an empty one
}

func (m mapOf) terraformType() tftypes.Type {
	return tftypes.Map{ElementType: m.element.terraformType()}
}

func (m mapOf) document() (string, []string) {
	name, keys := m.element.document()
	return "Map of " + name, keys
}

func (m mapOf) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	entries, converted := entriesOf(at, given, problems), map[string]tftypes.Value{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		m.key.check(at.AtMapKey(name), name, problems)
		if entries[name].IsNull() && !m.nullable {
			problems.Append(invalid(at.AtMapKey(name), "is null. Give it a value, or remove it."))
		}
		converted[name] = conform(m.element, at.AtMapKey(name), entries[name], problems)
	}
	return converted
}

func entriesOf(at path.Path, given tftypes.Value, problems *diag.Diagnostics) (entries map[string]tftypes.Value) {
	if given.As(&entries) != nil {
		problems.Append(invalid(at, "is not an object. Write it as { KEY = VALUE }."))
	}
	return entries
}

// object has fixed keys. It also takes a map.
type object map[string]key

type key struct {
	shape       shape
	description string
	required    bool
	googleName  string // what the Google provider calls it, which is suggested but not accepted
}

func optionalKey(s shape, description string) key { return key{shape: s, description: description} }

func requiredKey(s shape, description string) key {
	return key{shape: s, description: description, required: true}
}

func (o object) terraformType() tftypes.Type {
	types := map[string]tftypes.Type{}
	for name, k := range o {
		types[name] = k.shape.terraformType()
	}
	return tftypes.Object{AttributeTypes: types}
}

func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

func (o object) document() (_ string, lines []string) {
	for _, name := range o.names() {
		k := o[name]
		typeName, inner := k.shape.document()
		if k.required {
			typeName += ", Required"
		}
		if k.googleName != "" {
			k.description += " The Google provider calls it `" + k.googleName + "`."
		}
		lines = append(lines, fmt.Sprintf("  - `%s` (%s) %s", name, typeName, k.description))
		for _, line := range inner {
			lines = append(lines, "  "+line)
		}
	}
	return "Object", lines
}

func (o object) convert(at path.Path, given tftypes.Value, problems *diag.Diagnostics) any {
	entries, converted := entriesOf(at, given, problems), map[string]tftypes.Value{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if _, known := o[name]; !known {
			problems.Append(invalid(at, "has the unknown key %q.%s The keys that work here are: %s.",
				name, o.suggestion(name), strings.Join(o.names(), ", ")))
		}
	}
	for _, name := range o.names() {
		if o[name].required && entries[name].IsNull() {
			problems.Append(invalid(at.AtName(name), "is not set, and has no default. Set it."))
		}
		converted[name] = conform(o[name].shape, at.AtName(name), entries[name], problems)
	}
	return converted
}

// suggestion names the nearest key, if one is near. A missing letter costs least, since people abbreviate.
func (o object) suggestion(unknown string) string {
	const wrongLetter, mostPerLetter = 4, 3
	costs := levenshtein.NewParams().DelCost(wrongLetter).SubCost(wrongLetter)
	distance := func(name string) int {
		if o[name].googleName == unknown {
			return 0
		}
		return levenshtein.Distance(strings.ToLower(unknown), name, costs)
	}
	nearest := slices.MinFunc(o.names(), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) >= mostPerLetter*len(unknown) {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", nearest)
}
