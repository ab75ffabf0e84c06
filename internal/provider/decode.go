package provider

import (
	"context"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// optionalShape is an argument with objects in it. It is dynamic, because Terraform drops the unknown keys of any other
// attribute before the provider sees them.
func optionalShape(s shape, description string) schema.DynamicAttribute {
	name, keys := s.document()
	return schema.DynamicAttribute{
		Optional:            true,
		MarkdownDescription: description + " Its type is " + name + ", with these keys:\n" + strings.Join(keys, "\n"),
		Validators:          []validator.Dynamic{shapeValidator{s, wanted(name)}},
	}
}

type shapeValidator struct {
	shape shape
	wanted
}

func (v shapeValidator) ValidateDynamic(
	_ context.Context, req validator.DynamicRequest, resp *validator.DynamicResponse,
) {
	conform(v.shape, req.Path, attributesOf(req.Config.Raw)[req.Path.String()], &resp.Diagnostics)
}

// attributesOf returns the attributes of a block, in a map that must not be changed.
func attributesOf(block tftypes.Value) (values map[string]tftypes.Value) {
	_ = block.As(&values) // A block is always an object.
	return values
}

// conformed returns a configuration with each dynamic argument in the type of its shape.
//
// Terraform validates a configuration again once it is known, so the schema's validators have passed by now.
func conformed(ctx context.Context, config tfsdk.Config) tftypes.Value {
	values := maps.Clone(attributesOf(config.Raw))
	for name, attribute := range config.Schema.GetAttributes() {
		if dynamic, ok := attribute.(interface{ DynamicValidators() []validator.Dynamic }); ok {
			v, _ := dynamic.DynamicValidators()[0].(shapeValidator)
			values[name] = conform(v.shape, path.Root(name), values[name], &diag.Diagnostics{})
		}
	}
	return tftypes.NewValue(config.Schema.Type().TerraformType(ctx), values)
}

// decodeArguments fills a model with a configuration's arguments, and leaves out the attributes that only hold results.
// A null becomes the zero value, so a model needs a pointer only where zero is a value that can be given.
func decodeArguments[Model any](ctx context.Context, config tfsdk.Config) (model Model, problems diag.Diagnostics) {
	config.Raw = conformed(ctx, config)
	var whole types.Object
	problems = config.Get(ctx, &whole)
	if problems.HasError() {
		return model, problems
	}
	attributeTypes, values := whole.AttributeTypes(ctx), whole.Attributes()
	for name, attribute := range config.Schema.GetAttributes() {
		if dynamic, ok := values[name].(types.Dynamic); ok {
			values[name], attributeTypes[name] = dynamic.UnderlyingValue(), dynamic.UnderlyingValue().Type(ctx)
		}
		if !attribute.IsOptional() {
			delete(attributeTypes, name)
			delete(values, name)
		}
	}
	arguments := types.ObjectValueMust(attributeTypes, values)
	problems = arguments.As(ctx, &model, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true})
	return model, problems
}

// valueOr returns what was given, or the default.
func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
