package history

// Plan is a commitment's term, as the service spells it.
type Plan string

// The plans that can be bought today. NoPlan means no commitment, or no renewal.
const (
	NoPlan    Plan = "NONE"
	Annual    Plan = "ANNUAL"
	ThreeYear Plan = "THREE_YEAR"
)

// Seconds returns the length of a term, which is zero for other plans.
func (p Plan) Seconds() int64 { return map[Plan]int64{Annual: 365 * Day, ThreeYear: 1095 * Day}[p] }

// CommitmentState is where a commitment stands today.
type CommitmentState string

// The states. Ended covers deleted and lapsed commitments.
const (
	Pending CommitmentState = "PENDING"
	Active  CommitmentState = "ACTIVE"
	Failed  CommitmentState = "FAILED"
	Ended   CommitmentState = "ENDED"
)

// Commitment is a capacity commitment: as it stands today, and through time.
type Commitment struct {
	Name        string
	Edition     Edition
	Plan        Plan
	RenewalPlan Plan
	State       CommitmentState
	Slots       int64
	Start, End  int64              // of the commitment and of its current term; zero if unknown
	Changes     []CommitmentChange // ascending
}

// CommitmentChange is the slots in effect from one second on: zero unless it was active.
type CommitmentChange struct {
	At    int64
	Slots int64
	Plan  Plan
}

// At returns what was in effect at a second.
func (c *Commitment) At(second int64) (inEffect CommitmentChange) {
	for _, change := range c.Changes {
		if change.At <= second {
			inEffect = change
		}
	}
	return inEffect
}
