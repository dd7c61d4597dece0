package channel

import (
	"encoding/binary"
	"slices"

	"github.com/tickahead/tickahead/internal/queue"
)

// maxHeldUnreliable bounds the unreliable messages that wait to be consumed.
// Further ones are dropped.
const maxHeldUnreliable = 256 << 10

type receiver struct {
	limits Limits
	queues [classes]receiveQueue
	ready  queue.Of[*incoming]
	spare  pool[incoming]

	held, heldUnreliable int
	consumed, told       uint64

	newest, arrived uint64 // a bit for newest and each of the 63 packets before it
	ackDue          bool
	ackNumber       uint64
	ackStamp        uint16
}

type receiveQueue struct {
	// slots runs from the oldest message that is not yet whole and delivered.
	slots queue.Of[slot]
	first uint64
}

type slot struct {
	message   *incoming // nil until a fragment has come
	delivered bool
}

type incoming struct {
	class   Class
	tag     int
	data    []byte
	have    []bool
	missing int
}

func (m *incoming) cost() int { return len(m.data) + messageCost }

// reader takes bytes from a packet. After a fault it gives zeros.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) take(size int) (taken []byte) {
	if r.failed = r.failed || size < 0 || size > len(r.data); !r.failed {
		taken, r.data = r.data[:size], r.data[size:]
	}
	return taken
}

func (r *reader) fixed(size int) (v uint64) {
	for _, b := range r.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

func (r *reader) varint() uint64 {
	v, size := binary.Uvarint(r.data)
	if r.take(size); size == 0 || r.failed {
		r.failed = true
		return 0
	}
	return v
}

func (c *receiver) receive(r *reader) {
	number, sentStamp := r.varint(), r.fixed(2)
	for !r.failed && len(r.data) > 0 {
		r.failed = !c.receiveFragment(r) || r.failed
	}
	if r.failed {
		return
	}
	if number > c.newest {
		c.newest, c.arrived = number, c.arrived<<(number-c.newest)
	}
	c.arrived |= 1 << (c.newest - number)
	c.ackDue, c.ackNumber, c.ackStamp = true, number, uint16(sentStamp)
}

// receiveFragment reports false for what no honest sender would send.
func (c *receiver) receiveFragment(r *reader) bool {
	class, tag, number, size, index := Class(r.fixed(1)), r.varint(), r.varint(), r.varint(), r.varint()
	if r.failed || int(class) >= classes || tag >= 1<<28 || size > uint64(c.limits.Message) || index >= uint64(fragmentCount(int(size))) {
		return false
	}
	if class.mode() == Unreliable {
		piece := r.take(int(size))
		if !r.failed && c.heldUnreliable+len(piece)+messageCost <= maxHeldUnreliable {
			m := c.newMessage(class, int(tag), len(piece))
			c.heldUnreliable += m.cost()
			copy(m.data, piece)
			c.ready.Push(m)
		}
		return true
	}
	piece, q := r.take(min(fragmentBytes, int(size)-int(index)*fragmentBytes)), &c.queues[class]
	if r.failed || number < q.first {
		return true
	}
	if number-q.first >= classWindow {
		return false
	}
	for q.slots.Len() <= int(number-q.first) {
		q.slots.Push(slot{})
	}
	s := q.slots.At(int(number - q.first))
	if s.delivered {
		return true
	}
	if s.message == nil {
		if c.held+int(size)+messageCost > c.limits.Held {
			return false
		}
		s.message = c.newMessage(class, int(tag), int(size))
		c.held += s.message.cost()
	}
	m := s.message
	if len(m.data) != int(size) {
		return false
	}
	if !m.have[index] {
		copy(fragmentOf(m.data, class, int(index)), piece)
		m.have[index], m.missing = true, m.missing-1
		c.deliver(q, s)
	}
	return true
}

func (c *receiver) newMessage(class Class, tag, size int) *incoming {
	m, count := c.spare.get(), fragmentCount(size)
	*m = incoming{class, tag, slices.Grow(m.data[:0], size)[:size], slices.Grow(m.have[:0], count)[:count], count}
	clear(m.have)
	return m
}

// deliver makes ready what the latest fragment of s has completed.
func (c *receiver) deliver(q *receiveQueue, s *slot) {
	if m := s.message; m.missing == 0 && m.class.mode() == Unordered {
		c.ready.Push(m)
		*s = slot{delivered: true}
	}
	for ; q.slots.Len() > 0; q.first++ {
		oldest := q.slots.At(0)
		if oldest.message != nil && oldest.message.missing == 0 {
			c.ready.Push(oldest.message)
		} else if !oldest.delivered {
			return
		}
		q.slots.Pop()
	}
}

func (c *receiver) next() (tag int, data []byte, ok bool) {
	if c.ready.Len() == 0 {
		return 0, nil, false
	}
	m := c.ready.Pop()
	if m.class.mode() == Unreliable {
		c.heldUnreliable -= m.cost()
	} else {
		c.held, c.consumed = c.held-m.cost(), c.consumed+uint64(m.cost())
	}
	if len(m.data) <= MaxUnreliable {
		c.spare.put(m)
	}
	return m.tag, m.data, true
}

// appendAck appends the ack that is due. Credit goes with it, or alone once
// there is enough that the sender may be waiting for it.
func (c *receiver) appendAck(dst []byte) (_ []byte, flags byte) {
	if c.ackDue {
		dst = binary.BigEndian.AppendUint16(binary.AppendUvarint(dst, c.ackNumber), c.ackStamp)
		dst, flags = binary.BigEndian.AppendUint32(dst, uint32(c.arrived>>(c.newest-c.ackNumber)>>1)), hasAck
	}
	if c.ackDue || c.consumed-c.told > uint64(c.limits.Held-c.limits.Message)/2 {
		dst, flags, c.told = binary.AppendUvarint(dst, c.consumed), flags|hasCredit, c.consumed
	}
	c.ackDue = false
	return dst, flags
}

func (c *receiver) appendTransfers(list []Transfer) []Transfer {
	for class := range c.queues {
		for i := range c.queues[class].slots.Len() {
			if m := c.queues[class].slots.At(i).message; m != nil && m.missing > 0 {
				list = append(list, Transfer{m.tag, false, (len(m.have) - m.missing) * fragmentBytes, len(m.data)})
			}
		}
	}
	return list
}
