package provider

import (
	"crypto/sha256"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// findingWarnings warns of the findings that weaken a result.
func findingWarnings(findings []result.Finding) (warnings diag.Diagnostics) {
	for _, f := range findings {
		if f.Gravity != finding.Informs {
			warnings.Append(warning("Slot estimate finding: "+f.Code, report.Clean(f.Message)))
		}
	}
	return warnings
}

// warning ends a title with a checksum of the text. Of the warnings that share a title, Terraform prints one and only
// counts the others. So different texts need different titles, even across provider blocks, which run in separate
// processes. A text that several data sources repeat keeps one title, and is printed once.
func warning(title, text string) diag.Diagnostic {
	checksum := sha256.Sum256([]byte(text))
	return diag.NewWarningDiagnostic(fmt.Sprintf("%s (ref %x)", report.Clean(title), checksum[:3]), text)
}
