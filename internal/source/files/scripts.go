package files

import "slices"

// scripts is what one hour's jobs show of scripts whose statements may be missing.
type scripts struct {
	parents     []uint64
	unexplained map[int64][]script // by slot time
	otherMs     float64            // of the jobs that are no scripts
}

type script struct {
	key     uint64
	endedMs int64
	file    *file
}

// namesParents reports whether a file would show the parent of a script's statement.
func (f *file) namesParents() bool { return f.view == jobs && f.has(parentJobID, jobLocation) }

// observe takes the jobs in the order of creation.
func (s *scripts) observe(j *wholeJob, f *file) {
	if j.Parent != 0 {
		s.parents = appendNew(s.parents, j.Parent)
	}
	if j.kind.statementType != "SCRIPT" {
		s.otherMs += float64(max(0, j.SlotMs))
		// A job that runs within a script and has all of its slot time is its statement, even if it does not name it.
		if alike := s.unexplained[j.SlotMs]; len(alike) > 0 {
			s.unexplained[j.SlotMs] = slices.DeleteFunc(alike, func(open script) bool { return j.EndedMs <= open.endedMs })
		}
	} else if j.SlotMs > 0 && f.namesParents() {
		if s.unexplained == nil {
			s.unexplained = map[int64][]script{}
		}
		s.unexplained[j.SlotMs] = append(s.unexplained[j.SlotMs], script{j.ID + j.kind.key, j.EndedMs, f})
	}
}

// findChildlessScripts notes the files in which much of the work is in scripts whose statements no file has.
func findChildlessScripts(hours []*surveyedHour) {
	parents, files := map[uint64]bool{}, map[*file]bool{}
	var otherMs, childlessMs float64
	for _, h := range hours {
		for _, parent := range h.scripts.parents {
			parents[parent] = true
		}
	}
	for _, h := range hours {
		otherMs += h.scripts.otherMs
		for slotMs, alike := range h.scripts.unexplained {
			for _, script := range alike {
				if !parents[script.key] {
					childlessMs, files[script.file] = childlessMs+float64(slotMs), true
				}
			}
		}
	}
	for f := range files {
		// The ends of an export may cut a few scripts off from their statements.
		f.note(childlessScripts.when(childlessMs > 0.02*otherMs))
	}
}
