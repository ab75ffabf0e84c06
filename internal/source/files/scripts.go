package files

import (
	"maps"
	"slices"
)

// findChildlessScripts notes the files in which much of the work is in scripts whose statements no file has.
func (b *jobBuilder) findChildlessScripts() {
	namesParents := func(f *file) bool { return f.view == jobs && f.has(parentJobID, jobLocation) }
	if !slices.ContainsFunc(b.files, namesParents) {
		return
	}
	isScript := func(j *jobRecord) bool { return b.resolved[j.kind].facts.StatementType == "SCRIPT" }
	parents := map[uint64]bool{}
	for j := range b.inOrder {
		parents[j.parent] = true
	}
	childless := map[int64][]*jobRecord{} // by slot time
	for j := range b.inOrder {
		if isScript(j) && j.slotMs > 0 && !parents[j.key] && namesParents(b.files[j.file]) && !b.resolved[j.kind].abroad {
			childless[j.slotMs] = append(childless[j.slotMs], j)
		}
	}
	var allMs, childlessMs float64
	for j := range b.inOrder {
		if isScript(j) {
			continue
		}
		allMs += float64(max(0, j.slotMs))
		// A job that runs within a script and has all of its slot time is its statement, even if it does not name it.
		if scripts := childless[j.slotMs]; len(scripts) > 0 {
			childless[j.slotMs] = slices.DeleteFunc(scripts, func(script *jobRecord) bool {
				return script.createdMs <= j.createdMs && j.endedMs <= script.endedMs
			})
		}
	}
	scripts := slices.Concat(slices.Collect(maps.Values(childless))...)
	for _, script := range scripts {
		childlessMs += float64(script.slotMs)
	}
	if childlessMs > 0.02*allMs { // The ends of an export may cut a few scripts off from their statements.
		for _, script := range scripts {
			b.files[script.file].note(childlessScripts)
		}
	}
}
