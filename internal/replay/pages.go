package replay

// pages hold the profiles of all jobs under one range of indexes. A single slice would be the largest of a plan, and
// would need fresh memory, where pages fit into the gaps that reading the history has left.
type pages [][]uint32

const pageSeconds = 1 << 13

// at returns one second's work.
func (p pages) at(index uint32) uint32 { return p[index/pageSeconds][index%pageSeconds] }

// slice returns some seconds of one profile.
func (p pages) slice(from, to uint32) []uint32 {
	return p[from/pageSeconds][from%pageSeconds:][:to-from]
}

// reserve makes room for some seconds in one piece, at an index or soon after, and returns where they start.
func (p *pages) reserve(index, seconds uint32) uint32 {
	end := uint32(len(*p)) * pageSeconds
	if index+seconds <= end {
		return index
	}
	room := make([]uint32, (seconds+pageSeconds-1)/pageSeconds*pageSeconds)
	for ; len(room) > 0; room = room[pageSeconds:] {
		*p = append(*p, room) // It reaches to the end of a profile that is longer than a page.
	}
	return end
}
