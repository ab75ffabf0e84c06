package replay

// groupingFacts is what holds for a grouping in every scenario. It is small, and outlives the grouping.
type groupingFacts struct {
	workloads    []int
	members      []member
	buckets      [len(BucketEnds)]Bucket
	observed     summary
	externalPeak float64
}

func (g *grouping) findFacts() *groupingFacts {
	return &groupingFacts{
		workloads: g.workloads, members: g.members, buckets: g.ranking().buckets, observed: g.summarize(nil),
		externalPeak: float64(g.externalLoad().Peak()) / 1000,
	}
}
