// Package channel carries reliable, ordered messages in packets that may be
// lost, doubled or reordered. A packet is:
//
//	varint   the first segment that has not arrived
//	4 bytes  a bit for each segment from that one on, set if it has arrived
//	varint   optionally: a segment's number times two, plus one if it ends a message
//	bytes    that segment
package channel

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/queue"
)

const (
	// segmentBytes leaves room in a packet of 1,200 for every header.
	segmentBytes = 1100
	// windowSegments is how many may be in flight, and so how many a peer can make us hold.
	windowSegments = 32
	// maxQueuedSegments is 1.1 MB.
	maxQueuedSegments = 1024
	// A segment's wait doubles with each repeat, up to this many times.
	maxBackoff = 3
)

// The ways in which a stream can fail.
var (
	ErrFull      = errors.New("too many messages are waiting to be sent")
	ErrMalformed = errors.New("malformed segment")
	ErrTooLarge  = errors.New("a message is over the limit")
)

// Stream is one end of a channel.
type Stream struct {
	outgoing queue.Of[segment]
	first    uint64 // the number of the oldest in outgoing

	incoming   [windowSegments]*segment
	expected   uint64
	partial    []byte
	maxMessage int
	ackDue     bool
}

type segment struct {
	data  []byte
	last  bool
	acked bool
	sends int
	due   clock.Instant
}

// NewStream returns a stream that takes messages of up to maxMessage bytes from its peer.
func NewStream(maxMessage int) *Stream { return &Stream{maxMessage: maxMessage} }

// Send queues a message, whose bytes must not change afterwards.
func (s *Stream) Send(message []byte) error {
	if s.outgoing.Len()+len(message)/segmentBytes >= maxQueuedSegments {
		return ErrFull
	}
	for ; len(message) > segmentBytes; message = message[segmentBytes:] {
		s.outgoing.Push(segment{data: message[:segmentBytes]})
	}
	s.outgoing.Push(segment{data: message, last: true})
	return nil
}

// Idle reports whether all that was sent has been acknowledged.
func (s *Stream) Idle() bool { return s.outgoing.Len() == 0 }

// AppendPacket appends the next packet that is due, if any. A segment is due
// again after wait.
func (s *Stream) AppendPacket(dst []byte, now clock.Instant, wait time.Duration) ([]byte, bool) {
	for i := range min(s.outgoing.Len(), windowSegments) {
		seg := s.outgoing.At(i)
		if seg.acked || seg.sends > 0 && now < seg.due {
			continue
		}
		seg.due = now.Add(wait << min(seg.sends, maxBackoff))
		seg.sends++
		label := (s.first + uint64(i)) * 2
		if seg.last {
			label++
		}
		return append(binary.AppendUvarint(s.appendAck(dst), label), seg.data...), true
	}
	if s.ackDue {
		return s.appendAck(dst), true
	}
	return dst, false
}

func (s *Stream) appendAck(dst []byte) []byte {
	var arrived uint32
	for i := range uint64(windowSegments) {
		if s.incoming[(s.expected+i)%windowSegments] != nil {
			arrived |= 1 << i
		}
	}
	s.ackDue = false
	return binary.BigEndian.AppendUint32(binary.AppendUvarint(dst, s.expected), arrived)
}

// Receive takes a packet. Call Next afterwards until it gives nothing.
func (s *Stream) Receive(packet []byte) error {
	through, size := binary.Uvarint(packet)
	if size <= 0 || len(packet) < size+4 || through > s.first+uint64(min(s.outgoing.Len(), windowSegments)) {
		return ErrMalformed
	}
	s.acknowledge(through, binary.BigEndian.Uint32(packet[size:]))
	if packet = packet[size+4:]; len(packet) == 0 {
		return nil
	}
	label, size := binary.Uvarint(packet)
	number := label / 2
	if size <= 0 || number >= s.expected+windowSegments {
		return ErrMalformed
	}
	s.ackDue = true
	if slot := &s.incoming[number%windowSegments]; number >= s.expected && *slot == nil {
		*slot = &segment{data: append([]byte(nil), packet[size:]...), last: label&1 == 1}
	}
	return nil
}

func (s *Stream) acknowledge(through uint64, arrived uint32) {
	for ; s.first < through; s.first++ {
		s.outgoing.Pop()
	}
	for i := range min(s.outgoing.Len(), windowSegments) {
		if arrived>>(s.first+uint64(i)-through)&1 == 1 {
			s.outgoing.At(i).acked = true
		}
	}
}

// Next returns the next whole message, or nil. After an error the stream is of no more use.
func (s *Stream) Next() ([]byte, error) {
	for {
		slot := &s.incoming[s.expected%windowSegments]
		seg := *slot
		if seg == nil {
			return nil, nil
		}
		if len(s.partial)+len(seg.data) > s.maxMessage {
			return nil, ErrTooLarge
		}
		*slot = nil
		s.expected++
		if s.partial = append(s.partial, seg.data...); seg.last {
			message := append([]byte{}, s.partial...)
			s.partial = nil
			return message, nil
		}
	}
}
