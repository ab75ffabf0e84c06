package files

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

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
		l.files = append(l.files, &file{listedFile: f, index: int32(i)})
		l.bytes += f.info.Size()
	}
	l.jobs = newJobStore(l.files, l.bytes, limits)
	for range cores() + 1 { // One is being filled with text while the others parse.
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
	built, err := buildJobs(ctx, l.jobs, l.workers, admin, assigned)
	if err != nil {
		return nil, err
	}
	recorded := &history.Recorded{Set: built.set, Capacity: history.Inventory{
		Project: admin.project, Location: displayLocation(admin.location), JobSpan: built.span,
		CommitmentsKnown: admin.hasView(l.files, commitmentChanges), AssignmentsKnown: admin.hasView(l.files, assignments),
		Unreserved: assigned[history.OnDemand],
	}, Folders: built.folders()}
	if err := l.capacity.record(ctx, recorded, admin, mentions, assigned); err != nil {
		return nil, err
	}
	recorded.Capacity.Findings = checkExports(l.files, admin, &recorded.Capacity)
	return &content{recorded, l.jobs.tags.examples}, refuseUnstated(ctx, recorded, &l.capacity, admin)
}

func (l *loader) readFiles(ctx context.Context) error {
	reader := table.NewReader(len(l.workers), l.bytes)
	group, running := newGroup(ctx)
	for _, f := range l.files {
		group.Go(func() (err error) {
			bind := func(header *table.Header) (*table.Layout, error) { return l.bind(f, header) }
			schema := table.Schema{Columns: columnsBySpelling, Bind: bind, NoHeader: errNotAnExport}
			if running.Err() == nil {
				f.Summary, err = reader.Read(running, f.path, f.info.Size(), schema)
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
func (l *loader) bind(f *file, header *table.Header) (*table.Layout, error) {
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
	layout := &table.Layout{Fixed: v.fixed, Varying: v.varying, Secret: []table.Column{submitter, userEmail}, Name: v.nameOf}
	if v == jobsTimeline || v == reservationsTimeline {
		layout.Identity = []table.Column{jobID, projectID, reservationName, reservationID}
	}
	layout.Sink = func(worker int) func(*table.Row) error {
		if v.ofJobs() {
			return func(r *table.Row) error { return l.workers[worker].add(f, r) }
		}
		return l.capacity.sink(f)
	}
	return layout, nil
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
