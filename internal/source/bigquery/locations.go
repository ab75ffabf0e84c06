package bigquery

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// A wrong location looks like a reservation that does not exist yet, and what is
// recommended for that would be applied to the real one. So it is an error.

// locations are those that Google documents. The Reservation API cannot list across them.
var locations = strings.Fields(`EU US africa-south1
	asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1 asia-south2
	asia-southeast1 asia-southeast2 asia-southeast3 australia-southeast1 australia-southeast2
	europe-central2 europe-north1 europe-north2 europe-southwest1 europe-west1 europe-west10 europe-west12
	europe-west2 europe-west3 europe-west4 europe-west6 europe-west8 europe-west9 me-central1 me-central2 me-west1
	northamerica-northeast1 northamerica-northeast2 northamerica-south1 southamerica-east1 southamerica-west1
	us-central1 us-central2 us-east1 us-east4 us-east5 us-south1 us-west1 us-west2 us-west3 us-west4`)

// readElsewhere returns the other locations of the project's reservations, by name.
// The quota on calls is counted by location, so all are asked at once.
func (s *source) readElsewhere(ctx context.Context) (map[string][]string, error) {
	if s.elsewhere != nil {
		return s.elsewhere, nil
	}
	v, found := s.service, map[string][]string{}
	err := v.call(ctx, "listing the reservations of other locations", func(ctx context.Context) error {
		var lists sync.WaitGroup
		var guard sync.Mutex
		var failure error
		for _, location := range locations {
			if location == s.config.Location {
				continue
			}
			lists.Go(func() {
				reservations, err := v.listReservations(ctx, v.parent(location))
				guard.Lock()
				defer guard.Unlock()
				for name := range reservations {
					found[name] = asSet(append(found[name], location))
				}
				// Some locations are closed to most projects, and a policy can close others.
				closed := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}
				if !slices.Contains(closed, faultOf(err).status) {
					failure = cmp.Or(failure, err)
				}
			})
		}
		lists.Wait()
		return failure
	})
	if err == nil {
		s.elsewhere = found
	}
	return s.elsewhere, err
}

// emptyLocation is the error for a location in which nothing at all was found.
func (s *source) emptyLocation(ctx context.Context, until int64) error {
	cure := "Check location: US and EU do not include the regions inside them. " +
		"If it is right and new, create the first reservation with fixed settings."
	var used []string
	elsewhere, _ := s.readElsewhere(ctx) // only improves the message
	for _, places := range elsewhere {
		used = append(used, places...)
	}
	if len(used) > 0 {
		cure = fmt.Sprintf("The project has reservations in %s. %s", strings.Join(asSet(used), " and "), cure)
	}
	return fmt.Errorf("location %s holds no reservation or commitment of project %s, "+
		"and no job from the %d days before %s. %s",
		s.config.Location, s.config.Project, history.RetentionDays, history.Format(until), cure)
}

// checkLocation fails if a reservation that this location does not know is in another.
func (s *source) checkLocation(ctx context.Context, request history.Request) error {
	today, err := s.readListing(ctx)
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(slices.Clone(request.Reservations), func(name string) bool {
		return name == history.OnDemand || today.reservations[name] != nil || s.inventoried[name]
	})
	if len(unlisted) == 0 {
		return nil
	}
	before, err := s.readPast(ctx, request.Window.End)
	if err != nil {
		return err
	}
	for _, name := range unlisted {
		if len(before.sightings[name]) > 0 {
			continue
		}
		elsewhere, err := s.readElsewhere(ctx)
		if err != nil {
			return err
		}
		if places := strings.Join(elsewhere[name], " and "); places != "" {
			return fmt.Errorf("reservation %q is in %s, and location is %s. Change location. "+
				"If you mean a second reservation of that name, create it with fixed settings first",
				name, places, s.config.Location)
		}
	}
	return nil
}
