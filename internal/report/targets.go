package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// listedTargets is how many targets a summary spells out.
const listedTargets = 3

// target is a limit that the user gave, in words.
type target struct {
	result.Target
	measure string
	write   func(float64) string
}

// targets returns the targets in force, the one furthest over its limit or nearest to it first.
func (a advice) targets() (targets []target) {
	for _, t := range a.Targets {
		switch t.Argument {
		case "max_p95_seconds":
			targets = append(targets, target{t, "P95", func(s float64) string { return amount(s) + " s" }})
		case "max_pipeline_minutes":
			targets = append(targets, target{t, "longest pipeline run", minutes})
		default:
			targets = append(targets, target{t, "slowdown against unlimited slots", percent})
		}
	}
	slices.SortStableFunc(targets, func(x, y target) int { return cmp.Compare(y.New*x.Limit, x.New*y.Limit) })
	return targets
}

func (t target) missed() bool { return t.New > t.Limit }

func (t target) verdict() string {
	if t.missed() {
		return "MISSED"
	}
	return "met"
}

func (t target) owner() string {
	if t.Project != "" {
		return t.Project
	}
	return cmp.Or(t.Reservation, "on-demand work")
}

func (a advice) targetsFact() fact {
	targets := a.targets()
	f := newFact("Targets", "").only(inSummary)
	for _, t := range first(listedTargets, targets) {
		f.List = append(f.List, fmt.Sprintf("%s: %s %s, limit %s: %s",
			t.owner(), t.measure, fromTo(t.write(t.Current), t.write(t.New)), t.write(t.Limit), t.verdict()))
	}
	if rest := targets[len(f.List):]; len(rest) > 0 {
		verdict := "all met"
		if missed := len(slices.DeleteFunc(slices.Clone(rest), func(t target) bool { return !t.missed() })); missed > 0 {
			verdict = count(missed) + " of them MISSED"
		}
		f.List = append(f.List, "and "+count(len(rest))+" more, "+verdict)
	}
	return f
}

func (a advice) targetsSection() section {
	s := section{media: inReports, Title: "Targets"}
	s.Table = newTable(2, "For", "Measure", "Limit", "Today", "Afterwards", "Result")
	for _, t := range a.targets() {
		s.Table.add(t.owner(), t.measure, t.write(t.Limit), t.write(t.Current), t.write(t.New), t.verdict()).
			Strong = t.missed()
	}
	return s
}

// defaultTargetFact says what "similar performance" allows, where that rule chose new sizes.
func (a advice) defaultTargetFact() fact {
	// A ceiling or a quota can force more than the rule allows, and the reason says so then.
	if len(a.Targets) > 0 || a.Status != result.Resize || orZero(a.JobHoursChangePercent) > sizing.SimilarPercent {
		return fact{}
	}
	return newFact("Targets", fmt.Sprintf(
		"None set. The default lets jobs slow by %d%%, and a project, pipeline or day by %d%%.",
		sizing.SimilarPercent, sizing.SimilarPercent*sizing.ClassAllowance))
}
