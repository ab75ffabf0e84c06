package files

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// The stated limits, which docs/guides/exporting-history.md lists.
const (
	maxFiles        = 100_000
	maxRowBytes     = 64 << 20
	maxValueBytes   = 4096 // of a name or an id
	maxNames        = 1_000_000
	maxReservations = 10_000
	headerBytes     = 64 << 10 // with the titles above it
	maxTitleLines   = 1000

	// Files may unpack to maxExpansion times their size, and to freeBytes more among them.
	freeBytes    = 512 << 20
	maxExpansion = 200

	firstYear, lastYear = 2010, 2099
	maxJobDays          = 160 // a continuous query may run for 150
	maxSpanYears        = 5

	// A row far outside its job's life means that columns are in different time zones.
	maxStraySeconds = 30 * history.Minute

	// Seconds that no row backs take memory and time all the same.
	freeJobSeconds        = 40_000_000
	secondsPerJobsRow     = 1000
	secondsPerTimelineRow = 10
)
