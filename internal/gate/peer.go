package gate

import (
	"fmt"
	"io"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// peer is one connection, from its handshake on.
type peer struct {
	// These are the door's.
	id     uint32
	hello  helloKey
	answer []byte // to its hello, in case that is repeated
	hall   *Hall  // nil until it is handed over

	// These are the door's until then, and the hall's afterwards.
	since   clock.Instant
	conn    *conn.Conn
	knock   *Knock // while it waits for a decision
	refused bool
	token   TokenHash
	member  *servercore.Member // nil until it is seated
	// packets is how many of its own have come in the second that ends at countEnds.
	packets   int
	countEnds clock.Instant
}

// maxPackets is for a second. An honest client's most is a third of it: 4 MiB of
// messages in the smallest packets, as many acks, and 1,000 ticks of input.
const maxPackets = 50_000

var flooded = protocol.Ending{End: stats.Kicked, Text: "the client sent over 50,000 packets in a second"}

// floods counts a packet that is proved to be the peer's, so that nobody else can get it kicked.
func (p *peer) floods(now clock.Instant) bool {
	if now >= p.countEnds {
		p.packets, p.countEnds = 0, now.Add(time.Second)
	}
	p.packets++
	return p.packets > maxPackets
}

var brokeProtocol = protocol.Ending{End: stats.Kicked, Text: "the client sent a malformed or unexpected message"}

// open opens a packet, and follows the peer to a new path.
func (p *peer) open(now clock.Instant, from conn.Path, packet []byte, random io.Reader) (conn.Play, protocol.Drop) {
	play, drop := p.conn.Receive(now, from, packet)
	// Control packets count too, since a joining client's keep-alives are too small to earn a challenge.
	if drop == protocol.Taken && from != p.conn.Path() && (play.Newest || play.Number == 0) {
		p.conn.Follow(now, from, len(packet), random)
	}
	return play, drop
}

// goodbye returns the peer's own ending, or nil.
func (p *peer) goodbye() *protocol.Ending {
	ending := p.conn.Ending()
	// A client can say that it lost the server, but not that it was kicked.
	if ending != nil && ending.End != stats.Timeout {
		ending.End = stats.Left
	}
	return ending
}

func (p *peer) refuse(now clock.Instant, refusal protocol.Refusal) {
	if p.refused, p.knock, p.since = true, nil, now; p.conn.Send(refusal) != nil {
		p.conn.End(now, refusal.Ending)
	}
	p.conn.Flush(now)
}

// overdue returns the ending of a peer that has been silent, or has stood unseated, for too long.
func (p *peer) overdue(now clock.Instant, timeout time.Duration) *protocol.Ending {
	switch {
	case now.Sub(p.conn.HeardAt()) > timeout+p.conn.Patience():
		return &protocol.Ending{End: stats.Timeout, Text: fmt.Sprintf("the server heard nothing from the client for %v", timeout)}
	case p.member == nil && p.knock == nil && now.Sub(p.since) > max(timeout, protocol.DefaultTimeout):
		return &protocol.Ending{End: stats.Timeout, Text: "the client did not finish joining"}
	}
	return nil
}
