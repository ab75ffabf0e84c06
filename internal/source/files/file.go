package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// file is one export, and what reading it showed.
type file struct {
	path       string
	info       fs.FileInfo
	incidental bool // it lies in a folder that was named, and may be no export

	index        int
	view         *view // nil if it has neither rows nor a header
	blank        bool  // it has no content at all
	present      columnSet
	subject      []column // the view's, less those that cannot be present
	omitsNulls   bool     // a column that is not present may be NULL throughout
	decimalComma bool
	twins        [][2]int // fields with one name, which must agree

	mutex    sync.Mutex
	tally    tally
	coverage coverage // known once the jobs are put together
}

func (f *file) add(t tally) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.tally.add(t)
}

func (f *file) shows(t trait) bool { return f.tally.traits&t != 0 }

// bind recognizes the view by a header, and returns the column that each field fills.
func (f *file) bind(header []string) ([]column, error) {
	columns := make([]column, len(header))
	for i, name := range header {
		columns[i] = columnNamed(name)
		f.present |= setOf(columns[i])
	}
	var err error
	if f.view, err = recognize(f.present); err != nil {
		return nil, err
	}
	for i, c := range columns {
		if !f.view.reads(c) {
			columns[i] = unread
		} else if first := slices.Index(columns, c); first < i {
			if spelling(header[first]) == spelling(header[i]) {
				f.twins = append(f.twins, [2]int{first, i})
			}
			columns[i] = unread // a join of both job views has each time under two names
		}
	}
	f.subject = slices.DeleteFunc(slices.Clone(f.view.subject), func(c column) bool { return !f.present.hasAny(c) })
	return columns, f.view.require(f.present)
}

func (f *file) twinError(c column) error {
	return fmt.Errorf("two columns are named %s. Remove or rename one", f.view.nameOf(c))
}

// fault is an error in a file.
type fault struct {
	file *file
	unit string // "line" or "row"; empty if it is about the whole file
	at   int64
	err  error
}

func (f *fault) Error() string {
	if f.unit == "" {
		return fmt.Sprintf("%q: %v", f.file.path, f.err)
	}
	return fmt.Sprintf("%q, %s %d: %v", f.file.path, f.unit, f.at, f.err)
}

func (f *fault) Unwrap() error { return f.err }

// blame names the file in an error, once.
func (f *file) blame(err error) error {
	if _, named := errors.AsType[*fault](err); named || err == nil {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("it cannot be read: %w", pathErr.Err)
	}
	return &fault{file: f, err: err}
}

// checkUnchanged keeps a half-written download out of results and out of the cache.
func (f *file) checkUnchanged() error {
	now, err := os.Stat(f.path)
	if err == nil && (now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())) {
		err = errors.New("it changed while it was being read. Plan again once it is complete")
	}
	return f.blame(err)
}
