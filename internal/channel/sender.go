package channel

import (
	"encoding/binary"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/queue"
)

// unreliableLife is how long an unreliable message waits for room before it is dropped.
const unreliableLife = 250 * time.Millisecond

type sender struct {
	limits Limits
	queues [classes]sendQueue
	turn   Mode // which mode goes first among those of one priority
	queued int  // the cost of all that is in the queues
	// spent is the cost of every reliable message begun, and consumed the receiver's share of it.
	spent, consumed uint64
	probeAt         clock.Instant

	window    window
	number    uint64               // of the last packet
	packets   queue.Of[sentPacket] // consecutive, up to that one
	fragments queue.Of[fragment]   // of those packets
	spare     pool[outgoing]
}

type sendQueue struct {
	messages queue.Of[*outgoing] // from the oldest unfinished
	first    uint64              // its number
	current  int                 // the first with a fragment that was never sent
	lost     queue.Of[fragment]
}

type outgoing struct {
	class      Class
	tag        int
	number     uint64
	data, copy []byte
	queuedAt   clock.Instant
	// Counts of its fragments. Each that is sent is in exactly one packet or list of lost ones.
	sent, acked int
}

func (m *outgoing) cost() int { return len(m.data) + messageCost }

type fragment struct {
	message *outgoing
	index   int
}

type sentPacket struct {
	at            clock.Instant
	size          int
	firstFragment uint64 // counted from the very first
	fragments     int
	acked         bool
}

func (s *sender) enqueue(now clock.Instant, class Class, tag int, data []byte) bool {
	if s.queued+len(data)+messageCost > s.limits.Queued {
		return false
	}
	q, m := &s.queues[class], s.spare.get()
	*m = outgoing{class: class, tag: tag, number: q.first + uint64(q.messages.Len()), data: data, copy: m.copy, queuedAt: now}
	if len(data) <= MaxUnreliable {
		m.copy = append(m.copy[:0], data...)
		m.data = m.copy
	}
	q.messages.Push(m)
	s.queued += m.cost()
	return true
}

// release forgets the oldest message of a queue.
func (s *sender) release(q *sendQueue) {
	m := q.messages.Pop()
	q.first, q.current, s.queued = q.first+1, max(0, q.current-1), s.queued-m.cost()
	m.data = nil
	s.spare.put(m)
}

// appendData fills a packet up to end, if the window has room and there is something to say.
func (s *sender) appendData(dst []byte, end int, now clock.Instant, path Path) ([]byte, bool) {
	if s.queued == 0 && s.packets.Len() == 0 {
		return dst, false
	}
	wait := s.window.wait(path)
	s.expire(now, wait)
	if !s.window.open(s.queued > 0) {
		return dst, false
	}
	start, packet := len(dst), sentPacket{at: now}
	if s.packets.Len() > 0 {
		last := s.packets.At(s.packets.Len() - 1)
		packet.firstFragment = last.firstFragment + uint64(last.fragments)
	}
	dst = binary.BigEndian.AppendUint16(binary.AppendUvarint(dst, s.number+1), stamp(now))
	empty := len(dst)
	for more := true; more; {
		dst, more = s.appendFragment(dst, end, now, &packet)
	}
	// With nothing in flight, only an empty packet can fetch the credit that the rest waits for.
	if len(dst) == empty && (s.queued == 0 || s.packets.Len() > 0 || now < s.probeAt) {
		return dst[:start], false
	}
	s.number, s.probeAt, packet.size = s.number+1, now.Add(wait), len(dst)-start
	s.packets.Push(packet)
	s.window.sent(packet.size)
	return dst, true
}

// appendFragment appends the most urgent fragment, if there is one and it fits.
func (s *sender) appendFragment(dst []byte, end int, now clock.Instant, packet *sentPacket) ([]byte, bool) {
	for i := range classes {
		class := NewClass((Mode(i)+s.turn)%modes, i/int(modes))
		q := &s.queues[class]
		f, found := s.peek(q, now)
		if !found {
			continue
		}
		m, piece := f.message, fragmentOf(f.message.data, class, f.index)
		if len(dst)+maxFragmentHeader+len(piece) > end {
			return dst, false
		}
		dst = append(dst, byte(class))
		for _, v := range [...]uint64{uint64(m.tag), m.number, uint64(len(m.data)), uint64(f.index)} {
			dst = binary.AppendUvarint(dst, v)
		}
		dst, s.turn = append(dst, piece...), (class.mode()+1)%modes
		if class.mode() == Unreliable {
			s.release(q)
		} else {
			s.take(q, f)
			packet.fragments++
		}
		return dst, true
	}
	return dst, false
}

// peek returns the fragment that a queue would send next.
func (s *sender) peek(q *sendQueue, now clock.Instant) (fragment, bool) {
	if q.lost.Len() > 0 {
		return *q.lost.At(0), true
	}
	for q.current < min(q.messages.Len(), classWindow) {
		m := *q.messages.At(q.current)
		if m.class.mode() != Unreliable {
			return fragment{m, m.sent}, m.sent > 0 || s.spent+uint64(m.cost())-s.consumed <= uint64(s.limits.Held)
		}
		if now.Sub(m.queuedAt) <= unreliableLife {
			return fragment{m, 0}, true
		}
		s.release(q)
	}
	return fragment{}, false
}

func (s *sender) take(q *sendQueue, f fragment) {
	s.fragments.Push(f)
	if q.lost.Len() > 0 {
		q.lost.Pop()
		return
	}
	if f.message.sent == 0 {
		s.spent += uint64(f.message.cost())
	}
	if f.message.sent++; f.message.sent == fragmentCount(len(f.message.data)) {
		q.current++
	}
}

// expire forgets the oldest packets that are acknowledged or have waited too long.
func (s *sender) expire(now clock.Instant, wait time.Duration) {
	for s.packets.Len() > 0 && (s.packets.At(0).acked || now.Sub(s.packets.At(0).at) > wait) {
		packet := s.packets.Pop()
		for range packet.fragments {
			if f := s.fragments.Pop(); !packet.acked {
				s.queues[f.message.class].lost.Push(f)
			}
		}
		if !packet.acked {
			s.window.lost(packet.size, s.packets.Len() == 0)
		}
	}
}

func (s *sender) acknowledge(now clock.Instant, number uint64, sentStamp uint16, before uint32, path Path) {
	if number == 0 || number > s.number {
		return
	}
	for back, arrived := s.number-number, uint64(before)<<1|1; arrived != 0 && back < uint64(s.packets.Len()); back, arrived = back+1, arrived>>1 {
		if packet := s.packets.At(s.packets.Len() - 1 - int(back)); arrived&1 == 1 && !packet.acked {
			s.settle(packet)
		}
	}
	s.window.measure(now, time.Duration(stamp(now)-sentStamp)*time.Millisecond, number, s.number, path)
}

func (s *sender) settle(packet *sentPacket) {
	packet.acked = true
	s.window.acked(packet.size)
	first := int(packet.firstFragment - s.packets.At(0).firstFragment)
	for i := range packet.fragments {
		m := s.fragments.At(first + i).message
		m.acked++
		for q := &s.queues[m.class]; q.messages.Len() > 0; s.release(q) {
			if oldest := *q.messages.At(0); oldest.acked < fragmentCount(len(oldest.data)) {
				break
			}
		}
	}
}

func (s *sender) credit(consumed uint64) { s.consumed = min(max(s.consumed, consumed), s.spent) }

func (s *sender) transfers() (list []Transfer) {
	for class := range s.queues {
		for i := range s.queues[class].messages.Len() {
			m := *s.queues[class].messages.At(i)
			if m.class.mode() != Unreliable && m.acked < fragmentCount(len(m.data)) {
				list = append(list, Transfer{m.tag, true, m.acked * fragmentBytes, len(m.data)})
			}
		}
	}
	return list
}

func stamp(now clock.Instant) uint16 { return uint16(now / clock.Instant(time.Millisecond)) }
