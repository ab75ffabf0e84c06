package files

import (
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
)

// assembler turns one partition's records after another into jobs, counting each job and second once.
type assembler struct {
	*jobContext
	spent  *atomic.Int64 // seconds, by all assemblers
	out    spool.Writer
	census spool.Writer

	// Of all its partitions.
	count       int64
	extent      extent
	longest     extent // of one job
	projectless bool
	coverage    []coverage // by file

	// Of the current one.
	volume   int
	buffer   []byte
	blocks   [][]byte
	keys     keyTable
	drafts   []draft // by the number of a key
	runs     []run
	pieced   []piecedJob
	slab     []uint32
	spreadTo []uint32
}

// draft is a job whose records are being merged.
type draft struct {
	id         []byte
	file       *file // the first that described it
	project    int64
	facts      facts
	rows       history.Period // that its timeline rows span
	lastRun    int32
	rowsFile   int32 // the last of those with some of its rows, in whatever order they were read
	pieced     int32 // one more than its place in the assembler's pieced, if it is there
	whole      bool  // it has only one run, and that is whole
	untyped    bool  // from a file without job_type
	unfinished bool  // in some download, whose amounts may have grown since
}

// run is where a record of seconds is, after its head.
type run struct{ draft, file, block, at int32 }

func (a *assembler) secondsOf(r run) (history.Period, []byte) {
	return (&decoder{a.blocks[r.block], int(r.at)}).run()
}

func (a *assembler) assemble(partition int) (err error) {
	if a.blocks, err = a.rows.Read(partition, &a.buffer); err != nil || len(a.blocks) == 0 {
		return err
	}
	defer a.rows.Release(partition)
	a.keys.reset()
	a.volume, a.drafts, a.runs = volumeOf(partition), a.drafts[:0], a.runs[:0]
	for block := range a.blocks {
		if err := a.gather(block); err != nil {
			return err
		}
	}
	addToCensus(&a.census, a.keys.keys)
	if a.mixedProjects {
		if err := a.adoptProjectless(); err != nil {
			return err
		}
	}
	return a.build()
}

func (a *assembler) gather(block int) error {
	var index int32
	for d := (decoder{data: a.blocks[block]}); d.at < len(d.data); {
		kind, key, file := d.head()
		if len(a.drafts) == 0 || a.keys.keys[index] != key {
			if index = a.keys.number(key); int(index) == len(a.drafts) {
				a.drafts = append(a.drafts, draft{})
				a.drafts[index].rows = noSeconds
			}
		}
		current := &a.drafts[index]
		if kind != factsRecord {
			current.whole, current.lastRun = kind == wholeRecord && current.rows == noSeconds, int32(len(a.runs))
			a.runs = append(a.runs, run{index, file, int32(block), int32(d.at)})
			seconds, _ := d.run()
			current.rows, current.rowsFile = cover(current.rows, seconds), max(current.rowsFile, file)
		} else if current.file == nil {
			current.describe(&d, a.files[file])
		} else {
			var again draft
			again.describe(&d, a.files[file])
			if err := a.merge(current, &again); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe reads a record of facts.
func (d *draft) describe(record *decoder, f *file) {
	d.file, d.project = f, record.number()
	d.id = record.bytes(int(record.number()))
	record.facts(&d.facts)
	d.untyped, d.unfinished = !f.present.hasAny(jobType), d.facts[endedAt] == null
}
