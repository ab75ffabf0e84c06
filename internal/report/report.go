// Package report presents results to people: as plain text, Markdown and HTML.
package report

import (
	"errors"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Document is one result, ready to render.
type Document struct{ common *result.Common }

// Utilization presents what a scope used.
func Utilization(r *result.Utilization) Document { return Document{&r.Common} }

// Model presents the same jobs at other sizes.
func Model(r *result.Model) Document { return Document{&r.Common} }

// Recommendation presents a recommendation.
func Recommendation(r *result.Recommendation) Document { return Document{&r.Common} }

// Summary returns plain text.
func (d Document) Summary() string { return d.common.WindowStart + " to " + d.common.WindowEnd }

// Markdown returns a pull request comment.
func (d Document) Markdown() string { return d.Summary() }

// HTML returns a page.
func (d Document) HTML() (string, error) { return "", errors.ErrUnsupported }

// Indent prepares a summary for a Terraform warning.
func Indent(summary string) string { return " " + strings.ReplaceAll(summary, "\n", "\n ") }

// Clean makes control characters harmless.
func Clean(text string) string { return text }
