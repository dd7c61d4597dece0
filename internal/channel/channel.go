// Package channel carries messages in packets that may be lost, doubled or
// reordered: ordered, unordered or unreliable, by priority, and in fragments.
//
// Numbers are varints. A packet is a byte of flags and then, as they say:
//
//	ack       the number of the packet that prompted it, that packet's stamp(2),
//	          and a bit for each of the 32 before it that has arrived(4)
//	credit    the cost of all the reliable messages that have been consumed
//	data      the packet's number, its stamp(2) in milliseconds, and any number of:
//	  class(1), tag, the message's number in its class, its size, the
//	  fragment's index, and the fragment's bytes
package channel

import (
	"errors"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
)

// Mode is what is promised of a message.
type Mode uint8

// The modes.
const (
	Ordered Mode = iota
	Unordered
	Unreliable
	modes
)

// Class is a mode at a priority. Each class is a queue of its own.
type Class uint8

const (
	priorities = 3
	classes    = priorities * int(modes)
)

// NewClass returns the class of a mode at a priority from 0, the most urgent, to 2.
func NewClass(mode Mode, priority int) Class { return Class(priority*int(modes) + int(mode)) }

func (c Class) mode() Mode { return Mode(c) % modes }

const (
	// MaxPacket leaves room in a datagram for the connection's own header.
	MaxPacket = 1150
	// MaxUnreliable is the largest unreliable message. It is never cut into fragments.
	MaxUnreliable = 1000
	// fragmentBytes lets two fragments share a packet.
	fragmentBytes = 530
	// maxFragmentHeader is the class and four varints, for tags and sizes under 2^28.
	maxFragmentHeader = 1 + 4 + 10 + 4 + 4

	// messageCost is what a message counts for beyond its bytes, so that empty ones are bounded too.
	messageCost = 64
	// classWindow is how many messages a class may start beyond its oldest unfinished one.
	classWindow = 1024

	hasAck, hasCredit, hasData = 1, 2, 4
)

// ErrMalformed is a packet that no honest peer would send.
var ErrMalformed = errors.New("malformed packet of messages")

// Limits bounds one direction. Both ends must agree on it.
type Limits struct {
	// Message is the largest message.
	Message int
	// Held bounds the reliable messages that the receiver holds, whole or in
	// part, and has not consumed. The sender waits rather than exceed it. It must
	// be above Message.
	Held int
	// Queued bounds what the sender keeps until it is acknowledged.
	Queued int
}

// Channel is one end of a channel. It is not safe for concurrent use.
type Channel struct {
	sender   sender
	receiver receiver
}

// New returns a channel with those limits on what it sends and receives.
func New(out, in Limits) *Channel {
	c := new(Channel)
	c.sender.limits, c.sender.window, c.receiver.limits = out, newWindow(), in
	return c
}

// Path is what the connection knows of the round trip, from its other traffic.
type Path struct{ Ping, Spread time.Duration }

// Send queues a message that is within the limits, under a tag of the caller's,
// unless the queue is full. It copies data of up to MaxUnreliable bytes, and otherwise keeps it.
func (c *Channel) Send(now clock.Instant, class Class, tag int, data []byte) bool {
	return c.sender.enqueue(now, class, tag, data)
}

// Idle reports whether every message has been sent, and the reliable ones acknowledged.
func (c *Channel) Idle() bool { return c.sender.queued == 0 }

// AppendPacket appends the next packet that is due, if any.
func (c *Channel) AppendPacket(dst []byte, now clock.Instant, path Path) (packet []byte, due bool) {
	start := len(dst)
	packet, flags := c.receiver.appendAck(append(dst, 0))
	if packet, due = c.sender.appendData(packet, start+MaxPacket, now, path); due {
		flags |= hasData
	}
	packet[start] = flags
	return packet, flags != 0
}

// Receive takes a packet, which it does not keep. Call AppendPacket before the
// next, or this one's ack may be lost.
func (c *Channel) Receive(now clock.Instant, packet []byte, path Path) error {
	r := reader{data: packet}
	flags := r.fixed(1)
	if flags&hasAck != 0 {
		if number, stamp, before := r.varint(), r.fixed(2), r.fixed(4); !r.failed {
			c.sender.acknowledge(now, number, uint16(stamp), uint32(before), path)
		}
	}
	if flags&hasCredit != 0 {
		c.sender.credit(r.varint())
	}
	if flags&hasData != 0 {
		c.receiver.receive(&r)
	}
	if r.failed || len(r.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// Waiting reports whether Next has a message.
func (c *Channel) Waiting() bool { return c.receiver.ready.Len() > 0 }

// Next consumes the next message. Data of up to MaxUnreliable bytes is valid
// until the next Receive, and longer data is the caller's.
func (c *Channel) Next() (tag int, data []byte, ok bool) { return c.receiver.next() }

// Transfer is a reliable message on its way.
type Transfer struct {
	Tag         int
	Outgoing    bool
	Done, Total int // in bytes
}

// Transfers lists the reliable messages that are queued, or partly received.
func (c *Channel) Transfers() []Transfer { return c.receiver.appendTransfers(c.sender.transfers()) }

func fragmentCount(size int) int { return max(1, (size+fragmentBytes-1)/fragmentBytes) }

// fragmentOf returns the index-th piece of a message's data.
func fragmentOf(data []byte, class Class, index int) []byte {
	if class.mode() == Unreliable {
		return data
	}
	return data[index*fragmentBytes : min(len(data), (index+1)*fragmentBytes)]
}

// pool keeps up to maxPooled values for reuse.
type pool[T any] []*T

const maxPooled = 64

func (p *pool[T]) get() *T {
	if len(*p) == 0 {
		return new(T)
	}
	item := (*p)[len(*p)-1]
	*p = (*p)[:len(*p)-1]
	return item
}

func (p *pool[T]) put(item *T) {
	if len(*p) < maxPooled {
		*p = append(*p, item)
	}
}
