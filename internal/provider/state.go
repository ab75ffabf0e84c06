package provider

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// newState returns the configuration with its unset attributes filled from the tfsdk-tagged fields of some structs.
// A nil map or slice is an empty one.
//
// State.Set could take the structs themselves, but it compiles a regular expression for every field of every list
// element. That adds 0.1 s to a plan with a month of hours, which makes a cached plan too slow: see BenchmarkState.
func newState(config tftypes.Value, results ...any) (tftypes.Value, error) {
	var e encoder
	fields := map[string]tftypes.Value{}
	object, _ := config.Type().(tftypes.Object)
	for _, result := range results {
		e.addFields(fields, object, reflect.Indirect(reflect.ValueOf(result)))
	}
	for name, value := range attributesOf(config) {
		if _, isResult := fields[name]; !isResult || !value.IsNull() {
			fields[name] = value
		}
	}
	return e.newValue(object, fields), e.err
}

// encoder turns Go values into Terraform's, and keeps the first error.
type encoder struct{ err error }

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = fmt.Errorf("%w. This is a bug in the provider: please report it", err)
	}
}

func (e *encoder) newValue(typ tftypes.Type, content any) tftypes.Value {
	if e.err != nil {
		return tftypes.Value{}
	}
	return tftypes.NewValue(typ, content)
}

func (e *encoder) addFields(into map[string]tftypes.Value, object tftypes.Object, from reflect.Value) {
	for i := range from.NumField() {
		field := from.Type().Field(i)
		if field.Anonymous {
			e.addFields(into, object, from.Field(i))
		} else if name := field.Tag.Get("tfsdk"); object.AttributeTypes[name] != nil {
			into[name] = e.value(object.AttributeTypes[name], from.Field(i))
		}
	}
}

func (e *encoder) value(typ tftypes.Type, from reflect.Value) tftypes.Value {
	from = reflect.Indirect(from)
	if !from.IsValid() {
		return e.newValue(typ, nil)
	}
	switch typ := typ.(type) {
	case tftypes.Object:
		fields := make(map[string]tftypes.Value, len(typ.AttributeTypes))
		e.addFields(fields, typ, from)
		return e.newValue(typ, fields)
	case tftypes.List:
		elements := make([]tftypes.Value, from.Len())
		for i := range elements {
			elements[i] = e.value(typ.ElementType, from.Index(i))
		}
		return e.newValue(typ, elements)
	case tftypes.Map:
		entries := make(map[string]tftypes.Value, from.Len())
		for key, entry := range from.Seq2() {
			entries[validText(key)] = e.value(typ.ElementType, entry)
		}
		return e.newValue(typ, entries)
	default:
		return e.newValue(typ, e.primitive(from))
	}
}

func (e *encoder) primitive(from reflect.Value) any {
	switch {
	case from.Kind() == reflect.Bool:
		return from.Bool()
	case from.CanInt():
		return new(big.Float).SetInt64(from.Int())
	case !from.CanFloat():
		return validText(from)
	case math.IsNaN(from.Float()) || math.IsInf(from.Float(), 0):
		e.fail(errors.New("a figure is not a finite number"))
		return nil
	default:
		return big.NewFloat(from.Float())
	}
}

func validText(from reflect.Value) string { return strings.ToValidUTF8(from.String(), "\uFFFD") }
