//go:build examples

package examples

import (
	"strings"
	"testing"
)

func TestFoundSavingsAreReplayed(t *testing.T) {
	t.Parallel()
	p := newWorkspace(t, "find-savings", map[string]string{
		"test_override.tf": sampleProvider, "terraform.tfvars": sampleVariables,
	}).plan()
	expectSummary(t, p.printed, "recommendation")
	expectSummary(t, p.printed, "model")
	if steps := string(p.PlannedValues.Outputs["steps"].Value); !strings.Contains(steps, "fluid_scaling") {
		t.Errorf("the steps leave out fluid scaling: %s", steps)
	}
}
