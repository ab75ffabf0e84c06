// Package files reads history from exports of BigQuery's INFORMATION_SCHEMA views.
package files

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Config says which exports to read.
type Config struct {
	Paths             []string // files, folders or globs
	Project, Location string   // needed only where the files hold several
	Cache             *cache.Store
}

// New returns the source. It reads nothing until it is asked.
func New(Config) history.Source { return &history.Recorded{From: history.Files} }
