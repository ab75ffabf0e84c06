package bigquery

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// changeLog is rows of the reservation and commitment views, by name.
type changeLog struct {
	reservations map[string][]ledger.Sighting
	commitments  map[string][]ledger.CommitmentRow
}

// readChanges reads the two change views up to the end of a day.
func (s *source) readChanges(ctx context.Context, day int64) (dayRead[changeLog], error) {
	permission := s.config.viewerPermission("bigquery.reservations.list and bigquery.capacityCommitments.list")
	changes := dayReader[changeLog]{
		query: query{name: "changes", days: []int64{day}, permission: permission}, decode: decodeChanges,
	}
	return changes.readOne(ctx, s, &s.changes)
}

// readSettings reads the settings in RESERVATIONS_TIMELINE, which remembers a deleted reservation for longer.
func (s *source) readSettings(ctx context.Context, until int64) (map[int64]dayRead[changeLog], error) {
	settings := dayReader[changeLog]{
		query: s.timelineQuery("settings", retainedDays(until)), small: true, decode: decodeChanges,
	}
	return settings.read(ctx, s, &s.settings)
}

// timelineQuery returns a query of RESERVATIONS_TIMELINE.
func (s *source) timelineQuery(name string, days []int64) query {
	return query{name: name, days: days, permission: s.config.viewerPermission("bigquery.reservations.list")}
}

func decodeChanges(lines []string) (changeLog, error) {
	records, err := decodeJSON[struct {
		Name       string                `json:"name"`
		Sighting   *ledger.Sighting      `json:"sighting"`
		Commitment *ledger.CommitmentRow `json:"commitment"`
	}](lines)
	log := changeLog{map[string][]ledger.Sighting{}, map[string][]ledger.CommitmentRow{}}
	for _, record := range records {
		if record.Sighting != nil {
			log.reservations[record.Name] = append(log.reservations[record.Name], *record.Sighting)
		}
		if record.Commitment != nil {
			log.commitments[record.Name] = append(log.commitments[record.Name], *record.Commitment)
		}
	}
	return log, err
}
