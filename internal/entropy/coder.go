// Package entropy is a binary range coder with static, learned probabilities.
// It uses integers only, so that every CPU codes the same bytes.
package entropy

import "math/bits"

type mode uint8

const (
	encoding mode = iota
	decoding
	counting
)

// Coder encodes, decodes or only counts. Every method takes the value to
// encode and returns the value coded, so that one function describes a format
// in both directions. When decoding, the argument is ignored.
type Coder struct {
	mode  mode
	model *Model
	block *block
	tally *Counts
	nodes *nodeCounts // of the context in use, if tally is set

	span uint32
	low  uint32 // when decoding: how far the data is above the low end
	buf  []byte
	at   int // encoding: where the output began; decoding: the next byte
}

const (
	// minSpan keeps 8 bits of precision under a 16-bit probability.
	minSpan = 1 << 24
	// lookahead is how many bytes a decoder reads beyond what it has used.
	// The encoder leaves off those of them that are zero.
	lookahead = 4
)

// NewEncoder returns a coder that appends to dst.
func NewEncoder(dst []byte, m *Model) Coder {
	return Coder{mode: encoding, model: m, span: 1<<32 - 1, buf: dst, at: len(dst)}
}

// NewDecoder returns a coder that reads data. Any data decodes to something.
func NewDecoder(data []byte, m *Model) Coder {
	c := Coder{mode: decoding, model: m, span: 1<<32 - 1, buf: data}
	for range lookahead {
		c.low = c.low<<8 | c.nextByte()
	}
	return c
}

// NewCounter returns a coder that only adds to counts.
func NewCounter(counts *Counts) Coder { return Coder{mode: counting, tally: counts} }

// Decoding reports whether the coder reads.
func (c *Coder) Decoding() bool { return c.mode == decoding }

// SetModel changes the probabilities, from the next Use on.
func (c *Coder) SetModel(m *Model) { c.model = m }

// SetTally makes an encoder add to counts as well, from the next Use on. It
// returns the previous setting.
func (c *Coder) SetTally(counts *Counts) (previous *Counts) {
	previous, c.tally = c.tally, counts
	return previous
}

// Overrun reports whether a decoder has read more than its data can hold.
func (c *Coder) Overrun() bool { return c.at > len(c.buf)+lookahead }

// BitCount returns about how many bits an encoder has written.
func (c *Coder) BitCount() int { return (len(c.buf)-c.at)*8 + bits.LeadingZeros32(c.span) }

// Finish returns an encoder's output, with as short an ending as will decode.
func (c *Coder) Finish() []byte {
	for length := 0; ; length++ {
		unit := uint64(1) << (32 - 8*length)
		end := (uint64(c.low) + unit - 1) / unit * unit
		if end >= uint64(c.low)+uint64(c.span) {
			continue
		}
		if end >= 1<<32 {
			c.carry()
		}
		for i := range length {
			c.buf = append(c.buf, byte(end>>(24-8*i)))
		}
		return c.buf
	}
}

// Use picks the context for what follows: a variant, below Variants, of a group.
func (c *Coder) Use(group, variant int) {
	context := group*Variants + variant
	c.nodes = nil
	if c.tally != nil {
		c.nodes = c.tally.context(context)
	}
	if c.mode != counting {
		c.block = &c.model.blocks[c.model.index[context]]
	}
}

// Flag codes a context's first boolean.
func (c *Coder) Flag(v bool) bool { return c.bit(flagNode, v) }

// Rare codes a context's second boolean, which is seldom true until learned otherwise.
func (c *Coder) Rare(v bool) bool { return c.bit(rareNode, v) }

// Number codes a context's number: its length and its second-highest bit are
// modelled, and the rest is raw.
func (c *Coder) Number(v uint32) uint32 {
	if c.bit(zeroNode, v == 0) {
		return 0
	}
	below, node := uint(bits.Len32(v)-1), 1 // the bits below the highest
	for shift := lengthBits - 1; shift >= 0; shift-- {
		one := c.bit(zeroNode+node, below>>shift&1 == 1)
		if node *= 2; one {
			node++
		}
	}
	if below = uint(node - 1<<lengthBits); below == 0 {
		return 1
	}
	top := uint32(2)
	if c.bit(secondBitNode+min(int(below)-1, rareNode-1-secondBitNode), v>>(below-1)&1 == 1) {
		top++
	}
	return top<<(below-1) | c.Raw(v, below-1)
}

// Signed codes a context's number, and then its sign.
func (c *Coder) Signed(v int32) int32 {
	size := int32(c.Number(uint32(max(v, -v))))
	if size != 0 && c.bit(signNode, v < 0) {
		return -size
	}
	return size
}

// Wide codes a context's number of up to 64 bits. It takes the Rare boolean too.
func (c *Coder) Wide(v uint64) uint64 {
	if c.Rare(v>>32 != 0) {
		return uint64(c.Raw(uint32(v>>32), 32))<<32 | uint64(c.Raw(uint32(v), 32))
	}
	return uint64(c.Number(uint32(v)))
}

// Raw codes the low n bits of v, at a cost of n bits.
func (c *Coder) Raw(v uint32, n uint) (coded uint32) {
	for n > 0 {
		take := min(n, 8)
		n -= take
		part := v >> n & (1<<take - 1)
		switch c.mode {
		case encoding:
			c.span >>= take
			c.raise(part * c.span)
			c.shift()
		case decoding:
			c.span >>= take
			part = min(c.low/c.span, 1<<take-1)
			c.low -= part * c.span
			c.shift()
		}
		coded = coded<<take | part
	}
	return coded
}

func (c *Coder) bit(node int, v bool) bool {
	if c.nodes != nil {
		c.nodes.add(node, v)
		if c.mode == counting {
			return v
		}
	}
	bound := uint32(uint64(c.span) * uint64(c.block[node]) >> 16)
	if c.mode == decoding {
		v = c.low < bound
	}
	switch {
	case v:
		c.span = bound
	case c.mode == decoding:
		c.low -= bound
		c.span -= bound
	default:
		c.raise(bound)
		c.span -= bound
	}
	if c.span < minSpan {
		c.shift()
	}
	return v
}

func (c *Coder) raise(by uint32) {
	if c.low += by; c.low < by {
		c.carry()
	}
}

func (c *Coder) carry() {
	for i := len(c.buf) - 1; i >= c.at; i-- {
		if c.buf[i]++; c.buf[i] != 0 {
			return
		}
	}
}

func (c *Coder) shift() {
	for ; c.span < minSpan; c.span <<= 8 {
		if c.mode == decoding {
			c.low = c.low<<8 | c.nextByte()
		} else {
			c.buf = append(c.buf, byte(c.low>>24))
			c.low <<= 8
		}
	}
}

func (c *Coder) nextByte() uint32 {
	if c.at++; c.at > len(c.buf) {
		return 0
	}
	return uint32(c.buf[c.at-1])
}
