package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// file is one export, and what reading it showed.
type file struct {
	*listedFile
	table.Summary
	index        uint32
	view         *view          // nil if it has neither rows nor a header
	kindColumns  []table.Column // those that it may have
	traits       atomic.Uint32
	lastMinuteMs int64    // of a timeline of reservations
	coverage     coverage // known once the jobs are complete
}

// trait is something that at least one row of a file has.
type trait uint32

const (
	periodHasSeconds trait = 1 << iota // a period_start off the whole minute
	jobHasSeconds                      // a job's time off the whole minute
	hasFractions                       // a job's time off the whole second
	instantJobs                        // no duration
	longJobs                           // over two seconds
	workedJobs                         // that ran for seconds and did not fail
	unreserved
	childlessScripts // whose statements no file has
	hasSlotTime      // that is not NULL
	hasRunnable      // likewise
	unreadableLabels
)

func (t trait) when(holds bool) trait {
	if holds {
		return t
	}
	return 0
}

func (f *file) note(t trait) {
	if !f.shows(t) { // Most rows add nothing, and a write would stall the other cores.
		f.traits.Or(uint32(t))
	}
}

func (f *file) shows(t trait) bool { return trait(f.traits.Load())&t == t }

func (f *file) has(columns ...table.Column) bool { return f.Present.HasAny(columns...) }

// blame names the file in an error.
func (f *listedFile) blame(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("it cannot be read: %w", pathErr.Err)
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", f.path, err)
}

// checkUnchanged keeps a half-written download out of results and out of the cache.
func (f *listedFile) checkUnchanged() error {
	now, err := os.Stat(f.path)
	if err == nil && (now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())) {
		return errors.New("it changed while it was being read. Plan again once it is complete")
	}
	return err
}

// contradiction is an error in one file, which may name another.
func contradiction(this, other *file, subject string, c table.Column) error {
	where := "two rows"
	if this != other {
		where = fmt.Sprintf("this file and %q", other.path)
	}
	return fmt.Errorf("%s contradict each other: they give %s different values of %s. "+
		"Remove the row or the file that is wrong, or export the view again", where, subject, this.view.nameOf(c))
}
