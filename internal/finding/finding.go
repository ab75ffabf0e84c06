// Package finding describes what a reader should know beside a result.
package finding

import (
	"fmt"
	"slices"
)

// Severity says how far a finding bears on the figures.
type Severity uint8

const (
	// Informs leaves the figures as good as they look.
	Informs Severity = iota
	// Weakens makes the figures less certain, and is shown as a warning.
	Weakens
	// Holds is a warning that also forbids a resize.
	Holds
)

// Finding is one observation. Its message ends with what to do next.
type Finding struct {
	Code     string   `tfsdk:"code"`
	Message  string   `tfsdk:"message"`
	Severity Severity `tfsdk:"-"`
}

// Note returns a finding that informs.
func Note(code, format string, args ...any) Finding {
	return Finding{code, fmt.Sprintf(format, args...), Informs}
}

// Warning returns a finding that weakens the result.
func Warning(code, format string, args ...any) Finding {
	return Finding{code, fmt.Sprintf(format, args...), Weakens}
}

// Hold returns a finding that forbids a resize.
func Hold(code, format string, args ...any) Finding {
	return Finding{code, fmt.Sprintf(format, args...), Holds}
}

// AnyHolds reports whether one of the findings forbids a resize.
func AnyHolds(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Holds })
}
