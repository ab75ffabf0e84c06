// Package planfile reads a saved Terraform or OpenTofu plan as a change of BigQuery capacity.
//
// A plan holds secrets. Only the settings of reservations, assignments and commitments leave this package, and no
// error or reason quotes a value.
package planfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// plan is the parts of a tfjson.Plan that a review needs. That type lacks errored, and would decode every resource
// twice more.
type plan struct {
	FormatVersion   string                          `json:"format_version"`
	PlannedValues   *struct{}                       `json:"planned_values"` // A state has none.
	Errored         bool                            `json:"errored"`
	Complete        *bool                           `json:"complete"` // OpenTofu does not say.
	Variables       map[string]tfjson.PlanVariable  `json:"variables"`
	ResourceChanges []tfjson.ResourceChange         `json:"resource_changes"`
	DeferredChanges []tfjson.DeferredResourceChange `json:"deferred_changes"`
	Config          configuration                   `json:"configuration"`
}

type configuration struct {
	Providers  map[string]tfjson.ProviderConfig `json:"provider_config"`
	RootModule tfjson.ConfigModule              `json:"root_module"`
}

const howToSave = "Make the file with:\n\n  terraform plan -out=tfplan\n  terraform show -json tfplan > plan.json"

// Read returns what a plan in JSON does to reservations, assignments and commitments, in every project and location.
func Read(path string) (scenario.Change, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return scenario.Change{}, fmt.Errorf("%w. %s", err, howToSave)
	}
	p, err := decode(content)
	if err != nil {
		return scenario.Change{}, fmt.Errorf("%s %w. %s", path, err, howToSave)
	}
	return p.change(), nil
}

func decode(content []byte) (*plan, error) {
	var p plan
	// Windows PowerShell redirects output as UTF-16. The decoders' own errors are dropped, since they quote the file.
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	switch {
	case err != nil || json.Unmarshal(content, &p) != nil || p.PlannedValues == nil && p.ResourceChanges == nil:
		return nil, errors.New("is not a plan in JSON. The binary plan, a state and the log of terraform plan -json " +
			"will not do")
	case (&tfjson.Plan{FormatVersion: p.FormatVersion}).Validate() != nil:
		return nil, errors.New("has a format_version that this provider cannot read")
	case p.Errored:
		return nil, errors.New("is of a plan that failed, so changes may be missing. Mend its errors first")
	}
	return &p, nil
}
