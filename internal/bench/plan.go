package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const providerSource = "terraform.local/local/slotestimate"

// workspace is a folder with one case's configuration.
type workspace struct {
	*bench
	configuration, cache string // folders
	keepsCache           bool
}

func (b *bench) newWorkspace(c benchCase, in input) (*workspace, error) {
	folder := filepath.Join(b.folder, "plans", c.name)
	w := &workspace{b, folder, filepath.Join(folder, "cache"), c.cached}
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return nil, err
	}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600) }
	err := write("cache_override.tf", fmt.Sprintf("provider \"slotestimate\" {\ncache_dir = %q\n}\n", w.cache))
	if c.from == fromDemo {
		demo, readErr := os.ReadFile("examples/demo/main.tf")
		return w, errors.Join(err, readErr, write("main.tf", string(demo)))
	}
	return w, errors.Join(err, write("main.tf", c.configuration(in)), write("plan.json", savedPlan(c.dataset)))
}

const providerBlocks = `terraform {
required_providers {
slotestimate = { source = %q }
}
}
provider "slotestimate" {
%s}
`

const dataBlock = `data "slotestimate_%s" "timed" {
%s
days = %d
end_time = %q
lifecycle {
postcondition {
condition = %s
error_message = "The case times nothing."
}
}
}
`

// configuration returns the case's main.tf.
func (c benchCase) configuration(in input) string {
	var text strings.Builder
	fmt.Fprintf(&text, providerBlocks, providerSource, in.Arguments)
	days := c.dataset.Days
	if c.lastHalf {
		days = max(1, days/2)
	}
	for _, d := range c.dataSources {
		fmt.Fprintf(&text, dataBlock, d.kind, d.arguments, days, history.Format(in.End), d.postcondition)
	}
	return text.String()
}

// planWithin runs a plan, and presses Ctrl-C if it has not ended by a limit.
func (w *workspace) planWithin(ctx context.Context, limit time.Duration) (timing, error) {
	if !w.keepsCache {
		if err := os.RemoveAll(w.cache); err != nil {
			return timing{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	plan := exec.CommandContext(ctx, w.terraform, "plan", "-no-color", "-input=false")
	plan.Dir = w.configuration
	plan.Env = append(os.Environ(), "TF_CLI_CONFIG_FILE="+w.terraformSettings(), "CHECKPOINT_DISABLE=1")
	plan.Cancel = func() error { return plan.Process.Signal(os.Interrupt) } // killed, it would leave the provider running
	return timed(plan)
}

func (w *workspace) plan(ctx context.Context) (timing, error) { return w.planWithin(ctx, w.timeout) }

// slowestExit interrupts plans after half a second, one, two and so on, until one ends by itself. It returns the
// longest time from the interrupt to the exit. Terraform itself loses an earlier one that comes while it validates.
func (w *workspace) slowestExit(ctx context.Context) (slowest timing, _ error) {
	for delay := time.Second / 2; delay < w.timeout; delay *= 2 {
		t, err := w.planWithin(ctx, delay)
		if t.wall < delay {
			if err == nil && slowest.wall == 0 {
				err = errors.New("the plan ends before it can be interrupted")
			}
			return slowest, err
		}
		slowest.wall = max(slowest.wall, t.wall-delay)
	}
	return slowest, nil
}
