package bigquery

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// past is what the views say of the days before end. Only the listing speaks of later.
type past struct {
	end            int64
	sightings      map[string][]ledger.Sighting
	commitments    map[string][]ledger.CommitmentRow
	projectNumbers []string
	hasJobs        bool
	queriesRanIn   string // see receipt
}

func (s *source) Inventory(ctx context.Context, until int64) (*history.Inventory, error) {
	return inTurn(ctx, s, func() (*history.Inventory, error) { return s.readInventory(ctx, until) })
}

func (s *source) readInventory(ctx context.Context, until int64) (*history.Inventory, error) {
	today, err := s.readListing(ctx)
	if err != nil {
		return nil, err
	}
	before, err := s.readPast(ctx, until)
	if err != nil {
		return nil, err
	}
	inventory := &history.Inventory{Project: s.config.Project, Location: s.config.Location, CommitmentsKnown: true}
	inventory.Unreserved, inventory.AssignmentsKnown = today.assignmentsOf(history.NoneName), true
	for _, name := range namesIn(before.sightings, today.reservations) {
		r := before.reservation(name, today, s.config.Location)
		r.Findings = s.config.reservationFindings(&r, today, before)
		inventory.Reservations, s.inventoried[name] = append(inventory.Reservations, r), true
	}
	for _, name := range namesIn(before.commitments, today.commitments) {
		inventory.Commitments = append(inventory.Commitments, before.commitment(name, today.commitments[name]))
	}
	switch {
	case len(inventory.Reservations) > 0:
		if err := s.addOptions(ctx, inventory); err != nil {
			return nil, err
		}
		return inventory, nil
	case len(inventory.Commitments) > 0 || before.hasJobs:
		return inventory, nil
	default:
		return nil, s.emptyLocation(ctx, until)
	}
}

func (s *source) readPast(ctx context.Context, until int64) (*past, error) {
	outlines, err := s.readOutlines(ctx, until)
	if err != nil {
		return nil, err
	}
	settings, err := s.readSettings(ctx, until)
	if err != nil {
		return nil, err
	}
	lastDay := dayOf(until - 1)
	log, err := s.readChanges(ctx, lastDay)
	if err != nil {
		return nil, err
	}
	before := &past{
		end: periodOf(lastDay).End, sightings: map[string][]ledger.Sighting{},
		commitments: log.content.commitments, queriesRanIn: log.RanIn,
	}
	for _, read := range append(slices.Collect(maps.Values(settings)), log) {
		for name, rows := range read.content.reservations {
			before.sightings[name] = append(before.sightings[name], rows...)
		}
	}
	for _, day := range outlines {
		before.hasJobs = before.hasJobs || day.firstCreation != forever
		before.projectNumbers = append(before.projectNumbers, day.projectNumbers...)
	}
	return before, nil
}

func namesIn[A, B any](some map[string]A, others map[string]B) []string {
	return asSet(slices.AppendSeq(slices.Collect(maps.Keys(some)), maps.Keys(others)))
}

func (p *past) reservation(name string, today *listing, location string) history.Reservation {
	rows, listed := p.sightings[name], today.reservations[name]
	standby := ledger.IsStandby(listed.GetPrimaryLocation(), location)
	if !standby {
		rows = ledger.WhilePrimary(rows, location)
	}
	r := ledger.Reservation(name, rows)
	r.Standby, r.Failover = standby, !standby && listed.GetSecondaryLocation() != ""
	created := listed.GetCreationTime().GetSeconds()
	if len(rows) == 0 && len(p.sightings[name]) > 0 { // It was the standby for as long as the rows go.
		created = max(p.end, listed.GetUpdateTime().GetSeconds())
	}
	if r.Live != nil && (listed == nil || created >= p.end) {
		ledger.Record(&r, history.Change{At: p.deletion(rows), Deleted: true})
	}
	if len(r.Changes) > 0 && (listed == nil || created > r.Changes[0].At) {
		created = r.Changes[0].At
	}
	r.Created = cmp.Or(r.Created, created)
	if listed == nil {
		return r
	}

	// Today's settings date from their update. Where the rows contradict that, the rows' days are left as they are.
	since := listed.GetUpdateTime().GetSeconds()
	if last := len(r.Changes) - 1; last < 0 {
		since = r.Created
	} else if since <= r.Changes[last].At {
		since = p.end
	}
	if !slices.ContainsFunc(rows, func(row ledger.Sighting) bool { return row.Stated.Concurrency != nil }) {
		r.Amend(0, func(s *history.Settings) { s.Concurrency = listed.GetConcurrency() })
	}
	if !slices.ContainsFunc(rows, func(row ledger.Sighting) bool { return row.Stated.ProjectSlots != nil }) {
		r.Amend(0, func(s *history.Settings) { s.ProjectCap = capOf(listed.GetSchedulingPolicy()) })
	}
	ledger.Record(&r, history.Change{At: since, Settings: today.settingsOf(listed)})
	r.Edition = ledger.Edition(listed.GetEdition().String())
	r.Assignments, r.ProjectCaps = today.assignmentsOf(name), today.projectCapsOf(name)
	return r
}

// deletion dates one that the rows do not show. Either it came after them, or
// it has left the log, which forgets a deleted reservation in 41 days.
func (p *past) deletion(rows []ledger.Sighting) (at int64) {
	for _, row := range rows {
		if row.Action != ledger.Minute {
			return p.end
		}
		at = max(at, row.AtMicros/1e6+history.Minute)
	}
	return at
}

func (p *past) commitment(name string, listed *reservationpb.CapacityCommitment) history.Commitment {
	rows := slices.Clone(p.commitments[name])
	today := ledger.CommitmentRow{AtMicros: p.end * 1e6, Action: ledger.Delete}
	if listed != nil {
		today = ledger.CommitmentRow{
			AtMicros: today.AtMicros, Action: ledger.Update,
			State: history.CommitmentState(listed.GetState().String()), Edition: listed.GetEdition().String(),
			Plan: planOf(listed.GetPlan()), RenewalPlan: planOf(listed.GetRenewalPlan()), Slots: listed.GetSlotCount(),
			Start: listed.GetCommitmentStartTime().GetSeconds(), End: listed.GetCommitmentEndTime().GetSeconds(),
		}
		today.AtMicros = max(today.AtMicros, today.Start*1e6)
	}
	return ledger.Commitment(name, append(rows, today))
}

func planOf(plan reservationpb.CapacityCommitment_CommitmentPlan) history.Plan {
	if plan == reservationpb.CapacityCommitment_COMMITMENT_PLAN_UNSPECIFIED {
		return ""
	}
	return history.Plan(plan.String())
}
