package table

// The stated limits, which docs/guides/history-files.md lists.
const (
	maxRowBytes   = 64 << 20
	maxValueBytes = 4096     // of a name or an id
	headerBytes   = 64 << 10 // with the titles above it
	maxTitleLines = 1000
	maxNesting    = 10_000 // where the JSON decoder stops

	// Files may unpack to maxExpansion times their size, and to freeBytes more among them.
	maxExpansion          = 200
	freeBytes             = 512 << 20
	maxZippedParquetBytes = 256 << 20
	bytesPerParquetRow    = 16 // counted as unpacked, because a few bytes can stand for billions of rows

	firstYear, lastYear = 2010, 2099
)
