package portable

import "math"

// Sin returns the sine of x radians. See [Sincos] for its accuracy.
func Sin[F Float](x F) F {
	sin, _ := sincos(float64(x))
	return F(sin)
}

// Cos returns the cosine of x radians. See [Sincos] for its accuracy.
func Cos[F Float](x F) F {
	_, cos := sincos(float64(x))
	return F(cos)
}

// Tan returns the tangent of x radians, as its sine over its cosine.
func Tan[F Float](x F) F {
	sin, cos := sincos(float64(x))
	return F(sin / cos)
}

// Sincos returns the sine and the cosine of x radians, each within 5e-16.
// Beyond ±2²⁸ they are those of an angle that is nearer to x than the next float64 is.
func Sincos[F Float](x F) (sin, cos F) {
	s, c := sincos(float64(x))
	return F(s), F(c)
}

// A quarter turn in three parts. The first two have at most 25 bits, so their
// products with a count of quarters up to maxAngle are exact.
const (
	quarterHigh   = 0x1921fb5p-24
	quarterMiddle = 0x4442d1p-48
	quarterLow    = math.Pi/2 - quarterHigh - quarterMiddle
	maxAngle      = 1 << 28
)

// Taylor's series after their first terms, long enough for an eighth of a turn.
var (
	sineSeries = [...]float64{-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
		1.0 / 6227020800, -1.0 / 1307674368000}
	cosineSeries = [...]float64{-1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
		1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000}
)

func sincos(x float64) (sin, cos float64) {
	switch {
	case x == 0:
		return x, 1
	case !finite(x):
		return math.NaN(), math.NaN()
	case math.Abs(x) > maxAngle:
		x = math.Mod(x, 2*math.Pi)
	}
	quarters := math.RoundToEven(x * (2 / math.Pi))
	x = x - float64(quarters*quarterHigh) - float64(quarters*quarterMiddle) - float64(quarters*quarterLow)
	square := x * x
	sin = x + float64(x*square*polynomial(square, sineSeries[:]))
	cos = 1 + float64(square*polynomial(square, cosineSeries[:]))
	switch int32(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}
