// Package files reads history from exports of BigQuery's INFORMATION_SCHEMA views.
//
// Package table turns their bytes into rows. Here the rows, which may come in any order
// and more than once, become a history.Recorded, which answers every question.
package files

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
}

// content is what the files hold.
type content struct {
	*history.Recorded
	examples []string // a job of each of Tags.Queries
}

// New returns the source. It reads nothing until it is asked.
func New(config Config) history.Source { return &source{config: config, limits: defaultLimits} }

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
	if err == nil && cached.store != nil && l.isMostlyText() {
		cached.put(ctx, recorded)
	}
	return recorded, err
}

var errNoProjects = errors.New("projects cannot be told apart, because some jobs in history_files have no " +
	"project_id. Add that column and export them again, or leave out the projects argument")

// historyFor returns the history, if it can answer the request.
func (s *source) historyFor(ctx context.Context, request history.Request) (*content, error) {
	recorded, err := s.recorded.Get(ctx, func() (*content, error) { return s.read(ctx, true) })
	if err == nil && request.Details.Users && len(recorded.Set.Users) > 1 && recorded.Set.Users[1] == "" {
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

// Totals sums the jobs on every core.
func (s *source) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	recorded, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	const mostJobsPerTask = 1 << 20 // It takes a fraction of a second, after which the context is heeded.
	jobs := recorded.Set.Jobs
	sums := make([]*history.Totals, max(cores(), len(jobs)/mostJobsPerTask))
	group, running := newGroup(ctx)
	for i := 0; i < len(sums) && running.Err() == nil; i++ {
		share := *recorded.Recorded
		share.Set.Jobs = jobs[i*len(jobs)/len(sums) : (i+1)*len(jobs)/len(sums)]
		if i > 0 {
			share.Billed = nil
		}
		group.Go(func() (err error) {
			sums[i], err = share.Totals(ctx, request)
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	for _, sum := range sums[1:] {
		sums[0].Absorb(sum)
	}
	return sums[0], nil
}

func (s *source) Jobs(ctx context.Context, request history.Request, kept history.Sampling) (*history.JobSet, error) {
	recorded, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	if kept.KeepsAll() && recorded.Set.IsAllSelected(request) { // This spares a list of a million jobs.
		return &recorded.Set, nil
	}
	return recorded.Jobs(ctx, request, kept)
}

func (s *source) DailyLoad(ctx context.Context, request history.Request) ([]history.DayLoad, error) {
	recorded, err := s.historyFor(ctx, request)
	if err != nil {
		return nil, err
	}
	return recorded.DailyLoad(ctx, request)
}

// Groups implements history.Source.
func (s *source) Groups(ctx context.Context, request history.GroupRequest) (*history.Groups, error) {
	request.Details = request.By.Details()
	recorded, err := s.historyFor(ctx, request.Request)
	if err != nil {
		return nil, err
	}
	groups := recorded.Set.Groups(request)
	if request.By.Kind == history.ByQuery {
		groups.Examples = map[string]string{}
		listed := map[string]bool{}
		for key := range groups.Sums {
			listed[key.Value] = key.Value != ""
		}
		for i, query := range recorded.Set.Queries {
			if listed[query] {
				groups.Examples[query] = recorded.examples[i]
			}
		}
	}
	return groups, nil
}
