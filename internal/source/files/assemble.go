package files

import (
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// assembler turns one partition's records after another into jobs, counting each job and second once.
type assembler struct {
	*jobContext
	spent    *atomic.Int64 // seconds, by all assemblers
	buffer   []byte
	blocks   [][]byte
	byKey    map[uint64]int32
	drafts   []draft
	runs     []run
	counted  []*draft
	coverage []coverage // by file

	// The memory of the last partition's jobs, and of their timelines unless those were kept.
	jobs []history.Job
	slab []history.Second
}

// draft is a job whose records are being merged.
type draft struct {
	key        jobKey
	id         []byte
	file       *file // the first that described it
	facts      facts
	untyped    bool           // from a file without job_type
	unfinished bool           // in some download, whose amounts may have grown since
	rows       history.Period // that its timeline rows span
	runs       int32
	rowsFile   int32 // one with some of those rows
	counts     bool
	held       bool  // its seconds are those of its only run, where the spool holds them
	firstBusy  int64 // of held seconds, which come trimmed
	seconds    []history.Second
}

// run is where a record of seconds is, after its key.
type run struct {
	draft, block, at int32
	kind             byte
}

// assembled is a partition's jobs.
type assembled struct {
	jobs        []history.Job
	seconds     int64
	extent      extent
	projectless bool
	coverage    []coverage // by file
}

func (a *assembler) assemble(partition int) (assembled, error) {
	var err error
	if a.blocks, err = a.spool.read(partition, &a.buffer); err != nil {
		return assembled{}, err
	}
	if a.byKey == nil {
		a.byKey = map[uint64]int32{}
	}
	if len(a.blocks) == 0 {
		return assembled{extent: extent{Period: noSeconds}}, nil
	}
	clear(a.byKey)
	a.drafts, a.runs, a.counted = a.drafts[:0], a.runs[:0], a.counted[:0]
	for block := range a.blocks {
		if err := a.gather(block); err != nil {
			return assembled{}, err
		}
	}
	if a.mixedProjects {
		if err := a.adoptProjectless(); err != nil {
			return assembled{}, err
		}
	}
	return a.build()
}

func (a *assembler) gather(block int) error {
	var current *draft
	var index int32
	for d := (decoder{data: a.blocks[block]}); d.at < len(d.data); {
		kind, key := d.head()
		if current == nil || current.key != key {
			var known bool
			if index, known = a.byKey[key.folded()]; !known {
				index = int32(len(a.drafts))
				a.byKey[key.folded()], a.drafts = index, append(a.drafts, draft{key: key, rows: noSeconds})
			}
			current = &a.drafts[index]
		}
		if kind != factsRecord {
			a.runs = append(a.runs, run{index, int32(block), int32(d.at), kind})
			head := d.runHead()
			current.rows = cover(current.rows, history.Period{Start: head.first, End: head.first + head.count})
			current.rowsFile = int32(head.file)
			if current.runs++; kind == packedRecord {
				d.at += int(head.extent)
			} else {
				_, _ = d.small(), d.small()
			}
			current.held = kind == heldRecord && current.runs == 1
			continue
		}
		described := current
		if current.file != nil {
			described = &draft{}
		}
		described.file, described.id = a.files[d.small()], d.bytes(int(d.small()))
		d.facts(&described.facts)
		described.untyped, described.unfinished = !described.file.present.hasAny(jobType), described.facts[endedAt] == null
		if described != current {
			if err := a.merge(current, described); err != nil {
				return err
			}
		}
	}
	return nil
}
