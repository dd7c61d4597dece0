package interest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// grid is a spatial hash that finds the entities near a point. It has two dimensions:
// the axes on which the entities are most spread out. Its cells wrap around, so a
// world of any size or shape needs no more cells than it has entities.
//
// The tables that wrap alike share a grid, which keeps their points within one period.
type grid struct {
	periods schema.Periods
	wraps   bool

	points []schema.Point // by place
	spans  []span         // the places that have a point
	count  int

	built  bool
	across [2]int  // the axes
	scale  float64 // cells to a unit
	shift  uint    // a side has 1<<shift cells
	starts []int32 // by cell, row after row: where its places start in sorted
	sorted []int32
	cells  []int32 // by place

	// The cell's size follows the geometric mean of the last tick's radii.
	exponents, queries int
}

type span struct{ first, end int32 }

// maxCell is how far from zero cells are told apart.
const maxCell = 1 << 40

func (g *grid) reset() {
	g.spans = g.spans[:0]
	g.count = 0
	g.built = false
}

func (g *grid) add(first int32, axes []schema.Axis, rows *state.Rows) {
	if len(rows.IDs) == 0 {
		return // or it would take memory for the places of all earlier tables
	}
	end := int(first) + len(rows.IDs)
	if more := end - len(g.points); more > 0 {
		g.points, g.cells = append(g.points, make([]schema.Point, more)...), append(g.cells, make([]int32, more)...)
	}
	g.spans = append(g.spans, span{first, int32(end)})
	g.count += len(rows.IDs)
	points := g.points[first:end]
	if x, y := axes[0], axes[min(1, len(axes)-1)]; len(axes) == 2 && x.Plain() && y.Plain() && !g.wraps {
		for i, values := 0, rows.Values; i < len(points); i, values = i+1, values[rows.Width:] {
			p := &points[i]
			p[0] = float64(values[x.Lane]) * x.Unit
			p[1] = float64(values[y.Lane]) * y.Unit
			p[2] = 0
		}
		return
	}
	for i := range points {
		points[i] = schema.PointOf(axes, rows.Row(i))
	}
	for i := 0; g.wraps && i < len(points); i++ {
		points[i] = g.periods.Wrap(points[i])
	}
}

// cell returns the number of the cell that a coordinate is in. Beyond maxCell it may be any.
func cell(v, scale float64) int64 { return int64(float64(v*scale) + 2*maxCell) }

// cover returns the first cell and the count of cells, at most a side, that hold a range of coordinates.
func (g *grid) cover(low, high float64) (first, count int64) {
	side := int64(1) << g.shift
	if !(low*g.scale > -maxCell && high*g.scale < maxCell) {
		return 0, side
	}
	first = cell(low, g.scale)
	return first & (side - 1), min(cell(high, g.scale)-first+1, side)
}

// build sorts the places by cell, once in a tick. radius stands in for the last tick's, if it had none.
func (g *grid) build(radius float64) {
	if g.built {
		return
	}
	_, exponent := math.Frexp(radius)
	if g.queries > 0 {
		exponent = g.exponents / g.queries
	}
	g.built = true
	g.exponents = 0
	g.queries = 0
	g.scale = math.Ldexp(1, 1-exponent) // a cell is from half a radius to one
	g.shift = uint(bits.Len(uint(g.count))) / 2
	g.chooseAxes()

	mask := int64(1)<<g.shift - 1
	cells := 1 << (2 * g.shift)
	g.starts = slices.Grow(g.starts[:0], cells+1)[:cells+1]
	g.sorted = slices.Grow(g.sorted[:0], g.count)[:g.count]
	starts := g.starts
	sorted := g.sorted
	u := g.across[0]
	v := g.across[1]
	scale, shift := g.scale, g.shift&31
	clear(starts)
	for _, s := range g.spans {
		points := g.points[s.first:s.end]
		cells := g.cells[s.first:s.end]
		for i := range points {
			at := cell(points[i][v], scale)&mask<<shift | cell(points[i][u], scale)&mask
			cells[i] = int32(at)
			starts[at]++
		}
	}
	var sum int32
	for i, count := range starts {
		sum += count
		starts[i] = sum
	}
	for _, s := range g.spans {
		for i, at := range g.cells[s.first:s.end] {
			start := starts[at] - 1
			starts[at] = start
			sorted[start] = s.first + int32(i)
		}
	}
}

// chooseAxes leaves out the axis along which a sample of neighbours differ least.
func (g *grid) chooseAxes() {
	const samples = 32
	var spread schema.Point
	for _, s := range g.spans {
		stride := int32(g.count/samples + 1)
		for at := s.first + stride; at < s.end; at += stride {
			for a := range spread {
				spread[a] += math.Abs(g.points[at][a] - g.points[at-stride][a])
			}
		}
	}
	g.across = [2]int{0, 1}
	switch {
	case spread[1] < spread[2] && spread[1] <= spread[0]:
		g.across = [2]int{0, 2}
	case spread[0] < spread[2]:
		g.across = [2]int{1, 2}
	}
}

// mark marks the places within radius of centre.
func (g *grid) mark(centre *schema.Point, radius float64, m *marks) {
	g.build(radius)
	_, exponent := math.Frexp(radius)
	g.exponents += exponent
	g.queries++
	g.markWithin(centre, radius, radius*radius, m)
}

// markWithin is mark for a grid that is built, with no effect on the size of its cells. limit is the radius squared.
func (g *grid) markWithin(centre *schema.Point, radius, limit float64, m *marks) {
	if g.wraps {
		g.markAcrossSeams(g.periods.Wrap(*centre), 0, radius, limit, m)
	} else {
		g.markStraight(centre, radius, limit, m)
	}
}

// markAcrossSeams looks from centre and, for each axis from the first on whose nearer seam
// is within reach, from its copy beyond the other seam. At a corner that makes four or eight.
func (g *grid) markAcrossSeams(centre schema.Point, first int, radius, limit float64, m *marks) {
	g.markStraight(&centre, radius, limit, m)
	for a := first; a < len(centre); a++ {
		period := g.periods[a]
		if period == 0 || radius < min(centre[a], period-centre[a]) {
			continue
		}
		beyond := centre
		beyond[a] += math.Copysign(period, period/2-centre[a])
		g.markAcrossSeams(beyond, a+1, radius, limit, m)
	}
}

func (g *grid) markStraight(centre *schema.Point, radius, limit float64, m *marks) {
	side := int64(1) << g.shift
	u := centre[g.across[0]]
	v := centre[g.across[1]]
	left, columns := g.cover(u-radius, u+radius)
	top, rows := g.cover(v-radius, v+radius)
	for row := top; row < top+rows; row++ {
		starts := g.starts[row&(side-1)<<g.shift:]
		g.markAmong(g.sorted[starts[left]:starts[min(left+columns, side)]], centre, limit, m)
		if over := left + columns - side; over > 0 {
			g.markAmong(g.sorted[starts[0]:starts[over]], centre, limit, m)
		}
	}
}

func (g *grid) markAmong(places []int32, centre *schema.Point, limit float64, m *marks) {
	points := g.points
	stamps := m.stamps
	stamp := m.stamp
	for _, place := range places {
		// Either test alone would be mispredicted for every other candidate. Both are seldom true.
		var near uint32
		if points[place].SquaredDistance(centre) <= limit {
			near = math.MaxUint32
		}
		if near&(stamps[place]^stamp) != 0 {
			m.set(place)
		}
	}
}
