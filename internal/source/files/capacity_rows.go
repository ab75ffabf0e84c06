package files

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// capacityRows is what the files say of reservations, commitments and assignments. It is safe for concurrent use.
type capacityRows struct {
	loggedMinutes int64 // the limit

	mutex       sync.Mutex
	settings    map[settingsKey]*settingsRows
	commitments map[commitmentRow]bool
	assignments map[assignmentRow]bool
}

// settingsKey is a file, and the hash of a row's settings.
type settingsKey struct {
	file  *file
	cells uint64
}

// settingsRows is the rows of one file that say the same of a reservation.
type settingsRows struct {
	mention
	action         ledger.Action
	stated         ledger.Stated
	level          int64 // autoscale.current_slots, or null
	creationRegion int64 // 0, 1 or null
	hasSecondary   bool
	lastMinuteMs   int64
	moments        [][]moment // in blocks, since one slice would be copied as it grew
}

// moment is the time of one of those rows and, in the timeline, its slot-seconds or null.
type moment struct {
	atMs                                int64
	charged, autoscaled, borrowed, lent int32
}

type commitmentRow struct {
	mention
	ledger.CommitmentRow
}

type assignmentRow struct {
	mention
	history.Assignment
	pending bool // It has no effect.
}

var (
	errNoScalingMode = errors.New("means nothing without a scaling_mode. Export that column too, " +
		"or name this column autoscale_max_slots if it holds autoscale.max_slots")

	// groupName matches the parts of a path, whether it is written as a list or joined.
	groupName = regexp.MustCompile(`[\w-]+`)
	roundedID = regexp.MustCompile(`^\d[.,]\d+e\+\d+$`)
	plans     = []history.Plan{
		history.NoPlan, history.Annual, history.ThreeYear,
		"MONTHLY", "FLEX", "TRIAL", "FLEX_FLAT_RATE", "MONTHLY_FLAT_RATE", "ANNUAL_FLAT_RATE",
	}
)

// sink returns the function that takes one worker's rows of a file.
func (c *capacityRows) sink(f *file) func(*table.Row) error {
	fields := [3]table.Column{detailLevels, detailBorrowed, detailLent}
	seconds := &recordList{list: details, fields: fields, largest: largestSlots, keys: map[string]int{}}
	var lastKey uint64
	var rows *settingsRows
	var detailed moment
	return func(r *table.Row) error {
		changed := r.Key() != lastKey || rows == nil
		lastKey = r.Key()
		if changed && f.view == reservationsTimeline {
			detailed = readDetails(r, seconds)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		switch f.view {
		case commitmentChanges:
			c.commitments[readCommitment(f, r)] = true
		case assignments:
			c.assignments[readAssignment(f, r)] = true
		case reservationsTimeline, reservationChanges:
			if changed {
				rows = c.settingsOf(f, r)
			}
			rows.addMoments(r.Values, detailed)
		}
		return r.Err()
	}
}

// readDetails sums per_second_details. The list is empty for a minute in which nothing changes.
func readDetails(r *table.Row, list *recordList) moment {
	seconds, readable := list.read(r)
	if len(seconds) != history.Minute {
		if readable && len(seconds) == 0 {
			return moment{autoscaled: steadyMinute}
		}
		return moment{autoscaled: null}
	}
	var sum moment
	for _, second := range seconds {
		sum.autoscaled += int32(max(0, second[0]))
		sum.borrowed += int32(max(0, second[1]))
		sum.lent += int32(max(0, second[2]))
	}
	if !slices.ContainsFunc(seconds, func(second [3]int64) bool { return second[0] != null }) {
		sum.autoscaled = null
	}
	return sum
}

// steadyMinute stands for the slot-seconds of a minute without per_second_details.
const steadyMinute = null - 1

func (s *settingsRows) addMoments(values [][]int64, detailed moment) {
	const largestBlock = 1024
	var block []moment
	if s.moments != nil {
		block = s.moments[len(s.moments)-1]
	}
	for i, ms := range values[0] {
		m := moment{atMs: ms}
		if s.action == ledger.Minute {
			m = moment{
				history.FloorTo(ms, history.Minute*1000), int32(values[1][i]), detailed.autoscaled,
				max(detailed.borrowed, int32(values[3][i])), max(detailed.lent, int32(values[4][i])),
			}
			s.lastMinuteMs = max(s.lastMinuteMs, m.atMs)
			if values[2][i] != null {
				m.autoscaled = int32(values[2][i])
			}
		}
		if cap(block) == len(block) {
			s.moments = append(s.moments, nil)
			block = make([]moment, 0, min(largestBlock, 2*len(block)+1))
		}
		block = append(block, m)
		s.moments[len(s.moments)-1] = block
	}
	s.file.lastMinuteMs = max(s.file.lastMinuteMs, s.lastMinuteMs)
}

func (c *capacityRows) settingsOf(f *file, r *table.Row) *settingsRows {
	key := settingsKey{f, r.Hash(logColumns)}
	if c.settings[key] == nil {
		rows := &settingsRows{
			mention: readMention(f, r, reservationName), stated: readSettings(r),
			level: readField(r, autoscaleRecord, autoscaleLevel, levelField), creationRegion: r.Boolean(isCreationRegion),
			hasSecondary: r.Text(secondaryLocation) != nil,
		}
		if f.view == reservationChanges {
			rows.action = readAction(r)
		}
		if r.Err() != nil { // Each row with this fault must find it, so that the earliest is reported.
			return rows
		}
		c.settings[key] = rows
	}
	return c.settings[key]
}

func readMention(f *file, r *table.Row, name table.Column) mention {
	m := mention{file: f}
	if name == reservationName && f.view != assignments {
		m.ReservationID = readReservationID(r)
	}
	m.Project = cmp.Or(m.Project, strings.ToLower(string(r.Text(projectID))))
	m.Location = cmp.Or(m.Location, readLocation(r))
	if m.Name == "" && !m.FreePipeline {
		m.Name = strings.ToLower(string(r.RequiredText(name)))
	}
	if name == reservationName && groupName.FindString(m.Name) != m.Name {
		r.Fail(name, errUnknownWord)
	}
	if m.Name == history.NoneName || m.Name == history.FreePipelineName {
		m.Name = ""
	}
	return m
}

func readAction(r *table.Row) ledger.Action {
	r.RequiredText(action)
	return cmp.Or(readWord(r, action, ledger.Create, ledger.Update, ledger.Delete), ledger.Update)
}

func unlessNull[T comparable](value, null T) *T {
	if value == null {
		return nil
	}
	return &value
}

func isPositive(slots *int64) bool { return slots != nil && *slots > 0 }

func readSettings(r *table.Row) ledger.Stated {
	slots := func(c table.Column) *int64 { return unlessNull(r.Amount(c, largestSlots), null) }
	mode := readWord(r, scalingMode, history.AutoscaleOnly, history.IdleSlotsOnly, history.AllSlots)
	stated := ledger.Stated{
		Edition:         unlessNull(string(readWord(r, edition, history.Editions...)), ""),
		Baseline:        cmp.Or(slots(slotsAssigned), slots(slotCapacity)),
		AutoscaleSlots:  unlessNull(readField(r, autoscaleRecord, autoscaleMaxSlots, maxSlotsField), null),
		CappedSlots:     slots(maxSlots),
		Concurrency:     slots(concurrency),
		ScalingMode:     unlessNull(string(mode), ""),
		GroupPath:       strings.Join(groupName.FindAllString(string(r.Text(groupPath)), -1), "/"),
		PrimaryLocation: strings.ToLower(string(r.Text(primaryLocation))),

		ProjectSlots:       unlessNull(readField(r, policyRecord, policySlots, maxSlotsField), null),
		ProjectConcurrency: unlessNull(readField(r, policyRecord, policyConcurrency, concurrencyField), null),
	}
	if ignores := r.Boolean(ignoreIdleSlots); ignores != null {
		stated.IgnoreIdleSlots = new(ignores == 1)
	}
	if isPositive(stated.CappedSlots) && stated.ScalingMode == nil && !isPositive(stated.AutoscaleSlots) {
		r.Fail(maxSlots, errNoScalingMode)
	}
	return stated
}

func readCommitment(f *file, r *table.Row) commitmentRow {
	m := readMention(f, r, commitmentID)
	m.Name = strings.TrimSuffix(string(r.RequiredText(commitmentID)), ".0") // Most ids are numbers.
	if roundedID.MatchString(strings.ToLower(m.Name)) {
		r.Fail(commitmentID, table.ErrRounded)
	}
	return commitmentRow{m, ledger.CommitmentRow{
		AtMicros: r.RequiredTime(changedAt) * 1000, Action: readAction(r), Slots: max(0, r.Amount(slotCount, largestSlots)),
		Edition: string(readWord(r, edition, history.Editions...)),
		State:   readWord(r, state, history.Pending, history.Active, history.Failed),
		Plan:    readWord(r, commitmentPlan, plans...), RenewalPlan: readWord(r, renewalPlan, plans...),
		Start: max(0, r.Time(commitmentStart)) / 1000, End: max(0, r.Time(commitmentEnd)) / 1000,
	}}
}

func readAssignment(f *file, r *table.Row) assignmentRow {
	kind, assignee := readWord(r, assigneeType, "PROJECT", "FOLDER", "ORGANIZATION"), string(r.Text(assigneeID))
	if kind != "PROJECT" && r.Raw(assigneeNumber) != nil || assignee == "" {
		assignee = strconv.FormatInt(r.Amount(assigneeNumber, largestCount), 10)
	}
	assignee = strings.ToLower(kind) + "s/" + assignee
	assignment := history.Assignment{
		Assignee: assignee, JobType: readWord[string](r, jobType),
		Principal: history.PrincipalAddress(string(r.Text(principal))),
	}
	return assignmentRow{readMention(f, r, reservationName), assignment, constant(r.Text(state)) == "PENDING"}
}
