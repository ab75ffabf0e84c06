package history

import (
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may still choose another.
	os.Exit(m.Run())
}

func TestDurationsRoundHalfUpToFourDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := int64(math.Pow10(rapid.IntRange(0, 7).Draw(t, "zeros")))
		digits := rapid.Int64Range(1000, 9999).Draw(t, "digits")
		rest := rapid.OneOf(rapid.Int64Range(0, unit-1), rapid.Just(unit/2)).Draw(t, "rest")
		want := digits * unit
		if 2*rest >= unit {
			want += unit
		}
		if got := RoundDuration(digits*unit + rest); got != want {
			t.Fatalf("%d ms rounds to %d, want %d", digits*unit+rest, got, want)
		}
	})
}
