package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// attributes is part of a data source's schema.
type attributes = map[string]schema.Attribute

func merged(parts ...attributes) attributes {
	all := attributes{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func optionalText(description string, rules ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: rules}
}

// optionalNumber serves whole numbers too, since the framework reports a fraction
// in an Int64Attribute as a bug in the provider.
func optionalNumber(description string, rules ...validator.Float64) schema.Attribute {
	return schema.Float64Attribute{Optional: true, MarkdownDescription: description, Validators: rules}
}

func optionalFlag(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func optionalList(element attr.Type, description string, rules ...validator.List) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, ElementType: element, MarkdownDescription: description, Validators: rules,
	}
}

func computedText(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func computedNumber(description string) schema.Attribute {
	return schema.NumberAttribute{Computed: true, MarkdownDescription: description}
}

func computedFlag(description string) schema.Attribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func computedObject(description string, fields attributes) schema.Attribute {
	return schema.SingleNestedAttribute{Computed: true, MarkdownDescription: description, Attributes: fields}
}

func computedList(description string, fields attributes) schema.Attribute {
	return schema.ListNestedAttribute{
		Computed: true, MarkdownDescription: description,
		NestedObject: schema.NestedAttributeObject{Attributes: fields},
	}
}

func computedMap(description string, fields attributes) schema.Attribute {
	return schema.MapNestedAttribute{
		Computed: true, MarkdownDescription: description,
		NestedObject: schema.NestedAttributeObject{Attributes: fields},
	}
}

func computedMapOf(element attr.Type, description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, MarkdownDescription: description, ElementType: element}
}
