package provider

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// schemas returns the provider's attributes and each data source's, as Terraform sees them, by their full paths.
func schemas(t *testing.T) map[string]*tfprotov6.SchemaAttribute {
	t.Helper()
	server, err := factories(testNow)[typeName]()
	if err != nil {
		t.Fatal(err)
	}
	resp, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(resp.Diagnostics) > 0 {
		t.Fatal(err, resp.Diagnostics)
	}
	all := map[string]*tfprotov6.SchemaAttribute{}
	var add func(string, []*tfprotov6.SchemaAttribute)
	add = func(parent string, attributes []*tfprotov6.SchemaAttribute) {
		for _, attribute := range attributes {
			all[parent+"."+attribute.Name] = attribute
			if attribute.NestedType != nil {
				add(parent+"."+attribute.Name, attribute.NestedType.Attributes)
			}
		}
	}
	add("provider", resp.Provider.Block.Attributes)
	for name, dataSource := range resp.DataSourceSchemas {
		add(strings.TrimPrefix(name, typeName+"_"), dataSource.Block.Attributes)
	}
	return all
}

func TestDescriptionsStateUnitAndDefault(t *testing.T) {
	unit := regexp.MustCompile("(?i)slots|slot-hour|seconds|minutes|hours|days|percent|bytes|TiB|number of|`currency`")
	for path, attribute := range schemas(t) {
		isNumber := attribute.NestedType == nil && strings.Contains(attribute.ValueType().String(), "Number")
		switch description := attribute.Description; {
		case description == "":
			t.Errorf("%s has no description", path)
		case attribute.Optional && !strings.Contains(strings.ToLower(description), "default"):
			t.Errorf("%s states no default: %s", path, description)
		case isNumber && !unit.MatchString(description):
			t.Errorf("%s states no unit: %s", path, description)
		}
	}
}

func TestKeysStateTheirDefaults(t *testing.T) {
	keys := 0
	for path, attribute := range schemas(t) {
		if attribute.Optional && attribute.NestedType != nil {
			t.Errorf("Terraform would drop the unknown keys of %s", path)
		}
		for _, line := range strings.Split(attribute.Description, "\n")[1:] {
			keys++
			if !strings.Contains(strings.ToLower(line), "default") && !strings.Contains(line, "Required") {
				t.Errorf("a key of %s states no default: %s", path, line)
			}
		}
	}
	if keys == 0 {
		t.Error("no description lists keys")
	}
}

func TestSecretsAreSensitive(t *testing.T) {
	all := schemas(t)
	for _, path := range []string{"provider.credentials", "provider.access_token"} {
		if !all[path].Sensitive {
			t.Errorf("%s is not sensitive", path)
		}
	}
}

func TestResultFieldsAndComputedAttributesMatch(t *testing.T) {
	fields := map[string]bool{}
	var add func(string, reflect.Type)
	add = func(parent string, typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		for _, field := range reflect.VisibleFields(typ) {
			if name := field.Tag.Get("tfsdk"); name != "" && name != "-" {
				fields[parent+"."+name] = true
				add(parent+"."+name, field.Type)
			}
		}
	}
	for kind, typ := range map[string]reflect.Type{
		"utilization":    reflect.TypeFor[result.Utilization](),
		"model":          reflect.TypeFor[result.Model](),
		"recommendation": reflect.TypeFor[result.Recommendation](),
	} {
		add(kind, typ)
		add(kind, reflect.TypeFor[rendered]())
	}
	for path, attribute := range schemas(t) {
		if attribute.Computed && !fields[path] {
			t.Errorf("no field of a result fills %s", path)
		}
		delete(fields, path)
	}
	if len(fields) > 0 {
		t.Errorf("the schema lacks %v", slices.Sorted(maps.Keys(fields)))
	}
}
