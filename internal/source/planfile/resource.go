package planfile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// resource is one instance's change. A replacement both deletes and creates.
type resource struct {
	*tfjson.ResourceChange
	before, after             leaves
	unknown, sensitive        leaves // true where a value, or a whole block, is so
	created, updated, deleted bool
	abandoned                 bool // the old one leaves the state, and stays in Google Cloud
	prevented                 bool

	scope           scope
	expressions     map[string]*tfjson.Expression // nil if the configuration lacks the resource
	providerProject string                        // if the provider block spells it out
}

// leaves are the values in an object that are not null, zero or empty, by paths such as "autoscale.max_slots".
// The resources that are read have no block that repeats.
type leaves map[string]any

func flatten(trees ...any) leaves {
	flat := leaves{}
	for _, tree := range trees {
		flat.add("", tree)
	}
	return flat
}

func (l leaves) add(path string, tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		for name, value := range tree {
			l.add(strings.TrimPrefix(path+"."+name, "."), value)
		}
	case []any:
		for _, element := range tree {
			l.add(path, element)
		}
	default:
		if tree != nil && tree != "" && tree != false && tree != 0.0 {
			l[path] = tree
		}
	}
}

func (l leaves) marks(path string) bool {
	return l[""] != nil || l[blockOf(path)] != nil || l[path] != nil
}

func blockOf(path string) string {
	block, _, _ := strings.Cut(path, ".")
	return block
}

func (r *references) resource(c *tfjson.ResourceChange) *resource {
	has := func(action tfjson.Action) bool { return slices.Contains(c.Change.Actions, action) }
	res := &resource{
		ResourceChange: c,
		before:         flatten(c.Change.Before),
		after:          flatten(c.Change.After),
		unknown:        flatten(c.Change.AfterUnknown),
		sensitive:      flatten(c.Change.BeforeSensitive, c.Change.AfterSensitive),
		created:        has(tfjson.ActionCreate),
		updated:        has(tfjson.ActionUpdate),
	}
	policy := res.before["deletion_policy"]
	res.prevented = has(tfjson.ActionDelete) && policy == "PREVENT"
	res.abandoned = has(tfjson.ActionDelete) && policy == "ABANDON" || has(tfjson.ActionForget)
	res.deleted = has(tfjson.ActionDelete) && !res.abandoned
	r.configure(res)
	return res
}

// changes reports whether the plan gives an attribute a new value, or may.
func (r *resource) changes(path string) bool {
	return r.created || r.unknown.marks(path) || r.before[path] != r.after[path]
}

// leftOut reports whether the configuration leaves an attribute to its default: it has none, or sets it to null.
func (r *resource) leftOut(name string) bool {
	return r.expressions != nil && (r.expressions[name] == nil || r.scope.follow(r.expressions[name], "").isNull)
}

// bookkeeping is the attributes that have no bearing on cost or speed.
var bookkeeping = []string{
	"id", "name", "project", "location", "state", "deletion_policy", "timeouts", "labels", "effective_labels",
	"terraform_labels",
}

// notModelled refuses a change of any attribute but the given ones, so that none that Google adds passes for harmless.
func (r *resource) notModelled(known ...string) error {
	paths := slices.Concat(slices.Collect(maps.Keys(r.before)), slices.Collect(maps.Keys(r.after)))
	for path := range r.unknown {
		if !r.leftOut(blockOf(path)) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		name := blockOf(path)
		differs := r.unknown.marks(path) || r.before[path] != r.after[path]
		if differs && (r.created || r.updated) && !slices.Contains(known, name) && !slices.Contains(bookkeeping, name) {
			return fmt.Errorf("its change of %s is not modelled", name)
		}
	}
	return nil
}

// values reads one side of a change, and keeps the first reason why it cannot be reviewed.
type values struct {
	*resource
	side  leaves
	isNew bool
	err   error
}

func (r *resource) oldValues() *values { return &values{resource: r, side: r.before} }
func (r *resource) newValues() *values { return &values{resource: r, side: r.after, isNew: true} }

func (v *values) fail(format string, args ...any) { v.err = cmp.Or(v.err, fmt.Errorf(format, args...)) }

func (v *values) isUnknown(path string) bool { return v.isNew && v.unknown.marks(path) }

// neverShown is the attributes that are compared, and never reach a result, so they may be sensitive.
var neverShown = []string{"project", "principal"}

func read[T any](v *values, path string) T {
	value, fits := v.side[path].(T)
	switch {
	case v.isUnknown(path):
		v.fail("its %s is not known until apply", path)
	case v.sensitive.marks(path) && !slices.Contains(neverShown, path):
		v.fail("its %s is sensitive, and a review would show it. Wrap it in nonsensitive()", path)
	case !fits && v.side[path] != nil:
		v.fail("its %s is not of the usual type", path)
	}
	return value
}

func (v *values) text(path string) string { return read[string](v, path) }

// textOr is for an attribute with a default, which a plan shows as unknown if Google fills it in.
func (v *values) textOr(name, otherwise string) string {
	if v.isUnknown(name) && v.leftOut(name) {
		return otherwise
	}
	return cmp.Or(v.text(name), otherwise)
}

func (v *values) count(path string) int64 {
	number := read[float64](v, path)
	if number < 0 || number > math.MaxInt32 {
		v.fail("its %s is out of range", path)
	}
	return int64(number)
}

func (v *values) origin() scenario.Origin {
	project := v.textOr("project", v.providerProject)
	if project == "" {
		v.fail("the plan does not show its project. Set project on the resource")
	}
	return scenario.Origin{
		Address:  withoutPrincipals(v.Address),
		Project:  strings.TrimPrefix(project, "projects/"),
		Location: v.textOr("location", "US"),
	}
}
