package bigquery

import (
	"errors"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// New validates the configuration. It touches no network and no credentials.
func New(config Config) (history.Source, error) {
	if _, err := config.complete(); err != nil {
		return nil, err
	}
	return nil, errors.ErrUnsupported
}
