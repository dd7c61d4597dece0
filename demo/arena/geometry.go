package arena

import (
	"math"

	"github.com/tickahead/tickahead/portable"
)

// direction returns the unit vector of a heading, which is in turns from the X axis towards Y.
func direction(heading float32) (x, y float32) {
	sin, cos := portable.Sincos(float64(heading) * (2 * math.Pi))
	return float32(cos), float32(sin)
}

func (p Point) headingTo(q Point) float32 { return portable.Atan2(q.Y-p.Y, q.X-p.X) / (2 * math.Pi) }

// wrap brings a heading into [0, 1), on the grid of its tags.
func wrap(heading float32) float32 {
	const steps = 1024
	return float32(float32(int(math.RoundToEven(float64(heading)*steps))&(steps-1)) / steps)
}

func (p Point) ahead(heading, distance float32) Point {
	x, y := direction(heading)
	return Point{p.X + float32(x*distance), p.Y + float32(y*distance)}
}

func (p Point) squaredDistance(q Point) float32 {
	x, y := p.X-q.X, p.Y-q.Y
	return float32(x*x) + float32(y*y)
}

// crosses reports whether a ray from p passes within radius of target, and how far along.
func (p Point) crosses(heading float32, target Point, radius float32) (distance float32, hit bool) {
	x, y := direction(heading)
	toX, toY := target.X-p.X, target.Y-p.Y
	distance = float32(toX*x) + float32(toY*y)
	return distance, distance > 0 && abs(float32(toX*y)-float32(toY*x)) <= radius
}
