package result

import "math"

// Round keeps three decimals, or four significant digits where that is more,
// so that plans show no floating-point dust.
func Round(value float64) float64 { return roundBy(math.Round, value) }

// RoundDown is Round for a lower bound.
func RoundDown(value float64) float64 { return roundBy(math.Floor, value+1e-12*math.Abs(value)) }

// RoundUp is Round for an upper bound.
func RoundUp(value float64) float64 { return roundBy(math.Ceil, value-1e-12*math.Abs(value)) }

func roundBy(toWhole func(float64) float64, value float64) float64 {
	scale := 1e3
	for size := math.Abs(value); size*scale < 1e3 && scale < 1e6; {
		scale *= 10
	}
	return toWhole(value*scale)/scale + 0 // adding zero clears the sign of -0
}

// Money keeps cents.
func Money(amount float64) float64 { return math.Round(amount*100)/100 + 0 }
