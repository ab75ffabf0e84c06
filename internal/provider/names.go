package provider

import (
	"regexp"
	"strings"
)

var (
	bareName      = regexp.MustCompile(`^[^\s:./]+$`)
	projectName   = regexp.MustCompile(`^[^\s/]+$`)
	projectNumber = regexp.MustCompile(`^\d+$`)
	// As job views and the Reservation API spell a reservation: project, location, name.
	reservationIDs = []*regexp.Regexp{
		regexp.MustCompile(`^([^\s/]+):([^\s:./]+)\.([^\s:./]+)$`),
		regexp.MustCompile(`^projects/([^\s/]+)/locations/([^\s/]+)/reservations/([^\s:./]+)$`),
	}
)

// place is the administration project and location that a provider block names. Either may be empty.
type place struct{ project, location string }

// project reads a project id, which may start with "projects/" as google_project's id does.
func (a argument) project() *string {
	text := a.text()
	if text == nil {
		return nil
	}
	id := strings.TrimPrefix(*text, "projects/")
	if !projectName.MatchString(id) || projectNumber.MatchString(id) {
		a.reject(`is %q. Set it to a project's id, such as "acme-admin", not its name or number.`, *text)
		return nil
	}
	return &id
}

// reservation reads a reservation's name. A full id must lie in home, so that it
// never selects a namesake from another project or location. Home is nil while
// it is not known yet.
func (a argument) reservation(home *place) *string {
	text := a.text()
	if text == nil || bareName.MatchString(*text) {
		return text
	}
	for _, form := range reservationIDs {
		parts := form.FindStringSubmatch(*text)
		if parts == nil {
			continue
		}
		project, location, name := parts[1], parts[2], parts[3]
		switch {
		case home == nil:
		case home.project == "" || home.location == "":
			a.reject("is the full id %q, which can be checked only if the provider sets project and location. Use the bare name, %q.",
				*text, name)
		case project != home.project || !strings.EqualFold(location, home.location):
			a.reject("is in project %q and location %q, but the provider reads %q in %q. Change the provider's project and location, "+
				"or use the bare name, %q, for the reservation of that name there.", project, location, home.project, home.location, name)
		}
		return &name
	}
	a.reject(`is %q. Set it to the reservation's bare name, such as "etl".`, *text)
	return nil
}
