package planfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// trace is what a plan shows of an expression. A plan lists what an expression refers to, and not its operators, so
// one reference is taken for its value, and a collection beside a key for that element.
type trace struct {
	sources []source // the new resources whose ids it may hold
	value   any      // if it is a constant, or a variable's
	isNull  bool
	locals  bool // it uses a local value, of which a plan shows nothing
	foreign bool // it uses some other resource
}

// source is a resource that the plan creates.
type source struct {
	change *tfjson.ResourceChange
	keys   []string // the keys of count and for_each that have yet to select it, outermost first
}

type traceKey struct {
	module            *module
	reference, ofType string
}

// referent names the new resource whose id an attribute gets at apply. Only such an id is unknown, so resources that
// exist are ruled out.
func (v *values) referent(attribute, ofType string) scenario.ReservationChange {
	t := v.scope.follow(v.expressions[attribute], ofType)
	isAnother := func(s source) bool { return s.change != t.sources[0].change }
	if len(t.sources) == 0 || slices.ContainsFunc(t.sources, isAnother) || t.foreign ||
		t.locals && len(v.scope.created[ofType]) > 1 {
		v.fail("its %s is not known until apply, and the plan does not show which one it is. Refer to it by name, "+
			"and not by id", attribute)
		return scenario.ReservationChange{}
	}
	target := v.scope.resource(t.sources[0].change).newValues()
	named := target.named()
	if target.err != nil {
		v.fail("its %s is new, and is not reviewed", attribute)
	}
	return named
}

func (s scope) follow(e *tfjson.Expression, ofType string) trace {
	if e == nil || e.ExpressionData == nil {
		return trace{}
	}
	if len(e.References) == 0 {
		return trace{value: e.ConstantValue, isNull: e.ConstantValue == nil}
	}
	var parts []trace
	for i, reference := range e.References {
		// A reference is followed in the list by each of its prefixes.
		if previous := e.References[max(i-1, 0)]; !strings.HasPrefix(previous, reference+".") &&
			!strings.HasPrefix(previous, reference+"[") {
			parts = append(parts, s.reference(reference, ofType))
		}
	}
	switch {
	case len(parts) == 1:
		return parts[0]
	case len(parts) == 2 && len(parts[1].sources) == 0 && parts[1].value != nil:
		return parts[0].element(fmt.Sprint(parts[1].value))
	default:
		return union(parts)
	}
}

func union(parts []trace) (all trace) {
	for _, t := range parts {
		all.sources = append(all.sources, t.sources...)
		all.locals, all.foreign = all.locals || t.locals, all.foreign || t.foreign
	}
	return all
}

// element narrows a trace to one key. Where the key selects no source, all of them remain possible.
func (t trace) element(key string) trace {
	switch collection := t.value.(type) {
	case map[string]any:
		value, found := collection[key]
		return trace{value: value, isNull: found && value == nil}
	case []any:
		if i, err := strconv.ParseUint(key, 10, 31); err == nil && int(i) < len(collection) {
			return trace{value: collection[i]}
		}
	}
	t.value, t.isNull = nil, false
	var selected []source
	for _, s := range t.sources {
		if len(s.keys) == 0 {
			return t
		}
		if s.keys[0] == key {
			selected = append(selected, source{s.change, s.keys[1:]})
		}
	}
	if selected != nil {
		t.sources = selected
	}
	return t
}

func (t trace) at(steps []string) trace {
	for _, each := range steps {
		t = t.element(keyOf(each))
	}
	return t
}

func (s scope) reference(reference, ofType string) trace {
	switch steps := step.FindAllString(reference, -1); {
	case len(steps) < 2:
		return trace{foreign: true}
	case reference == "each.key" || reference == "count.index":
		return trace{value: s.key}
	case steps[0] == "each":
		all := scope{module: s.module}.follow(s.forEach, ofType)
		if set, isList := all.value.([]any); isList && slices.Contains(set, any(s.key)) {
			return trace{value: s.key}
		}
		return all.element(s.key).at(steps[2:])
	default:
		key := traceKey{s.module, reference, ofType}
		if _, known := s.traces[key]; !known {
			s.traces[key] = trace{foreign: true} // This ends a cycle.
			s.traces[key] = s.named(steps[0], steps[1], steps[2:], ofType)
		}
		return s.traces[key]
	}
}

// named follows a reference that means the same throughout a module.
func (m *module) named(kind, name string, rest []string, ofType string) trace {
	switch kind {
	case "var":
		return m.variable(name, ofType).at(rest)
	case "module":
		return m.outputs(name, rest, ofType)
	case "local":
		return trace{locals: true}
	case "path", "terraform":
		return trace{}
	case ofType:
		return m.ids(kind+"."+name, rest)
	default:
		return trace{foreign: true}
	}
}

func (m *module) variable(name, ofType string) trace {
	var value any
	switch declared := m.config.Variables[name]; {
	case m.call == nil:
		value = m.Variables[name].Value
	case m.call.Expressions[name] != nil:
		return m.caller.follow(m.call.Expressions[name], ofType)
	case declared != nil:
		value = declared.Default
	}
	return trace{value: value, isNull: value == nil}
}

// ids follows a reference to a block of resources. Of their attributes, only the id is unknown until apply.
func (m *module) ids(block string, steps []string) (t trace) {
	for _, c := range m.created[m.prefix+block] {
		s, attribute := source{change: c}, steps
		switch key := fmt.Sprint(c.Index); {
		case c.Index == nil:
		case len(steps) == 0:
			s.keys = []string{key}
		case keyOf(steps[0]) == key:
			attribute = steps[1:]
		default:
			continue
		}
		if len(attribute) == 0 || keyOf(attribute[0]) == "id" {
			t.sources = append(t.sources, s)
		}
	}
	return t
}

func (m *module) outputs(name string, steps []string, ofType string) trace {
	address := m.prefix + "module." + name
	// Only the instances show whether a call repeats, since a plan omits a for_each such as toset(["a"]).
	if instances := m.instances[address]; len(instances) == 0 || instances[0].prefix == address+"." {
		return m.module(address).output(steps, ofType)
	}
	var parts []trace
	for _, instance := range m.instances[address] {
		if len(steps) > 0 {
			if keyOf(steps[0]) == instance.caller.key {
				return instance.output(steps[1:], ofType)
			}
			continue
		}
		t := instance.output(nil, ofType)
		for i, s := range t.sources {
			t.sources[i].keys = slices.Concat([]string{instance.caller.key}, s.keys)
		}
		parts = append(parts, t)
	}
	return union(parts)
}

// output follows the output that some steps name. The plan drops the name after a computed key, as in
// module.a[each.key].id, and then it may be any that holds an id.
func (m *module) output(steps []string, ofType string) trace {
	var parts []trace
	for _, name := range slices.Sorted(maps.Keys(m.config.Outputs)) {
		if output := m.config.Outputs[name]; output != nil && (len(steps) == 0 || keyOf(steps[0]) == name) {
			t := scope{module: m}.follow(output.Expression, ofType)
			if len(steps) > 0 {
				return t.at(steps[1:])
			}
			t.foreign = t.foreign && len(t.sources) > 0
			parts = append(parts, t)
		}
	}
	return union(parts)
}
