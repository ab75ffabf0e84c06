package fake

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	wire "google.golang.org/api/bigquery/v2"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
)

// parameters is a query's, each as a list of its values.
type parameters map[string][]string

func parametersOf(given []*wire.QueryParameter) parameters {
	p := parameters{}
	for _, parameter := range given {
		value := parameter.ParameterValue
		if value != nil && value.Value != "" {
			p[parameter.Name] = []string{value.Value}
		} else if value != nil {
			for _, element := range value.ArrayValues {
				p[parameter.Name] = append(p[parameter.Name], element.Value)
			}
		}
	}
	return p
}

func (p parameters) numbers(name string) (numbers []int64) {
	for _, value := range p[name] {
		number, _ := strconv.ParseInt(value, 10, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

func daysOf(given []*wire.QueryParameter) (days []int64) {
	edges := map[string]int64{}
	for _, p := range given {
		if typed, err := parameterOf(p.ParameterType, p.ParameterValue); err == nil && typed.Value.Timestamp != nil {
			edges[p.Name] = typed.Value.Timestamp.Unix() / history.Day
		}
	}
	for i := 0; edges[fmt.Sprint("from_", i)] != 0; i++ {
		for day := edges[fmt.Sprint("from_", i)]; day < edges[fmt.Sprint("to_", i)]; day++ {
			days = append(days, day)
		}
	}
	if days == nil {
		return parametersOf(given).numbers("last_day")
	}
	return days
}

func parameterOf(t *wire.QueryParameterType, v *wire.QueryParameterValue) (p z.Parameter, err error) {
	v = cmp.Or(v, &wire.QueryParameterValue{})
	switch t.Type {
	case "STRING":
		p.Type, p.Value.String = z.String, &v.Value
	case "BOOL":
		p.Type, p.Value.Bool = z.Bool, new(v.Value == "true")
	case "INT64":
		p.Type, p.Value.Int64 = z.Int64, new(int64)
		*p.Value.Int64, err = strconv.ParseInt(v.Value, 10, 64)
	case "TIMESTAMP":
		p.Type, p.Value.Timestamp = z.Timestamp, new(time.Time)
		*p.Value.Timestamp, err = time.Parse("2006-01-02 15:04:05.999999-07:00", v.Value)
	case "ARRAY":
		element, _ := parameterOf(t.ArrayType, nil)
		p.Type = z.ArrayOf(element.Type)
		var elements []z.Value
		for _, value := range v.ArrayValues {
			element, err = parameterOf(t.ArrayType, value)
			if err != nil {
				return p, err
			}
			elements = append(elements, element.Value)
		}
		if len(elements) > 0 { // the wire cannot tell an empty array from NULL
			p.Value = z.Array(elements...)
		}
	default:
		err = fmt.Errorf("type %s is not supported", t.Type)
	}
	return p, err
}
