//go:build examples

package examples

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// inEU is a history of reservations without a baseline, each with one project of its name.
func inEU(seconds, slots int, bytesBilled int64, reservations ...string) map[string]string {
	files := map[string]string{
		"history/commitments.json": "[]",
		"history/reservations.csv": reservationsHeader,
		"history/assignments.csv":  assignmentsHeader,
	}
	for _, name := range reservations {
		files["history/"+name+".csv"] = hourlyJobs("acme-"+name, "acme-admin:EU."+name, seconds, slots, bytesBilled)
		files["history/reservations.csv"] += hour(-24) + ",acme-admin," + name + ",CREATE,ENTERPRISE,0,1000,false\n"
		files["history/assignments.csv"] += "acme-admin," + name + ",QUERY,PROJECT,acme-" + name + "\n"
	}
	return files
}

type opportunity struct{ Description, How string }

func opportunities(t *testing.T, history map[string]string, arguments string) (steps []opportunity) {
	t.Helper()
	history["main.tf"] = fmt.Sprintf(`terraform {
			required_providers {
				slotestimate = { source = "terraform.local/local/slotestimate" }
			}
		}
		provider "slotestimate" {
			history_files = ["history"]
			project       = "acme-admin"
			location      = "EU"
		}
		data "slotestimate_recommendation" "it" {
			min_days = 6
			%s
		}
		output "steps" { value = data.slotestimate_recommendation.it.opportunities }`, arguments)
	if err := json.Unmarshal(newWorkspace(t, "demo", history).plan().PlannedValues.Outputs["steps"].Value,
		&steps); err != nil {
		t.Fatal(err)
	}
	return steps
}

func TestEachStepPlansAsWritten(t *testing.T) {
	t.Parallel()
	const (
		edition = `edition = "ENTERPRISE"` + "\n"
		moves   = `levers = ["assignments"]`
		tib     = 1 << 40
	)
	for name, c := range map[string]struct {
		history   map[string]string
		arguments string
		want      string // a pattern for one part of the planned change
	}{
		"create": {
			map[string]string{
				"history/science.csv": hourlyJobs("acme-science", "", 60, 100, tib), "history/commitments.json": "[]",
			},
			"on_demand = true\n" + moves, `set acme-admin:EU\.\S+ \["ENTERPRISE",`,
		},
		"resize": {
			inEU(60, 200, tib, "etl"), edition + moves + "\nbaseline_slots_floor = 200\nmax_slots_ceiling = 200",
			`set acme-admin:EU\.etl \["ENTERPRISE",200,0\]`,
		},
		"move": {
			inEU(10, 100, 100<<20, "etl"), edition + moves, `set projects/acme-etl in acme-admin:EU\.none`,
		},
		"merge": {
			inEU(60, 10, tib, "etl", "bi"), edition + moves,
			`set projects/acme-(etl in acme-admin:EU\.bi|bi in acme-admin:EU\.etl)`,
		},
		"edition": {
			inEU(60, 200, tib, "etl"), edition + `levers = ["standard_edition"]`,
			`set acme-admin:EU\.\S+ \["STANDARD",0,`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			steps := opportunities(t, c.history, c.arguments)
			var parts []string
			for _, step := range steps {
				parts = append(parts, planStep(t, step.How)...)
			}
			if !slices.ContainsFunc(parts, regexp.MustCompile(c.want).MatchString) {
				t.Errorf("no step plans %s, but %q:\n%s", c.want, parts, steps)
			}
		})
	}
}

// planStep pastes a step under a provider of another project, so that a missing project or location shows.
func planStep(t *testing.T, how string) (parts []string) {
	t.Helper()
	w := copyOf(t, t.TempDir())
	w.write("providers.tf", strings.Replace(adminGoogle, "acme-admin", "elsewhere", 1))
	w.write("main.tf", how)
	w.initialize()
	p := w.plan()
	for address, change := range p.changes() {
		if blocks := change.After.Autoscale; len(blocks) > 0 && blocks[0].MaxSlots == 0 {
			t.Errorf("%s has an empty autoscale block, which never settles:\n%s", address, how)
		}
		if project := change.After.Project; project != "acme-admin" {
			t.Errorf("%s is planned in project %q:\n%s", address, project, how)
		}
	}
	w.write("plan.json", w.run("show", "-json", "saved"))
	parts = readAs(t, filepath.Join(w.dir, "plan.json"))
	for _, part := range parts {
		if !strings.Contains(part, " acme-admin:EU.") {
			t.Errorf("%q is not in acme-admin and EU:\n%s", part, how)
		}
	}
	return parts
}
