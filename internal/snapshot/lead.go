package snapshot

import "math/bits"

// lead corrects a lane's prediction by how an earlier lane of the same row has
// turned out, as a velocity follows from its position. The zero value is none.
type lead struct {
	back   uint8  // how many coded lanes earlier
	motion motion // hold or linear: what the leader is compared with
	weight int32  // in units of 2^-weightShift
}

const (
	// backBits names any of the 31 lanes before.
	backBits = 5
	maxBack  = 1<<backBits - 1
	// Weights reach from 1/4,096 to 4,096.
	weightShift = 12
	maxWeight   = 1 << (2 * weightShift)
	// Lanes of different types meet as amounts, which have this many bits of fraction.
	amountShift = 16
)

// miss returns by what amount a lane of row is beyond its prediction.
func (s *situation) miss(lane *codedLane, m motion, r reach, row []int32) int64 {
	v, known := row[lane.at], s.past(lane.at)
	if !lane.Float {
		return int64(lane.shortWay(v-known.predict(lane, m, r))) << amountShift
	}
	latest := amountOf(known[0])
	if m != hold {
		latest += (latest - amountOf(known[1])) * r.linear >> reachShift
	}
	return amountOf(v) - latest
}

// push returns the amount by which to move the guess for the i-th coded lane.
func (t *tableFormat) push(l lead, i int, s *situation, r reach, row []int32) int64 {
	if l.back == 0 || s.count == 0 {
		return 0
	}
	return s.miss(&t.coded[i-int(l.back)], l.motion, r, row) * int64(l.weight) >> weightShift
}

// moved returns counts, moved by an amount.
func (l *codedLane) moved(counts int32, g grid, by int64) int32 {
	switch {
	case by == 0:
		return counts
	case !l.Float:
	case g == noGrid:
		return inOrder(floatOf(amountOf(inOrder(counts)) + by))
	default:
		by <<= g - 1
	}
	return counts + int32((by+1<<(amountShift-1))>>amountShift)
}

// amountOf returns a float as an amount, or zero if it is 2^31 or more, or not finite.
func amountOf(v int32) int64 {
	exponent := int(v>>fractionBits&0xff) - exponentBias
	if exponent > 30 {
		return 0
	}
	amount := int64(v&(1<<fractionBits-1)|1<<fractionBits) << (30 + amountShift - fractionBits) >> (30 - exponent)
	if v < 0 {
		return -amount
	}
	return amount
}

// floatOf returns an amount as a float, rounded towards zero.
func floatOf(amount int64) int32 {
	if amount == 0 {
		return 0
	}
	size := uint64(max(amount, -amount))
	zeros := bits.LeadingZeros64(size)
	fraction := int32(size << (zeros + 1) >> (64 - fractionBits))
	return int32(amount>>32)&(-1<<31) | int32(63-zeros-amountShift+exponentBias)<<fractionBits | fraction
}
