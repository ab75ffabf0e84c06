package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const providerSource = "terraform.local/local/slotestimate"

// A plan that found nothing to do would be quick, and must fail instead.
var didItsWork = map[string]string{
	utilization:    "self.job_count > 0",
	model:          "length(self.buckets) > 0",
	recommendation: `self.status != "insufficient_history"`,
}

// configuration returns the case's main.tf. Each edit asks a question that no earlier plan has.
func (c benchCase) configuration(in input, cache string, edits int) string {
	if c.from == noProvider {
		return "output \"nothing\" {\n  value = 0\n}\n"
	}
	text := fmt.Sprintf("terraform {\nrequired_providers {\nslotestimate = { source = %q }\n}\n}\n", providerSource) +
		fmt.Sprintf("provider \"slotestimate\" {\n%scache_dir = %q\n}\n", in.Arguments, cache)
	for i, source := range c.sources {
		arguments := source.arguments
		if in.End != 0 {
			arguments += fmt.Sprintf("days = %d\nend_time = %q\n", c.history.days, history.Format(in.End))
		}
		if edits > 0 && source.kind != utilization {
			arguments += fmt.Sprintf("growth_percent = %d\n", edits)
		}
		text += fmt.Sprintf("data \"slotestimate_%s\" \"source_%d\" {\n%s", source.kind, i, arguments) +
			fmt.Sprintf("lifecycle {\npostcondition {\ncondition = %s\nerror_message = \"The case times nothing.\"\n}\n}\n}\n", didItsWork[source.kind])
	}
	return text
}

func (b *bench) plan(ctx context.Context, folder, configuration string) (timing, error) {
	if err := os.WriteFile(filepath.Join(folder, "main.tf"), []byte(configuration), 0o600); err != nil {
		return timing{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	plan := exec.CommandContext(ctx, b.terraform, "plan", "-no-color", "-input=false")
	plan.Dir, plan.Env = folder, append(os.Environ(), "TF_CLI_CONFIG_FILE="+b.terraformSettings(), "CHECKPOINT_DISABLE=1")
	plan.Cancel = func() error { return plan.Process.Signal(os.Interrupt) } // killed, it would leave the provider running
	return timed(plan)
}
