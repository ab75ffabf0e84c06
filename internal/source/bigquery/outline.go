package bigquery

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// forever stands for the end of a job that has none.
const forever = 1 << 40

// outline is what JOBS says of the jobs created on one day. It is cheap enough to read for all 180 days.
type outline struct {
	firstCreation  int64    // forever if the day has no job; the provider's own queries are none
	lastEnd        int64    // forever while one runs
	projectNumbers []string // of the jobs, with history_projects
	reservations   map[string]*reservationOutline
}

// reservationOutline is the counted jobs of one day in one reservation, or on demand.
type reservationOutline struct {
	jobs     int64
	projects []projectOutline
	classes  []classOutline
}

type projectOutline struct {
	id           string
	jobs, slotMs int64
}

// classOutline is the jobs of one history.WorkClass. Its seconds leave out the continuous queries.
type classOutline struct{ class, jobs, seconds, continuous int64 }

// reach returns the time in which a day's jobs can have run. It makes the
// look-back exact: none is needed on most days, and months for a continuous query.
func (o *outline) reach(day int64) history.Period {
	reach := periodOf(day)
	reach.End = max(reach.End, o.lastEnd+history.Minute)
	return reach
}

func (s *source) readOutlines(ctx context.Context, until int64) (map[int64]*outline, error) {
	outlines := dayReader[*outline]{
		query: s.jobQuery("outline", retainedDays(until)), small: true, decode: decodeOutline,
		// A day whose job outlasts this is not read again, and is looked back to for good.
		isStale: func(day int64, known dayRead[*outline]) bool {
			return known.content.lastEnd == forever && known.ReadAt < periodOf(day).End+abandonedSeconds &&
				!s.config.isRecent(known.ReadAt, until)
		},
	}
	reads, err := outlines.read(ctx, s, &s.outlines)
	days := map[int64]*outline{}
	for day, read := range reads {
		days[day] = read.content
	}
	return days, err
}

func decodeOutline(lines []string) (*outline, error) {
	day := &outline{firstCreation: forever, reservations: map[string]*reservationOutline{}}
	for _, line := range lines {
		f := &fields{line: line}
		kind, name := f.text(), strings.Clone(f.text())
		if kind != "all" && day.reservations[name] == nil {
			day.reservations[name] = &reservationOutline{}
		}
		for r := day.reservations[name]; f.more(); {
			switch kind {
			case "all":
				day.projectNumbers = append(day.projectNumbers, strconv.FormatInt(f.amount(), 10))
				day.firstCreation = min(day.firstCreation, f.amount())
				day.lastEnd = max(day.lastEnd, f.amount())
			case "project":
				project := projectOutline{f.text(), f.amount(), f.amount()}
				r.projects = append(r.projects, project)
				r.jobs += project.jobs
			case "class":
				r.classes = append(r.classes, classOutline{f.workClass(), f.amount(), f.amount(), f.amount()})
			default:
				f.fail("a known kind of sum")
			}
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	return day, nil
}

// selected returns the number and the slot time of the jobs that a request selects, whatever its window.
func (r *reservationOutline) selected(name string, request history.Request) (jobs, slotMs int64) {
	whole := slices.Contains(request.Reservations, name)
	for _, project := range r.projects {
		if whole || slices.Contains(request.Chosen, project.id) {
			jobs += project.jobs
			slotMs += project.slotMs
		}
	}
	return jobs, slotMs
}

func (s *source) DailyLoad(ctx context.Context, request history.Request) ([]history.DayLoad, error) {
	outlines, err := inTurn(ctx, s, func() (map[int64]*outline, error) {
		return s.readOutlines(ctx, request.Window.End)
	})
	if err != nil {
		return nil, err
	}
	// Days before the first job are unknown and not idle: a project that joins an organization brings no history.
	firstCreation, slotMsByDay := int64(forever), map[int64]int64{}
	for day, o := range outlines {
		firstCreation = min(firstCreation, o.firstCreation)
		for name, r := range o.reservations {
			_, slotMs := r.selected(name, request)
			slotMsByDay[periodOf(day).Start] += slotMs
		}
	}
	now := s.config.Now.Unix()
	known := max(history.FloorTo(firstCreation, history.Hour), now-history.RetentionDays*history.Day)
	return history.WholeDays(request.Window, history.Period{Start: known, End: now}, slotMsByDay), nil
}
