package planfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// references is a plan's configuration, indexed so that its expressions can be followed.
type references struct {
	*plan
	modules   map[string]*module                  // by the instance's address
	instances map[string][]*module                // by the address of their call
	created   map[string][]*tfjson.ResourceChange // by the address of their block, and by type
	traces    map[traceKey]trace
}

// module is an instance of a module.
type module struct {
	*references
	prefix    string // of the addresses in it
	config    *tfjson.ConfigModule
	resources map[string]*tfjson.ConfigResource // by address
	call      *tfjson.ModuleCall                // nil for the root
	caller    scope
}

// scope is where an expression is evaluated: in a module, for one instance of a block.
type scope struct {
	*module
	key     string
	forEach *tfjson.Expression
}

func newReferences(p *plan) *references {
	r := &references{
		plan: p, modules: map[string]*module{}, instances: map[string][]*module{},
		created: map[string][]*tfjson.ResourceChange{}, traces: map[traceKey]trace{},
	}
	r.add("", &module{config: &p.Config.RootModule})
	for i := range p.ResourceChanges {
		c := &p.ResourceChanges[i]
		m := r.module(c.ModuleAddress)
		if matters(c) && slices.Contains(c.Change.Actions, tfjson.ActionCreate) {
			block := m.prefix + c.Type + "." + c.Name
			r.created[block], r.created[c.Type] = append(r.created[block], c), append(r.created[c.Type], c)
		}
	}
	return r
}

func (r *references) add(address string, m *module) *module {
	m.references, r.modules[address] = r, m
	return m
}

const namePattern, keyPattern = `[\pL\pN_-]+`, `\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`

var (
	step     = regexp.MustCompile(namePattern + `|` + keyPattern)
	lastCall = regexp.MustCompile(`^(?:(.*)\.)?module\.(` + namePattern + `)(` + keyPattern + `)?$`)
)

// keyOf returns a step's name or key, without brackets and quotes.
func keyOf(step string) string {
	key := strings.TrimSuffix(strings.TrimPrefix(step, "["), "]")
	if text, err := strconv.Unquote(key); err == nil {
		return text
	}
	return key
}

// module returns the instance at an address. It has an empty configuration if the plan removes its call.
func (r *references) module(address string) *module {
	if known := r.modules[address]; known != nil {
		return known
	}
	m := r.add(address, &module{prefix: address + ".", config: &tfjson.ConfigModule{}})
	if parts := lastCall.FindStringSubmatch(address); parts != nil {
		parent, name := r.module(parts[1]), parts[2]
		if call := parent.config.ModuleCalls[name]; call != nil && call.Module != nil {
			m.call, m.config, m.caller = call, call.Module, scope{parent, keyOf(parts[3]), call.ForEachExpression}
			called := parent.prefix + "module." + name
			r.instances[called] = append(r.instances[called], m)
		}
	}
	return m
}

// configure gives a resource its part of the configuration.
func (r *references) configure(res *resource) {
	m := r.module(res.ModuleAddress)
	if m.resources == nil {
		m.resources = map[string]*tfjson.ConfigResource{}
		for _, block := range m.config.Resources {
			if block != nil {
				m.resources[block.Address] = block
			}
		}
	}
	res.scope = scope{module: m, key: fmt.Sprint(res.Index)}
	if block := m.resources[res.Type+"."+res.Name]; block != nil {
		res.expressions, res.scope.forEach = block.Expressions, block.ForEachExpression
		if project := r.Config.Providers[block.ProviderConfigKey].Expressions["project"]; project != nil {
			res.providerProject, _ = project.ConstantValue.(string)
		}
	}
}
