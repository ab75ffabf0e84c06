// Package finding is the catalogue of what a reader should know beside a result.
//
// Each kind of finding has a code, a gravity and one function for each of its wordings.
package finding

import (
	"fmt"
	"slices"
)

// Code names a kind of finding. Configurations test for it, so a released code never changes.
type Code string

// Gravity says how far a finding bears on the figures.
type Gravity uint8

const (
	// Informs leaves the figures as good as they look.
	Informs Gravity = iota
	// Weakens makes the figures less certain, and is shown as a warning.
	Weakens
	// Holds is a warning that also forbids a resize.
	Holds
)

// Finding is one observation. Its message ends with what to do next.
type Finding struct {
	Code    Code
	Message string
	Gravity Gravity
}

// Kind is an entry of the catalogue.
type Kind struct {
	Code    Code
	Gravity Gravity
}

var catalogue []Kind

// define adds a kind to the catalogue.
func define(code Code, gravity Gravity) Kind {
	catalogue = append(catalogue, Kind{code, gravity})
	return Kind{code, gravity}
}

// Catalogue returns every kind of finding.
func Catalogue() []Kind { return slices.Clone(catalogue) }

func (k Kind) say(format string, args ...any) Finding {
	return Finding{k.Code, fmt.Sprintf(format, args...), k.Gravity}
}
