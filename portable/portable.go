// Package portable is maths for a game's step. Each function gives the same bits
// on every CPU and in every release, which those of package math do not.
//
// The functions take a float32 or a float64, and work in float64. They treat
// zeros, infinities and NaN as package math does. Unless one says otherwise, it
// is within 2e-15 of the true result, as a share of that result.
//
// These in package math are portable as they are: Sqrt, Abs, Floor, Ceil, Trunc,
// Round, RoundToEven, Mod, Copysign, Min, Max and FMA.
//
// A step's own arithmetic needs care too. Go may fuse x*y + z into one operation
// that rounds once, and does on some CPUs. A conversion forbids that: write
// float32(x*y) + z.
package portable

import "math"

// Float is a float32, a float64, or a type made from one.
type Float interface{ ~float32 | ~float64 }

// polynomial returns the sum of each coefficient times x to the power of its index.
func polynomial(x float64, coefficients []float64) (sum float64) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = float64(sum*x) + coefficients[i]
	}
	return sum
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Hypot returns the length of the vector (x, y). It overflows only if that length does.
func Hypot[F Float](x, y F) F { return F(hypot(float64(x), float64(y))) }

func hypot(x, y float64) float64 {
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Inf(1)
	}
	scale := 1.0
	if longer := max(math.Abs(x), math.Abs(y)); longer > 0x1p500 {
		scale = 0x1p-600
	} else if longer < 0x1p-500 {
		scale = 0x1p600
	}
	x, y = x*scale, y*scale
	return math.Sqrt(float64(x*x)+float64(y*y)) / scale
}
