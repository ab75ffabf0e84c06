package fake

import (
	"fmt"
	"slices"
	"strings"

	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
)

const fluidOption = "preflight_fluid_autoscaling_reservations"

// never is later than any history.
const never = 1 << 40

type option struct {
	Name  string `json:"option_name"`
	Value string `json:"option_value"`
	Level string `json:"option_set_level"`
}

// fluidAt lists the reservations that have fluid scaling at a second.
func (s *Service) fluidAt(second int64) string {
	var names []string
	for _, r := range s.inventory.Reservations {
		if settings, _ := r.At(second); settings.Fluid {
			names = append(names, fmt.Sprintf("%q", r.Name))
		}
	}
	slices.Sort(names)
	return "[" + strings.Join(names, ", ") + "]"
}

// projectOptions returns some options of PROJECT_OPTIONS, and some of EFFECTIVE_PROJECT_OPTIONS.
func (s *Service) projectOptions() (own, effective []option) {
	noOnDemand := option{"disable_on_demand_billing", "false", "DEFAULT"}
	for _, assignee := range s.inventory.OnDemandDisabled {
		if strings.HasPrefix(assignee, "organizations/") {
			noOnDemand.Value, noOnDemand.Level = "true", "ORGANIZATION"
		} else if assignee == "projects/"+s.inventory.Project {
			noOnDemand.Value, noOnDemand.Level = "true", "PROJECT"
		}
	}
	return []option{{fluidOption, s.fluidAt(never), ""}},
		[]option{{"enable_reservation_based_fairness", fmt.Sprint(s.inventory.ReservationFairness), "PROJECT"}, noOnDemand}
}

func optionRows(options []option) (rows []row) {
	for _, o := range append(options, option{"default_time_zone", "UTC", "DEFAULT"}) {
		rows = append(rows, row{
			"option_name": text(o.Name), "option_value": text(o.Value), "option_set_level": text(o.Level),
		})
	}
	return rows
}

// fluidChange is a row of PROJECT_OPTIONS_CHANGES.
type fluidChange struct {
	at        int64
	oldAndNew string // JSON
}

func (s *Service) fluidChanges() (changes []fluidChange) {
	for _, r := range s.inventory.Reservations {
		for i, change := range r.Changes {
			if i > 0 && change.Fluid != r.Changes[i-1].Fluid {
				lists := fmt.Sprintf(`{"new":%q,"old":%q}`, s.fluidAt(change.At), s.fluidAt(change.At-1))
				changes = append(changes, fluidChange{change.At, lists})
			}
		}
	}
	return changes
}

func (s *Service) optionChangesRows() (rows []row) {
	add := func(at int64, options string) {
		rows = append(rows, row{
			"update_time": instant(at), "username": text("admin@example.com"),
			"project_id": text(s.inventory.Project), "updated_options": z.Value{JSON: &options},
		})
	}
	add(longAgo, `{"default_time_zone":{"new":"UTC","old":""}}`)
	for _, change := range s.fluidChanges() {
		add(change.at, fmt.Sprintf(`{%q:%s}`, fluidOption, change.oldAndNew))
	}
	return rows
}
