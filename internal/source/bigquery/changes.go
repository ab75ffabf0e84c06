package bigquery

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// changeLog is the two change views up to the end of a day, by name.
type changeLog struct {
	reservations map[string][]ledger.Sighting
	commitments  map[string][]ledger.CommitmentRow
}

func (s *source) readChanges(ctx context.Context, day int64) (*changeLog, error) {
	changes := reading[*changeLog]{
		name: "changes", days: []int64{day}, decode: decodeChanges,
		permission: s.config.viewerPermission("bigquery.reservations.list and bigquery.capacityCommitments.list"),
	}
	days, err := changes.read(ctx, s, s.changes)
	return days[day], err
}

func decodeChanges(lines []string) (*changeLog, error) {
	records, err := decodeJSON[struct {
		Name       string                `json:"name"`
		Sighting   *ledger.Sighting      `json:"sighting"`
		Commitment *ledger.CommitmentRow `json:"commitment"`
	}](lines)
	log := &changeLog{map[string][]ledger.Sighting{}, map[string][]ledger.CommitmentRow{}}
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
