package interest

import (
	"math/bits"
	"slices"
)

// marks is a set of places that gives them back in order, at a cost that
// follows how many there are and hardly the size of the world.
type marks struct {
	words []uint64
	used  []uint64 // a bit for each word that may not be zero
}

// resize is for an empty set.
func (m *marks) resize(places int) {
	words := places/64 + 1
	m.words = slices.Grow(m.words[:0], words)[:words]
	m.used = slices.Grow(m.used[:0], words/64+1)[:words/64+1]
}

func (m *marks) set(place int32) {
	m.words[place>>6] |= 1 << (place & 63)
	m.used[place>>12] |= 1 << (place >> 6 & 63)
}

func (m *marks) unset(place int32)    { m.words[place>>6] &^= 1 << (place & 63) }
func (m *marks) has(place int32) bool { return m.words[place>>6]>>(place&63)&1 != 0 }

// drain appends the places to dst, and empties the set.
func (m *marks) drain(dst []int32) []int32 {
	for high, used := range m.used {
		for ; used != 0; used &= used - 1 {
			at := high<<6 | bits.TrailingZeros64(used)
			for word := m.words[at]; word != 0; word &= word - 1 {
				dst = append(dst, int32(at<<6|bits.TrailingZeros64(word)))
			}
			m.words[at] = 0
		}
	}
	clear(m.used)
	return dst
}
