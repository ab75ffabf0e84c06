package fake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// preparedAnswer returns rows that say what the query's SQL would.
func (s *Service) preparedAnswer(ctx context.Context, j *job) (lines []string, err error) {
	s.guard.Lock()
	defer s.guard.Unlock()
	query := j.Job.Configuration.Query
	key := string(mustJSON(query.QueryParameters)) + query.Query
	if _, known := s.prepared[key]; known || !strings.EqualFold(j.Job.JobReference.Location, s.inventory.Location) {
		return s.prepared[key], nil
	}
	projects, _ := projectsIn(query.Query)
	given := parametersOf(query.QueryParameters)
	add := func(day int64, records []string) {
		for _, record := range records {
			lines = append(lines, fmt.Sprintf("%d,%s", day, record))
		}
	}
	for _, day := range given.numbers("last_day") {
		switch j.Name {
		case "options":
			for _, o := range slices.Concat(s.projectOptions()) {
				add(day, []string{string(mustJSON(o))})
			}
		case "option_changes":
			for _, change := range s.fluidChanges() {
				add(day, []string{fmt.Sprintf("%d,%s", change.at, change.oldAndNew)})
			}
		case "changes":
			add(day, s.preparedChanges((day+1)*history.Day))
		case "submitters":
			add(day, s.preparedSubmitters(j.Days, projects))
		}
	}
	for _, day := range j.Days {
		switch j.Name {
		case "settings":
			add(day, s.preparedSettings(day))
		case "bill":
			add(day, s.preparedBill(day))
		case "outline":
			add(day, preparedOutline(s.createdOn(day, projects), len(projects) > 0))
		case "folders":
			add(day, s.preparedFolders(day))
		case "groups":
			return nil, invalidQuery("Groups have no prepared answer.")
		case "jobs":
			records, err := s.preparedJobs(ctx, day, query.Query, given)
			if err != nil {
				return nil, err
			}
			add(day, records)
		}
	}
	s.prepared[key] = lines
	return lines, nil
}

// createdOn returns a day's jobs in some projects, or in all.
func (s *Service) createdOn(day int64, projects []string) *history.JobSet {
	set := s.recorded.Set
	firstOf := func(day int64) int {
		i, _ := slices.BinarySearchFunc(set.Jobs, day*history.Day*1000, func(j *history.Job, ms int64) int {
			return int(j.CreatedMs - ms)
		})
		return i
	}
	set.Jobs = set.Jobs[firstOf(day):firstOf(day+1)]
	if len(projects) > 0 {
		set.Jobs = slices.DeleteFunc(slices.Clone(set.Jobs), func(j *history.Job) bool {
			return !slices.Contains(projects, set.Projects[j.Project])
		})
	}
	return &set
}

func (s *Service) billedOn(day int64, reservation string) []history.BilledMinute {
	minutes := s.recorded.Billed[reservation]
	firstOf := func(day int64) int {
		i, _ := slices.BinarySearchFunc(minutes, day*history.Day, func(m history.BilledMinute, at int64) int {
			return int(m.Start - at)
		})
		return i
	}
	return minutes[firstOf(day):firstOf(day+1)]
}

func named[T any](name, field string, value T) string {
	return fmt.Sprintf(`{"name":%q,%q:%s}`, strings.ToLower(name), field, mustJSON(value))
}

func (s *Service) preparedChanges(end int64) (records []string) {
	for _, r := range s.inventory.Reservations {
		for _, change := range s.reservationLog(&r) {
			if change.AtMicros < end*1e6 {
				records = append(records, named(r.Name, "sighting", change))
			}
		}
	}
	for _, c := range s.inventory.Commitments {
		for _, change := range commitmentLog(&c) {
			if change.AtMicros < end*1e6 {
				records = append(records, named(c.Name, "commitment", change))
			}
		}
	}
	return records
}

func (s *Service) preparedSettings(day int64) (records []string) {
	for _, r := range s.inventory.Reservations {
		var previous history.Settings
		minutes := s.billedOn(day, r.Name)
		for i, minute := range minutes {
			if settings, exists := r.At(minute.Start); exists && (i == 0 || i == len(minutes)-1 || settings != previous) {
				sighting := ledger.Sighting{AtMicros: minute.Start * 1e6, Stated: stated(&r, settings)}
				sighting.Stated.ProjectSlots = &settings.ProjectCap.Slots
				sighting.Stated.ProjectConcurrency = &settings.ProjectCap.Concurrency
				records = append(records, named(r.Name, "sighting", sighting))
				previous = settings
			}
		}
	}
	return records
}

func (s *Service) preparedBill(day int64) (records []string) {
	for name := range s.recorded.Billed {
		record := []byte(strings.ToLower(name))
		for _, m := range s.billedOn(day, name) {
			record = appendNumbers(record, m.Start, m.SlotSeconds, bit(m.Exact), m.Borrowed, m.Lent)
		}
		records = append(records, string(record))
	}
	return records
}

func (s *Service) preparedFolders(day int64) (records []string) {
	set, seen := s.createdOn(day, nil), map[uint32]bool{}
	for i := range set.Jobs {
		seen[set.Jobs[i].Project] = true
	}
	for project := range seen {
		id := set.Projects[project]
		records = append(records, fmt.Sprintf(`{"project":%q,"numbers":%s}`, id, mustJSON(s.foldersOf(id))))
	}
	return records
}

// preparedOutline follows sql/outline.sql.
func preparedOutline(set *history.JobSet, byProject bool) (records []string) {
	type key struct{ reservation, owner uint32 }
	type span struct{ firstCreation, lastEnd int64 }
	spans, projects, classes := map[uint32]span{}, map[key][2]int64{}, map[key][3]int64{}
	for _, job := range set.Jobs {
		slotMs, end := job.SlotMs(), job.EndedMs/1000
		seconds, continuous := end-max(job.StartedMs, job.CreatedMs)/1000+1, bit(job.Continuous)
		if job.EndedMs == 0 {
			end, seconds = never, history.SettleSeconds
		}
		seconds *= 1 - continuous
		known, seen := spans[job.Project]
		if !seen {
			known.firstCreation = job.CreatedMs / 1000
		}
		spans[job.Project] = span{known.firstCreation, max(known.lastEnd, end)}
		project, class := key{job.Reservation, job.Project}, key{job.Reservation, uint32(history.WorkClass(slotMs))}
		projects[project] = [2]int64{projects[project][0] + 1, projects[project][1] + slotMs}
		classes[class] = [3]int64{classes[class][0] + 1, classes[class][1] + seconds, classes[class][2] + continuous}
	}
	for project, s := range spans {
		number := ProjectNumber(set.Projects[project]) * bit(byProject)
		records = append(records, fmt.Sprintf("all,,%d,%d,%d", number, s.firstCreation, s.lastEnd))
	}
	for k, sums := range projects {
		heading := fmt.Appendf(nil, "project,%s,%s", set.Reservations[k.reservation], set.Projects[k.owner])
		records = append(records, string(appendNumbers(heading, sums[:]...)))
	}
	for k, sums := range classes {
		heading := fmt.Appendf(nil, "class,%s,%d", set.Reservations[k.reservation], k.owner)
		records = append(records, string(appendNumbers(heading, sums[:]...)))
	}
	return records
}

// labelOf gives a submitter another label on each day, as sql/parts.sql does.
func labelOf(job *history.Job) int64 {
	return int64(job.Submitter) * (1 + job.CreatedMs/1000/history.Day%7)
}

// preparedSubmitters follows sql/submitters.sql.
func (s *Service) preparedSubmitters(days []int64, projects []string) (records []string) {
	type submitter struct{ project, submitter uint32 }
	labels := map[submitter][]byte{}
	for _, day := range days {
		seen := map[submitter]bool{}
		for _, job := range s.createdOn(day, projects).Jobs {
			if who := (submitter{job.Project, job.Submitter}); job.Submitter != 0 && !seen[who] {
				labels[who], seen[who] = appendNumbers(labels[who], day, labelOf(job)), true
			}
		}
	}
	for who, record := range labels {
		records = append(records, s.recorded.Set.Projects[who.project]+string(record))
	}
	return records
}
