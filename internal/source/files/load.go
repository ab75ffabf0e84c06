package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// loader makes the one pass over the files, and then puts the history together.
type loader struct {
	config   Config
	files    []*file
	bytes    int64
	jobs     *jobStore
	capacity capacityRows
	workers  []*jobReader
}

func newLoader(listed []*listedFile, config Config, limits sizeLimits) *loader {
	l := &loader{config: config, capacity: capacityRows{
		loggedMinutes: limits.loggedMinutes, settings: map[settingsKey]*settingsRows{},
		commitments: map[commitmentRow]bool{}, assignments: map[assignmentRow]bool{},
	}}
	for i, f := range listed {
		l.files = append(l.files, &file{listedFile: f, index: uint32(i)})
		l.bytes += f.info.Size()
	}
	l.jobs = newJobStore(l.files, l.bytes, limits)
	for range cores() {
		l.workers = append(l.workers, newJobReader(l.jobs, config.Location))
	}
	return l
}

func (l *loader) load(ctx context.Context) (*content, error) {
	if err := l.readFiles(ctx); err != nil {
		return nil, err
	}
	mentions := slices.Concat(l.capacity.mentions(), slices.Collect(maps.Keys(l.jobs.mentions)))
	if err := refuseUnusable(l.files, mentions); err != nil {
		return nil, err
	}
	admin, err := chooseAdminProject(mentions, l.config)
	if err != nil {
		return nil, err
	}
	assigned := l.capacity.assignmentsOf(admin)
	found := &content{Recorded: history.Recorded{Capacity: history.Inventory{
		Project: admin.project, Location: displayLocation(admin.location), Unreserved: assigned[history.OnDemand],
		CommitmentsKnown: admin.hasView(l.files, commitmentChanges), AssignmentsKnown: admin.hasView(l.files, assignments),
	}}}
	lastJobs, err := newJobBuilder(l.jobs, l.workers, admin, assigned).build(ctx, found)
	if conflict, ok := errors.AsType[*jobConflict](err); ok {
		return nil, conflict.naming(nameOfJob(ctx, conflict.this, conflict.id))
	} else if err != nil {
		return nil, err
	}
	if err := l.capacity.record(ctx, &found.Recorded, admin, mentions, assigned, lastJobs); err != nil {
		return nil, err
	}
	found.Capacity.Findings = checkExports(l.files, admin, &found.Capacity)
	return found, refuseUnstated(ctx, &found.Recorded, &l.capacity, admin)
}

// nameOfJob reads a file again, until it finds the job whose id has a hash.
func nameOfJob(ctx context.Context, f *file, id uint64) string {
	name := "a job"
	find := func(r *table.Row) error {
		if xxh3.Hash(r.RequiredText(jobID)) != id {
			return nil
		}
		name = jobName(r)
		return io.EOF
	}
	bind := func(*table.Header) (*table.Layout, error) {
		return f.view.layout(func(int) func(*table.Row) error { return find }), nil
	}
	// Without its name, the contradiction is reported all the same.
	_, _ = table.NewReader(1, f.info.Size()).Read(ctx, f.path, f.info.Size(), schemaOf(bind))
	return name
}

func schemaOf(bind func(*table.Header) (*table.Layout, error)) table.Schema {
	return table.Schema{Columns: columnsBySpelling, Bind: bind, NoHeader: errNotAnExport}
}

func (l *loader) readFiles(ctx context.Context) error {
	reader := table.NewReader(len(l.workers), l.bytes)
	group, running := newGroup(ctx)
	for _, f := range l.files {
		group.Go(func() (err error) {
			bind := func(header *table.Header) (*table.Layout, error) { return l.bind(running, f, header) }
			if running.Err() == nil {
				f.Summary, err = reader.Read(running, f.path, f.info.Size(), schemaOf(bind))
			}
			if _, foreign := errors.AsType[table.ForeignError](err); foreign && f.incidental {
				f.view, f.Summary, err = nil, table.Summary{}, nil
			}
			return f.blame(cmp.Or(err, f.checkUnchanged()))
		})
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

// bind recognizes a file's view, and leads its rows to where they are kept.
func (l *loader) bind(ctx context.Context, f *file, header *table.Header) (*table.Layout, error) {
	v, err := recognize(header)
	if err == nil && header.Complete {
		err = v.require(&header.Present)
	}
	if err != nil {
		return nil, err
	}
	f.view = v
	f.kindColumns = slices.DeleteFunc(slices.Clone(kindColumns), func(c table.Column) bool {
		return header.Complete && !header.Present[c]
	})
	return v.layout(func(worker int) func(*table.Row) error {
		if v.ofJobs() {
			return func(r *table.Row) error { return l.workers[worker].add(ctx, f, r) }
		}
		return l.capacity.sink(f)
	}), nil
}

func (l *loader) isMostlyText() bool {
	var text int64
	for _, f := range l.files {
		if !f.Parquet {
			text += f.info.Size()
		}
	}
	return 2*text > l.bytes
}
