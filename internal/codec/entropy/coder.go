// Package entropy is a range coder with static, learned probabilities. It uses
// integers only, so that every CPU codes the same bytes.
package entropy

import (
	"encoding/binary"
	"math/bits"
)

// Coder encodes or decodes one packet. It keeps an interval, from low and of width span, and
// narrows that for each symbol in proportion to the symbol's probability.
//
// To encode, call NewEncoder, code the values, and call Finish. To decode, call NewDecoder, code
// the same kinds of value in the same order, and check Overrun. Flag, Rare, Number, Signed and Wide
// take their probabilities from the context that Use last picked. Put and Take are given theirs,
// and Raw needs none. A coder belongs to one goroutine.
//
// Most methods take the value to encode and return the value coded, so that one function describes
// a format in both directions. When decoding, the argument is ignored.
type Coder struct {
	span     uint64
	low      uint64 // when decoding: how far the data is above the low end
	decoding bool
	buf      []byte
	at       int // encoding: where the output began; decoding: the next byte

	model *Model
	block *block
	tally *Counts
	nodes *nodeCounts // of the context in use, if tally is set

	tape      []Step
	recording bool

	// meter holds the bits spent on each item, if they are being counted. item is the one being
	// charged, and billed is how much of the output has been charged so far.
	meter  []int64
	item   int
	billed int64
}

const (
	// When the span falls below minSpan, the top four bytes of low are written out.
	minSpan = 1 << 32
	// maxRawStep is the most raw bits that are coded at once. It leaves at least 8 bits of the
	// span.
	maxRawStep = 24
	// lookahead is how many bytes a decoder reads beyond what it has used.
	// The encoder leaves off those of them that are zero.
	lookahead = 8
)

// NewEncoder returns a coder that appends to dst.
func NewEncoder(dst []byte, m *Model) Coder {
	return Coder{model: m, span: 1<<64 - 1, buf: dst, at: len(dst)}
}

// NewDecoder returns a coder that reads data. Any data decodes to something.
func NewDecoder(data []byte, m *Model) Coder {
	c := Coder{decoding: true, model: m, span: 1<<64 - 1, buf: data}
	c.low = c.nextWord()<<32 | c.nextWord()
	return c
}

// Decoding reports whether the coder reads.
func (c *Coder) Decoding() bool { return c.decoding }

// SetModel changes the probabilities, from the next Use on.
func (c *Coder) SetModel(m *Model) { c.model = m }

// SetTally makes an encoder add its binary decisions to counts, from the next Use on.
func (c *Coder) SetTally(counts *Counts) { c.tally = counts }

// SetMeter makes a coder count where its bits go. Each element of meter is an item, to which the
// cost of what is coded is added, in units of [Bit]. Use charges the item with its group's number,
// and Bill any other.
func (c *Coder) SetMeter(meter []int64) { c.meter = meter }

// Bill charges what is coded from here on to an item of the meter. Without a meter it does nothing.
func (c *Coder) Bill(item int) {
	if c.meter != nil {
		c.settle(item)
	}
}

// Count adds one whole bit to an item of the meter, so that an item can count occurrences. It does
// not change which item is being charged.
func (c *Coder) Count(item int) {
	if c.meter != nil {
		c.meter[item] += Bit
	}
}

// settle charges the current item for what was coded since the last call, and moves on to next.
func (c *Coder) settle(next int) {
	bytes := len(c.buf) - c.at
	if c.decoding {
		bytes = c.at - lookahead
	}
	written := int64(bytes*8+64)*Bit - Log2(c.span)
	c.meter[c.item] += written - c.billed
	c.item = next
	c.billed = written
}

// Overrun reports whether a decoder has read more than its data can hold.
func (c *Coder) Overrun() bool { return c.at > len(c.buf)+lookahead }

// BitCount returns about how many bits an encoder has written.
func (c *Coder) BitCount() int { return (len(c.buf)-c.at)*8 + bits.LeadingZeros64(c.span) }

// Finish returns an encoder's output, with as short an ending as will decode.
func (c *Coder) Finish() []byte {
	c.Bill(0)
	for length := 0; ; length++ {
		if toRound := -c.low & (1<<(64-8*length) - 1); toRound < c.span {
			c.raise(toRound)
			for i := range length {
				c.buf = append(c.buf, byte(c.low>>(56-8*i)))
			}
			return c.buf
		}
	}
}

// Use picks the context for the booleans and numbers that follow. A context is a set of
// probabilities, named by a group and a variant of it, which is below Variants.
func (c *Coder) Use(group, variant int) {
	context := group*Variants + variant
	if c.tally != nil {
		c.nodes = c.tally.context(context)
	}
	c.block = &c.model.blocks[c.model.index[context]]
	c.Bill(group)
}

// Flag codes a context's first boolean.
func (c *Coder) Flag(v bool) bool { return c.bit(flagNode, v) }

// Rare codes a context's second boolean. Until a model has learned otherwise, it is expected to be
// false.
func (c *Coder) Rare(v bool) bool { return c.bit(rareNode, v) }

// Number codes a number in the current context. Its length in bits and its second-highest bit have
// learned probabilities, and the lower bits are coded raw.
func (c *Coder) Number(v uint32) uint32 {
	if c.bit(zeroNode, v == 0) {
		return 0
	}
	below := uint(bits.Len32(v) - 1) // how many bits lie below the highest
	node := 1
	for shift := lengthBits - 1; shift >= 0; shift-- {
		one := c.bit(zeroNode+node, below>>shift&1 == 1)
		node *= 2
		if one {
			node++
		}
	}
	below = uint(node - 1<<lengthBits)
	if below == 0 {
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

// Wide codes a number of up to 64 bits. It uses the context's Rare boolean to say whether the
// number needs more than 32.
func (c *Coder) Wide(v uint64) uint64 {
	if c.Rare(v>>32 != 0) {
		return uint64(c.Raw(uint32(v>>32), 32))<<32 | uint64(c.Raw(uint32(v), 32))
	}
	return uint64(c.Number(uint32(v)))
}

// Raw codes the low n bits of v, at a cost of n bits.
func (c *Coder) Raw(v uint32, n uint) uint32 {
	if n > maxRawStep {
		high := c.Raw(v>>maxRawStep, n-maxRawStep)
		return high<<maxRawStep | c.Raw(v, maxRawStep)
	}
	most := uint64(1)<<(n&63) - 1
	part := uint64(v) & most
	c.span >>= n & 63
	if c.decoding {
		part = min(c.low/c.span, most)
		c.low -= part * c.span
	} else {
		c.raise(part * c.span)
		if c.recording && n > 0 {
			c.tape = append(c.tape, Step{uint32(part), 1, uint8(n)})
		}
	}
	c.refill()
	return uint32(part)
}

// Fixed codes a symbol with odds that are not learned: it is Put or Take, as the coder writes or reads.
func (c *Coder) Fixed(odds Odds, symbol int) int {
	if c.Decoding() {
		return c.Take(odds)
	}
	c.Put(odds, symbol)
	return symbol
}

// Put encodes one of the symbols that odds has, in one step.
func (c *Coder) Put(odds Odds, symbol int) {
	unit := c.span >> oddsBits
	to, from := odds[symbol+1], odds[symbol]
	c.span = unit * uint64(to-from)
	c.raise(unit * uint64(from))
	if c.recording {
		c.tape = append(c.tape, Step{uint32(from), to - from, oddsBits})
	}
	c.refill()
}

// Take decodes what Put encoded.
func (c *Coder) Take(odds Odds) (symbol int) {
	unit := c.span >> oddsBits
	if c.low >= unit*uint64(odds[1]) {
		for point := uint16(min(c.low/unit, oddsTotal-1)); odds[symbol+1] <= point; {
			symbol++
		}
		c.low -= unit * uint64(odds[symbol])
	}
	c.span = unit * uint64(odds[symbol+1]-odds[symbol])
	c.refill()
	return symbol
}

// bit codes one binary decision, with the probability of that node in the current context.
func (c *Coder) bit(node int, v bool) bool {
	if c.nodes != nil {
		c.nodes.add(node, v)
	}
	bound := c.span >> 16 * uint64(c.block[node])
	if c.decoding {
		v = c.low < bound
	}
	// These become conditional moves. A branch would be mispredicted as often as the decision is.
	from, width := bound, c.span-bound
	if v {
		from, width = 0, bound
	}
	c.span = width
	if c.decoding {
		c.low -= from
	} else {
		c.raise(from)
	}
	c.refill()
	return v
}

// raise moves up the low end of the interval. An overflow carries into the bytes already written.
func (c *Coder) raise(by uint64) {
	c.low += by
	if c.low < by {
		c.carry()
	}
}

func (c *Coder) carry() {
	for i := len(c.buf) - 1; i >= c.at; i-- {
		c.buf[i]++
		if c.buf[i] != 0 {
			return
		}
	}
}

func (c *Coder) refill() {
	if c.span < minSpan {
		c.shift()
	}
}

func (c *Coder) shift() {
	c.span <<= 32
	if c.decoding {
		c.low = c.low<<32 | c.nextWord()
	} else {
		c.buf = binary.BigEndian.AppendUint32(c.buf, uint32(c.low>>32))
		c.low <<= 32
	}
}

func (c *Coder) nextWord() uint64 {
	var word [4]byte
	c.at += len(word)
	if c.at <= len(c.buf) {
		return uint64(binary.BigEndian.Uint32(c.buf[c.at-len(word):]))
	}
	copy(word[:], c.buf[min(c.at-len(word), len(c.buf)):])
	return uint64(binary.BigEndian.Uint32(word[:]))
}
