// Package files reads history from exports of BigQuery's INFORMATION_SCHEMA views.
//
// Package table turns their bytes into rows. Here the rows, which may come in any order
// and more than once, become a history.Recorded, which answers every question.
package files

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/memo"
)

// Config says which exports to read.
type Config struct {
	Paths             []string // files, folders or globs
	Project, Location string   // needed only where the files hold several
	Cache             *cache.Store
}

type source struct {
	config      Config
	limits      sizeLimits
	listing     memo.Value[[]*listedFile]
	fingerprint memo.Value[string]
	recorded    memo.Value[*content]
	withUsers   memo.Value[*content] // where the other is from the cache
	sampling    *semaphore.Weighted  // Drawing a sample takes several times its memory, so one is drawn at a time.
}

// New returns the source. It reads nothing until it is asked.
func New(config Config) history.Source { return newSource(config, defaultLimits) }

func newSource(config Config, limits sizeLimits) *source {
	return &source{config: config, limits: limits, sampling: semaphore.NewWeighted(1)}
}

func (*source) Traits() history.Traits {
	return history.Traits{Name: "exported files", MayLackJobs: true}
}

func (s *source) files(ctx context.Context) ([]*listedFile, error) {
	return s.listing.Get(ctx, func() ([]*listedFile, error) { return list(s.config.Paths) })
}

func (s *source) Fingerprint(ctx context.Context) (string, error) {
	files, err := s.files(ctx)
	if err != nil {
		return "", err
	}
	return s.fingerprint.Get(ctx, func() (string, error) { return fingerprint(ctx, files, s.config) })
}

func (s *source) read(ctx context.Context, useCache bool) (*content, error) {
	files, err := s.files(ctx)
	if err != nil {
		return nil, err
	}
	l, cached := newLoader(files, s.config, s.limits), cachedHistory{}
	if useCache && s.config.Cache != nil && l.bytes >= cachedTextBytes {
		hash, err := s.Fingerprint(ctx)
		if err != nil {
			return nil, err
		}
		if build, err := cache.Build(); err == nil {
			cached = cachedHistory{s.config.Cache, build + hash}
		}
	}
	if recorded, err := cached.get(ctx); err == nil {
		return recorded, nil
	}
	recorded, err := l.load(ctx)
	if err == nil && cached.store != nil && l.isMostlyText() && recorded.mayBeCached() {
		cached.put(ctx, recorded)
	}
	return recorded, err
}

var errNoProjects = errors.New("projects cannot be told apart, because some jobs in history_files have no " +
	"project_id. Add that column and export them again, or leave out the projects argument")

// historyFor returns the history, if it can answer the request.
func (s *source) historyFor(ctx context.Context, request history.Request) (*content, error) {
	recorded, err := s.recorded.Get(ctx, func() (*content, error) { return s.read(ctx, true) })
	if err == nil && request.Details.Users && recorded.lacksAddresses() {
		recorded, err = s.withUsers.Get(ctx, func() (*content, error) { return s.read(ctx, false) })
	}
	if err == nil && len(request.Chosen) > 0 && slices.Contains(recorded.Set.Projects, history.UnknownProject) {
		return nil, errNoProjects
	}
	return recorded, err
}

func (s *source) Inventory(ctx context.Context, _ int64) (*history.Inventory, error) {
	recorded, err := s.historyFor(ctx, history.Request{})
	if err != nil {
		return nil, err
	}
	return &recorded.Capacity, nil
}

func (s *source) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	found, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	return found.Totals(ctx, request)
}

func (s *source) Jobs(ctx context.Context, request history.Request, kept history.Sampling) (*history.JobSet, error) {
	found, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	if found.Stored != nil || !kept.KeepsAll() {
		if err := s.sampling.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.sampling.Release(1)
	}
	return found.Jobs(ctx, request, kept)
}

func (s *source) DailyLoad(ctx context.Context, request history.Request) ([]history.DayLoad, error) {
	found, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	return found.DailyLoad(ctx, request)
}

func (s *source) Groups(ctx context.Context, request history.GroupRequest) (*history.Groups, error) {
	request.Details = request.By.Details()
	found, err := s.historyFor(ctx, request.Request)
	if err != nil {
		return nil, err
	}
	if reason := found.Unusable[request.By.Kind]; reason != "" {
		return nil, errors.New(reason)
	}
	groups, err := found.Groups(ctx, request)
	if err != nil {
		return nil, err
	}
	groups.Known = groups.Known && found.mostlyHas(request.Details, request.Window.Period)
	if request.By.Kind == history.ByQuery {
		groups.Examples = found.examplesOf(groups)
	}
	return groups, nil
}
