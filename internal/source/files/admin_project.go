package files

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// mention is a reservation or a commitment that a file names. An export may leave out its project and location.
type mention struct {
	file *file
	history.ReservationID
	edition history.Edition // only where a job gives it
}

// adminProject is the administration project and location whose capacity is read.
type adminProject struct {
	project, location string // in lower case
	severalLocations  bool
	fileLocations     map[*file]string // of the files that name exactly one
}

func chooseAdminProject(mentions []mention, config Config) (a *adminProject, err error) {
	a = &adminProject{fileLocations: map[*file]string{}}
	locations, projects, mixed := map[string]*file{}, map[string]*file{}, map[*file]bool{}
	slices.SortFunc(mentions, func(a, b mention) int { return cmp.Compare(b.file.index, a.file.index) })
	for _, m := range mentions {
		if m.Location != "" {
			mixed[m.file] = mixed[m.file] || cmp.Or(a.fileLocations[m.file], m.Location) != m.Location
			locations[displayLocation(m.Location)], a.fileLocations[m.file] = m.file, m.Location
		}
	}
	maps.DeleteFunc(a.fileLocations, func(f *file, _ string) bool { return mixed[f] })
	location, err := choose("location", "locations", displayLocation(config.Location), locations)
	if err != nil {
		return nil, err
	}
	a.location, a.severalLocations = strings.ToLower(location), len(locations) > 1
	for _, m := range mentions {
		if m.Project != "" && !a.isAbroad(m) {
			projects[m.Project] = m.file
		}
	}
	a.project, err = choose("project", "administration projects", strings.ToLower(config.Project), projects)
	return a, err
}

func choose(argument, plural, chosen string, found map[string]*file) (string, error) {
	names := slices.Sorted(maps.Keys(found))
	switch {
	case len(found) == 0 || found[chosen] != nil:
		return chosen, nil
	case len(found) == 1 && chosen == "":
		return names[0], nil
	}
	var list []string
	for _, name := range names[:min(len(names), 10)] {
		list = append(list, fmt.Sprintf("%q (in %q)", name, found[name].path))
	}
	if chosen == "" {
		return "", fmt.Errorf("history_files holds %d %s: %s. Choose one with the provider's %s argument",
			len(names), plural, strings.Join(list, ", "), argument)
	}
	return "", fmt.Errorf("the provider's %s is %q, but history_files holds only these %s: %s. "+
		"Set %[1]s to one of them, or leave it out", argument, chosen, plural, strings.Join(list, ", "))
}

// displayLocation spells a location as BigQuery does.
func displayLocation(location string) string {
	if len(location) == len("US") {
		return strings.ToUpper(location)
	}
	return strings.ToLower(location)
}

// isAbroad takes a row that names no location to be in its file's, as each view is regional.
func (a *adminProject) isAbroad(m mention) bool {
	return cmp.Or(m.Location, a.fileLocations[m.file], a.location) != a.location
}

func (a *adminProject) owns(m mention) bool {
	return m.Name != "" && !a.isAbroad(m) && m.NameIn(a.project) == m.Name
}

// hasView reports whether some file is an export of a view for this location, even one without rows.
func (a *adminProject) hasView(files []*file, v *view) bool {
	return slices.ContainsFunc(files, func(f *file) bool { return f.exports(v) && !a.isAbroad(mention{file: f}) })
}

// isUnplaced reports whether rows of the file that name no location may be from another.
func (a *adminProject) isUnplaced(f *file) bool {
	return a.severalLocations && a.fileLocations[f] == ""
}
