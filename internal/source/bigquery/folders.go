package bigquery

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// projectFolders is a row of sql/folders.sql.
type projectFolders struct {
	Project string
	Numbers []json.Number
}

// readFolders returns the folders of the projects that have jobs on a scan's days. Only the organization's
// timeline has them, and bills them for each second of each job. So they are no part of the scan, and come
// from the day of each project's latest job: for most the last day, and for the rest their own rows alone.
func (s *source) readFolders(ctx context.Context, c *scan) (map[string][]string, error) {
	if s.config.byProject() || len(c.days) == 0 {
		return nil, nil
	}
	lastDays := map[string]int64{}
	for _, day := range c.days {
		for _, r := range c.outlines[day].reservations {
			for _, project := range r.projects {
				lastDays[project.id] = day
			}
		}
	}
	active, idle := s.jobQuery("folders", c.days[len(c.days)-1:]), s.jobQuery("folders", nil)
	idleSince := map[int64][]string{}
	for _, project := range slices.Sorted(maps.Keys(lastDays)) {
		if day := lastDays[project]; day != active.days[0] {
			idleSince[day], idle.terms.projects = append(idleSince[day], project), append(idle.terms.projects, project)
		}
	}
	idle.days = slices.Sorted(maps.Keys(idleSince))

	folders := map[string][]string{}
	for _, q := range []query{active, idle} {
		rows := dayReader[[]projectFolders]{
			query: q, decode: decodeJSON[projectFolders], variant: func(day int64) string { return fmt.Sprint(idleSince[day]) },
		}
		reads, err := rows.read(ctx, s, &s.folders)
		if err != nil {
			return nil, err
		}
		for day, read := range reads {
			for _, row := range read.content {
				if lastDays[row.Project] != day {
					continue
				}
				folders[row.Project] = []string{}
				for _, number := range row.Numbers {
					folders[row.Project] = append(folders[row.Project], number.String())
				}
			}
		}
	}
	return folders, nil
}
