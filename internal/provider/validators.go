package provider

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
)

// invalid is an error in a sentence that starts with the argument's name.
func invalid(at path.Path, format string, args ...any) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), at.String()+" "+fmt.Sprintf(format, args...))
}

// wanted is what a validator asks for, in words.
type wanted string

func (w wanted) Description(context.Context) string         { return string(w) }
func (w wanted) MarkdownDescription(context.Context) string { return string(w) }

// textRule says what a string may be. It serves as an attribute's validator, and as a shape.
type textRule struct {
	allows func(string) bool
	wanted
}

func (r textRule) check(at path.Path, text string, problems *diag.Diagnostics) {
	if !r.allows(text) {
		problems.Append(invalid(at, "is %q. Set it to %s.", text, r.wanted))
	}
}

func (r textRule) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if value := req.ConfigValue; !value.IsNull() && !value.IsUnknown() {
		r.check(req.Path, value.ValueString(), &resp.Diagnostics)
	}
}

// numberRule is like textRule, for a number.
type numberRule struct {
	allows func(float64) bool
	wanted
}

func (r numberRule) check(at path.Path, number float64, problems *diag.Diagnostics) {
	if !r.allows(number) {
		problems.Append(invalid(at, "is %.15g. Set it to %s.", number, r.wanted))
	}
}

func (r numberRule) ValidateFloat64(_ context.Context, req validator.Float64Request, resp *validator.Float64Response) {
	if value := req.ConfigValue; !value.IsNull() && !value.IsUnknown() {
		r.check(req.Path, value.ValueFloat64(), &resp.Diagnostics)
	}
}

// listRule rewords the error of one of the library's validators, so that it says what to do.
type listRule struct {
	validator.List
	complaint string
}

func (r listRule) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	var verdict validator.ListResponse
	r.List.ValidateList(ctx, req, &verdict)
	if verdict.Diagnostics.HasError() {
		resp.Diagnostics.Append(invalid(req.Path, "%s", r.complaint))
	}
}

var (
	anyText = textRule{func(string) bool { return true }, "a string"}
	// notBlank keeps a variable that was left empty from selecting a default.
	notBlank = matches(regexp.MustCompile(`\S`), "a value, or leave it out")
)

func matches(pattern *regexp.Regexp, words string) textRule {
	return textRule{pattern.MatchString, wanted(words)}
}

// oneOf accepts some words in any letter case. Use canonical to read the value.
func oneOf[Word ~string](words []Word) textRule {
	allows := func(given string) bool { return canonical(Word(given), words) != "" }
	return textRule{allows, wanted(alternatives(words, `"`))}
}

// canonical returns the word as the list spells it, or an empty one if the list lacks it.
func canonical[Word ~string](given Word, words []Word) Word {
	for _, word := range words {
		if strings.EqualFold(string(given), string(word)) {
			return word
		}
	}
	return ""
}

// alternatives lists two or more words, as in `"a", "b" or "c"`.
func alternatives[Word ~string](words []Word, quote string) string {
	texts, last := make([]string, len(words)), len(words)-1
	for i, word := range words {
		texts[i] = quote + string(word) + quote
	}
	return strings.Join(texts[:last], ", ") + " or " + texts[last]
}

var (
	notNegative = numberRule{func(n float64) bool { return n >= 0 }, "a number of 0 or more"}
	positive    = numberRule{func(n float64) bool { return n > 0 }, "a number above 0"}
)

func between(least, most float64) numberRule {
	allows := func(n float64) bool { return least <= n && n <= most }
	return numberRule{allows, wanted(fmt.Sprintf("a number from %g to %g", least, most))}
}

func wholeBetween(least, most int64) numberRule { return inSteps(1, least, most, "a whole number") }

var aMultipleOfStep = fmt.Sprintf("a multiple of %d", capacity.Step)

func slotsFrom(least int64) numberRule {
	return inSteps(capacity.Step, least, estimate.MaxSlots, aMultipleOfStep)
}

func inSteps(step, least, most int64, noun string) numberRule {
	allows := func(n float64) bool {
		return float64(least) <= n && n <= float64(most) && math.Mod(n, float64(step)) == 0
	}
	return numberRule{allows, wanted(fmt.Sprintf("%s from %d to %d", noun, least, most))}
}

// notEmpty refuses an empty list, which would otherwise read as the default.
func notEmpty(remedy string) validator.List {
	return listRule{listvalidator.SizeAtLeast(1), "is empty. " + remedy}
}

const holdsNull = "holds a null. Remove it from the list."

var noNullElements validator.List = listRule{listvalidator.NoNullValues(), holdsNull}

func eachText(element validator.String) validator.List {
	return listvalidator.All(noNullElements, listvalidator.ValueStringsAre(element))
}
