// Package conn is one end of an established connection: its sealed packets,
// ping, loss, reliable messages and path.
package conn

import (
	"errors"

	"github.com/tickahead/tickahead/internal/channel"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/secure"
	"github.com/tickahead/tickahead/internal/wire"
)

// MaxBody is the most that a play packet holds, the connection's own ack included.
const MaxBody = protocol.MaxPacket - secure.MaxOverhead

// Conn is not safe for concurrent use.
type Conn struct {
	session  *secure.Session
	out      *Outbox
	path     Path
	isClient bool
	body     []byte // scratch

	heardAt clock.Instant // on either lane
	acks    acks
	meter   meter

	own    *channel.Channel
	mail   *channel.Channel // nil until OpenMail
	ending *protocol.Ending // the peer's
	proof  pathProof
}

// New returns a connection that puts its packets in out.
func New(now clock.Instant, session *secure.Session, path Path, out *Outbox, isClient bool) *Conn {
	c := &Conn{session: session, out: out, path: path, isClient: isClient, body: make([]byte, 0, MaxBody), heardAt: now, meter: meter{from: clock.Never}}
	if c.own = channel.New(limitsDown, limitsUp); isClient {
		c.own = channel.New(limitsUp, limitsDown)
	}
	return c
}

// Play is a packet of the play lane, read up to the end of the connection's own part.
type Play struct {
	Body   wire.Reader
	Number uint64 // zero if the packet was on the control lane
	// Newest is false for a packet that another has overtaken.
	Newest bool
	// Acked is the newest of our packets that the peer had, or 0.
	Acked uint64
	// PingShifted says that the round trip has just moved to a new level.
	PingShifted bool
}

// Receive opens a packet, in place. It deals with the control lane itself:
// afterwards, look at NextBytes, HasMail and Ending, and call Flush.
func (c *Conn) Receive(now clock.Instant, from Path, packet []byte) (Play, protocol.Drop) {
	lane, number, body, err := c.session.Open(packet)
	switch {
	case errors.Is(err, secure.ErrReplayed):
		return Play{}, protocol.Replayed
	case errors.Is(err, secure.ErrForged):
		return Play{}, protocol.Forged
	case err != nil:
		return Play{}, protocol.Malformed
	}
	c.heardAt = now
	c.meter.count(now, &c.meter.received, len(packet)+from.headerBytes())
	if lane == secure.Control {
		return Play{}, c.receiveControl(now, from, body)
	}
	c.meter.countPlay(now, number)
	play := Play{Body: wire.NewReader(body), Number: number}
	if c.acks.read(now, &play, c.session.Sent(secure.Play)); play.Body.Failed() {
		return Play{}, protocol.Malformed
	}
	return play, protocol.Taken
}

// BeginPlay starts a play packet, and returns the number that it will have.
// Give the writer's bytes, with anything appended, to SendPlay.
func (c *Conn) BeginPlay(now clock.Instant) (w wire.Writer, number uint64) {
	w = wire.NewWriter(c.body[:0])
	c.acks.write(now, &w)
	return w, c.session.Sent(secure.Play) + 1
}

// SendPlay sends a body of at most MaxBody bytes.
func (c *Conn) SendPlay(now clock.Instant, body []byte) {
	c.send(now, c.path, secure.Play, body, c.acks.acked)
	c.acks.sent(now, c.session.Sent(secure.Play))
}

func (c *Conn) send(now clock.Instant, to Path, lane secure.Lane, body []byte, acked uint64) {
	packet := c.session.Seal(c.out.Buffer(), lane, body, acked)
	c.out.Add(to, packet)
	c.meter.count(now, &c.meter.sent, len(packet)+to.headerBytes())
}

// Heard returns the number of the newest play packet received, or 0.
func (c *Conn) Heard() uint64 { return c.acks.heard }

// Ping returns the round trips so far.
func (c *Conn) Ping() *clock.Average { return &c.acks.ping }

// HeardAt returns when the peer was last heard.
func (c *Conn) HeardAt() clock.Instant { return c.heardAt }

// Path returns where packets are sent.
func (c *Conn) Path() Path { return c.path }
