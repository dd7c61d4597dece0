package snapshot

import "math/bits"

// motion is how a lane is predicted from its bases.
type motion uint8

const (
	linear motion = iota // the blank model's
	hold
	damped // half way from hold to linear
	quadratic
	motions
)

// birth is how a lane is predicted when its entity has no base.
type birth uint8

const (
	likePrevious birth = iota // the row before it in the packet; the blank model's
	fromZero
	likeOwner
	// byBirth suits timers: the row before, plus the ticks between the two births.
	byBirth
	likeTwin // an earlier lane of the same row
	births
)

func (t *tableFormat) atBirth(i int, m laneModel, s *situation, row []int32) past {
	var v int32
	switch lane, b := &t.coded[i], m.birth; {
	case b == likeTwin && m.twin != 0:
		v = row[t.coded[i-int(m.twin)].at]
	case b == likeOwner:
		v = int32(s.id.Owner)
	case b == fromZero, s.previous == nil:
	case b == byBirth:
		v = s.previous[lane.at] + int32(s.id.Birth-s.previousBirth)
	default:
		v = s.previous[lane.at]
	}
	return past{v, v, v}
}

// reach holds the weights, in fixed point, that carry the differences between
// bases forward to the packet's tick. Overflow only makes a poor guess, and the
// same one on both ends.
type reach struct {
	linear int64 // of the newer difference
	// The two differences' weights in Newton's form through three bases.
	newer, older int64
}

const reachShift = 16

func newReach(s *situation) (r reach) {
	if s.count < 2 {
		return r
	}
	ahead, gap := int64(s.tick-s.ticks[0]), int64(s.ticks[0]-s.ticks[1])
	r.linear = ahead << reachShift / gap
	if r.newer = r.linear; s.count > 2 {
		bend := ahead * (ahead + gap) << reachShift / int64(s.ticks[0]-s.ticks[2])
		r.newer += bend / gap
		r.older = bend / int64(s.ticks[1]-s.ticks[2])
	}
	return r
}

func (p past) predict(lane *codedLane, m motion, r reach) int32 {
	var ahead int64
	switch newer := int64(lane.shortWay(p[0] - p[1])); m {
	case linear:
		ahead = newer * r.linear
	case damped:
		ahead = newer * r.linear / 2
	case quadratic:
		ahead = newer*r.newer - int64(lane.shortWay(p[1]-p[2]))*r.older
	}
	return p[0] + int32((ahead+1<<(reachShift-1))>>reachShift)
}

// shortWay reduces a difference to the lane's bits, so that a value which
// wraps around its range, as an angle does, has moved only a little.
func (l *codedLane) shortWay(difference int32) int32 {
	return difference << (32 - l.Bits) >> (32 - l.Bits)
}

// grid says that a float lane mostly holds multiples of 2^(1-grid).
type grid uint8

const (
	noGrid  grid = 0
	maxGrid grid = 15
)

// counts returns v in the form in which differences are taken.
func (l *codedLane) counts(v int32, g grid) int32 {
	switch {
	case !l.Float:
		return v
	case g == noGrid:
		return inOrder(v)
	}
	counts, _ := g.truncate(v)
	return counts
}

func (p past) counts(lane *codedLane, g grid) past {
	if lane.Float {
		for i, v := range p {
			p[i] = lane.counts(v, g)
		}
	}
	return p
}

// value undoes counts, and always gives a value within the lane's bits.
func (l *codedLane) value(counts int32, g grid) int32 {
	switch {
	case !l.Float:
		return l.Min + int32(uint32(counts-l.Min)<<(32-l.Bits)>>(32-l.Bits))
	case g == noGrid:
		return inOrder(counts)
	}
	return g.float(counts)
}

// inOrder maps the bits of floats to integers that sort as the floats do, and back.
func inOrder(v int32) int32 { return v ^ int32(uint32(v>>31)>>1) }

const (
	fractionBits = 23
	exponentBias = 127
)

func (g grid) holds(v int32) bool {
	_, exact := g.truncate(v)
	return exact
}

// truncate returns a float's whole number of grid steps, if that is under 2^24.
func (g grid) truncate(v int32) (counts int32, exact bool) {
	exponent := int(v>>fractionBits&0xff) - exponentBias + int(g) - 1
	if exponent < 0 || exponent > fractionBits {
		return 0, v == 0
	}
	mantissa := v&(1<<fractionBits-1) | 1<<fractionBits
	counts = mantissa >> (fractionBits - exponent)
	exact = counts<<(fractionBits-exponent) == mantissa
	if v < 0 {
		counts = -counts
	}
	return counts, exact
}

func (g grid) float(counts int32) int32 {
	size := uint32(max(counts, -counts)) & (1<<(fractionBits+1) - 1)
	if size == 0 {
		return 0
	}
	exponent := bits.Len32(size) - 1
	fraction := size << (fractionBits - exponent) & (1<<fractionBits - 1)
	return counts&(-1<<31) | int32(exponent+exponentBias-int(g)+1)<<fractionBits | int32(fraction)
}
