package bigquery

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// forever stands for the end of a job that has none.
const forever = 1 << 40

// outline is the little that is read of all 180 days.
type outline struct {
	sightings      map[string][]ledger.Sighting // by reservation: its first and last minutes, and those with a change
	jobs           int64                        // created on the day
	lastJobEnd     int64                        // of those
	projectNumbers []string                     // of those, and only with history_projects
}

// reach returns the time in which a day's jobs can have run. It makes the
// look-back exact: none is needed on most days, and months for a continuous query.
func (o *outline) reach(day int64) history.Period {
	reach := periodOf(day)
	reach.End = max(reach.End, o.lastJobEnd+history.Minute)
	return reach
}

func (s *source) readOutlines(ctx context.Context, until int64) (map[int64]*outline, error) {
	outlines := reading[*outline]{
		name: "outline", small: true, permission: s.config.historyPermission(), decode: decodeOutline,
		// A day that is kept with a job still running is looked back to for good.
		unsettled: func(day int64, o *outline) bool {
			return o.lastJobEnd == forever && periodOf(day).End+abandonedSeconds > s.config.Now.Unix()
		},
	}
	for day := dayOf(until) - history.RetentionDays; day <= dayOf(until-1); day++ {
		outlines.days = append(outlines.days, day)
	}
	return outlines.read(ctx, s, s.outlines)
}

func decodeOutline(lines []string) (*outline, error) {
	records, err := decodeJSON[struct {
		Name           string           `json:"name"`
		Sighting       *ledger.Sighting `json:"sighting"`
		Jobs           int64            `json:"jobs"`
		LastJobEnd     int64            `json:"last_job_end"`
		ProjectNumbers []string         `json:"project_numbers"`
	}](lines)
	day := &outline{sightings: map[string][]ledger.Sighting{}}
	for _, record := range records {
		if record.Sighting != nil {
			day.sightings[record.Name] = append(day.sightings[record.Name], *record.Sighting)
		} else {
			day.jobs, day.lastJobEnd, day.projectNumbers = record.Jobs, record.LastJobEnd, record.ProjectNumbers
		}
	}
	return day, err
}
