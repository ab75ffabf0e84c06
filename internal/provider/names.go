package provider

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// namePattern is wider than what BigQuery accepts today, so that it admits whatever an export holds.
const namePattern = `[^\s:./]+`

var (
	// A reservation's full id is its project, location and name, as the job views or the Reservation API spell them.
	viewReservationID = regexp.MustCompile(`^([^\s/]+):(` + namePattern + `)\.(` + namePattern + `)$`)
	apiReservationID  = regexp.MustCompile(`^projects/([^\s/]+)/locations/([^\s/]+)/reservations/(` + namePattern + `)$`)

	reservationName     = matches(regexp.MustCompile(`^`+namePattern+`$`), bareName)
	reservationNameOrID = textRule{func(given string) bool {
		return reservationName.allows(given) || viewReservationID.MatchString(given) || apiReservationID.MatchString(given)
	}, bareName}

	// An id has something other than a digit in it, which tells it from a project's number.
	projectID = matches(regexp.MustCompile(`^(projects/)?[^\s/]*[^\s/\d][^\s/]*$`),
		`a project's id, such as "acme-admin", not its name or number`)
)

const bareName = `the reservation's bare name, such as "etl"`

// bareProject removes the prefix that the id of a google_project has.
func bareProject(id string) string { return strings.TrimPrefix(id, "projects/") }

func bareProjects(ids []string) (bare []string) {
	for _, id := range ids {
		bare = append(bare, bareProject(id))
	}
	return bare
}

// adminProject is the administration project and the location that a provider block names. Either may be empty.
type adminProject struct{ id, location string }

// reservation returns the name in a reservation's name or full id. A full id must lie in this project and location,
// so that it never selects a reservation of the same name from elsewhere.
func (p adminProject) reservation(given string, at path.Path, problems *diag.Diagnostics) string {
	match := viewReservationID.FindStringSubmatch(given)
	if match == nil {
		match = apiReservationID.FindStringSubmatch(given)
	}
	if match == nil {
		return given
	}
	project, location, name := match[1], match[2], match[3]
	switch {
	case p.id == "" || p.location == "":
		problems.Append(invalid(at, "is the full id %q, which can be checked only if the provider sets project and "+
			"location. Use the bare name, %q.", given, name))
	case project != p.id || !strings.EqualFold(location, p.location):
		problems.Append(invalid(at, "is in project %q and location %q, but the provider reads %q in %q. Change the "+
			"provider's project and location, or use the bare name, %q, for the reservation of that name there.",
			project, location, p.id, p.location, name))
	}
	return name
}

// checkDistinctKeys refuses two keys of a map that mean the same thing, since one would silently replace the other.
func checkDistinctKeys[V any](entries map[string]V, meaning func(string) string, at path.Path) diag.Diagnostics {
	var problems diag.Diagnostics
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if other, found := seen[meaning(key)]; found {
			problems.Append(invalid(at, "has both %q and %q, which mean the same to BigQuery. Keep one of the two.", other, key))
		}
		seen[meaning(key)] = key
	}
	return problems
}
