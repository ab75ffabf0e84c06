package files

import (
	"context"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The stated limits, which docs/guides/history-files.md lists.
const (
	maxFiles        = 100_000
	maxProjects     = 1_000_000
	maxReservations = 10_000
	maxJobDays      = 160 // A continuous query may run for 150.
	maxSpanYears    = 5

	// A row far outside its job's life means that columns are in different time zones.
	maxStraySeconds = 30 * history.Minute

	// Seconds that no row backs take memory and time all the same.
	freeJobSeconds        = 40_000_000
	secondsPerJobsRow     = 1000
	secondsPerTimelineRow = 10
	secondsPerByte        = 100 // because a few bytes of Parquet can stand for millions of rows
)

// Bounds far above any real amount, under which sums cannot overflow.
const (
	largestSlots     = 10_000_000
	largestPerPeriod = math.MaxInt32 - 1
	largestSlotMs    = 1e15
	largestCount     = 1e17
)

// sizeLimits bound the memory and the time that files can claim. Tests lower them.
type sizeLimits struct {
	spareSeconds  int64 // of jobs, beyond secondsPerByte
	loggedMinutes int64 // of bills that are worked out from the change log
	heldBytes     int64 // of jobs in memory, past which they go to disk
	hourBytes     int64 // of the jobs that were created in one hour
	tagBytes      int64 // of the different values of one column
}

var defaultLimits = sizeLimits{
	spareSeconds: 500_000_000, loggedMinutes: 50_000_000, heldBytes: 768 << 20, hourBytes: 768 << 20, tagBytes: 256 << 20,
}

// cores is capped because each worker holds buffers, and memory bandwidth runs out first.
func cores() int { return min(runtime.GOMAXPROCS(0), 16) }

// newGroup returns a group that runs a task on each core.
func newGroup(ctx context.Context) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cores())
	return group, ctx
}
