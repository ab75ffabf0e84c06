package history

// Budget bounds the jobs that a replay holds.
type Budget struct{ Jobs, Seconds int64 }

// DefaultBudget is about 450 MB of jobs.
var DefaultBudget = Budget{Jobs: 2_000_000, Seconds: 50_000_000}

// Holds reports whether so many jobs fit.
func (b Budget) Holds(size Budget) bool { return size.Jobs <= b.Jobs && size.Seconds <= b.Seconds }

// Times returns a multiple of the budget.
func (b Budget) Times(factor float64) Budget {
	return Budget{int64(float64(b.Jobs) * factor), int64(float64(b.Seconds) * factor)}
}

// Sampling keeps every heavy job and one in OneIn of the rest. The zero value keeps all.
//
// A pipeline run is kept or dropped whole, and is heavy if its average job is. See RunRule.
type Sampling struct {
	HeavyClass int // the lowest WorkClass that is heavy
	OneIn      int64
}

// KeepsAll reports whether the sampling drops no job.
func (s Sampling) KeepsAll() bool { return s.OneIn <= 1 }

// Includes reports whether the sampling keeps every job that another does.
func (s Sampling) Includes(other Sampling) bool {
	return s.KeepsAll() || !other.KeepsAll() && s.HeavyClass <= other.HeavyClass && other.OneIn%s.OneIn == 0
}

// Union returns the least sampling that includes two.
func (s Sampling) Union(other Sampling) Sampling {
	if s.KeepsAll() || other.KeepsAll() {
		return Sampling{}
	}
	return Sampling{min(s.HeavyClass, other.HeavyClass), min(s.OneIn, other.OneIn)}
}

// Kept returns about how much of some jobs the sampling keeps.
func (s Sampling) Kept(classes *WorkClasses) Budget {
	light, heavy, oneIn := sizeOf(classes[:s.HeavyClass]), sizeOf(classes[s.HeavyClass:]), max(1, s.OneIn)
	return Budget{heavy.Jobs + light.Jobs/oneIn, heavy.Seconds + light.Seconds/oneIn}
}

func sizeOf(classes []struct{ Jobs, Seconds int64 }) (size Budget) {
	for _, class := range classes {
		size.Jobs += class.Jobs
		size.Seconds += class.Seconds
	}
	return size
}

// Sample returns the sampling that fits the totals' jobs into the budget.
func (b Budget) Sample(t *Totals) Sampling {
	var classes WorkClasses
	for _, stream := range t.Streams {
		classes.Add(&stream.Classes)
	}
	return b.SampleClasses(&classes)
}

// SampleClasses returns the sampling that fits some jobs into the budget. Heavy jobs get up
// to half of it. Both figures are powers of two, so they seldom change from one day to the next.
func (b Budget) SampleClasses(classes *WorkClasses) Sampling {
	if b.Holds(sizeOf(classes[:])) {
		return Sampling{}
	}
	s, half := Sampling{HeavyClass: len(classes), OneIn: 2}, b.Times(0.5)
	for half.Holds(sizeOf(classes[s.HeavyClass-1:])) {
		s.HeavyClass--
	}
	for !b.Holds(s.Kept(classes)) {
		s.OneIn *= 2
	}
	return s
}

// Foresee takes an estimate of some jobs, and returns a sampling that very likely includes the one
// that the real jobs will get. It keeps up to about twice as many.
func (b Budget) Foresee(estimate *WorkClasses) Sampling {
	oneIn := b.SampleClasses(estimate).OneIn / 2
	larger := b.Times(1.5).SampleClasses(estimate)
	if oneIn <= 1 || larger.KeepsAll() {
		return Sampling{}
	}
	return Sampling{larger.HeavyClass, oneIn}
}

// The lottery's constants: a Lehmer step and a square, which SQL can compute
// in 64 bits, so that every source keeps the same jobs.
const (
	LotteryModulus    = 2147483647
	LotteryMultiplier = 48271
)

// Weight returns how many jobs this one stands for, which is zero if it is dropped.
// Work that no resize changes, and continuous queries, which are counted, are always kept.
func (s Sampling) Weight(job *Job) int64 {
	if s.KeepsAll() || job.External || job.Continuous {
		return 1
	}
	class, seed := int(job.RunClass), job.RunStartMs
	if job.RunStartMs == 0 {
		slotMs := job.SlotMs()
		class, seed = WorkClass(slotMs), job.CreatedMs+slotMs
	}
	if class >= s.HeavyClass {
		return 1
	}
	ticket := seed % LotteryModulus * LotteryMultiplier % LotteryModulus
	if ticket*ticket%LotteryModulus%s.OneIn != 0 {
		return 0
	}
	return s.OneIn
}
