package bigquery

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// source reads whole UTC days, and answers every request from those.
type source struct {
	config      Config
	budget      history.Budget // that callers are expected to sample for
	details     wantedDetails
	memoryBytes int // of rows that each kind of reading may remember

	// turn guards the rest. Reading one thing at a time lets concurrent requests share each day, and
	// lets each query have exactly what is left of the bounds. Only results are remembered, never
	// errors, so a caller that is cancelled leaves its unfinished work to the next.
	turn           *semaphore.Weighted
	service        *service
	caller         string
	missingColumns map[string][]string // by query
	listing        *listing
	inventoried    map[string]bool // the reservations that an inventory has had
	elsewhere      map[string][]string
	options        memory[projectOptions]
	fluidChanges   memory[[]fluidChange]
	changes        memory[changeLog]
	settings       memory[changeLog]
	outlines       memory[*outline]
	bills          memory[dayBill]
	jobs           memory[*dayJobs]
	rereadJobs     memory[*dayJobs]
	submitters     memory[submitters]
	folders        memory[[]projectFolders]
	groups         memory[*history.Groups]
}

// New validates the configuration. It touches no network and no credentials.
func New(config Config) (history.Source, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	s := &source{
		config: config, budget: history.DefaultBudget, memoryBytes: defaultMemoryBytes,
		turn: semaphore.NewWeighted(1), missingColumns: map[string][]string{}, inventoried: map[string]bool{},
	}
	s.service = &service{config: &s.config, firstPause: firstPause}
	return s, nil
}

func (*source) Traits() history.Traits {
	return history.Traits{Name: "BigQuery", FollowsClock: true, OwnTimeout: true}
}

func (*source) Fingerprint(context.Context) (string, error) { return "", nil }

// inTurn runs a read while no other runs.
func inTurn[T any](ctx context.Context, s *source, read func() (T, error)) (T, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		var none T
		return none, interruption(ctx)
	}
	defer s.turn.Release(1)
	return read()
}

// jobQuery returns a query of the job views.
func (s *source) jobQuery(name string, days []int64) query {
	return query{
		name: name, days: days, permission: s.config.historyPermission(),
		terms: sqlTerms{projects: s.config.HistoryProjects},
	}
}
