package gate

import (
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// peer is one connection, from its handshake on.
type peer struct {
	id     uint32
	hello  helloKey
	answer []byte // to its hello, in case that is repeated
	since  clock.Instant
	conn   *conn.Conn

	refused bool
	room    *servercore.Room
	member  *servercore.Member // nil until it is seated
}

func (g *Gate) receiveSealed(now clock.Instant, p *peer, from conn.Path, packet []byte) protocol.Drop {
	play, drop := p.conn.Receive(now, from, packet)
	if drop != protocol.Taken {
		return drop
	}
	// Control packets count too, since a joining client's keep-alives are too small to earn a challenge.
	if from != p.conn.Path() && (play.Newest || play.Number == 0) {
		p.conn.Follow(now, from, len(packet), g.config.Random)
	}
	if play.Control {
		drop = g.receiveControl(now, p)
	}
	if play.Number == 0 || p.member == nil || g.byID[p.id] != p {
		return drop
	}
	return p.member.Receive(now, &play)
}

func (g *Gate) receiveControl(now clock.Instant, p *peer) protocol.Drop {
	if ending := p.conn.Ending(); ending != nil {
		// A client can say that it lost the server, but not that it was kicked.
		if ending.End != stats.Timeout {
			ending.End = stats.Left
		}
		g.release(now, p, *ending)
		g.left[g.nextLeft], g.nextLeft = goodbye{p.id, now.Add(goodbyeLife)}, (g.nextLeft+1)%len(g.left)
		return protocol.Taken
	}
	for data, ok := p.conn.NextBytes(); ok; data, ok = p.conn.NextBytes() {
		message := protocol.Decode(data)
		if join, isJoin := message.(protocol.Join); isJoin && p.member == nil && !p.refused {
			g.admit(now, p, join)
		} else if p.member == nil || !p.member.ReceiveMessage(message) {
			g.end(now, p, protocol.Ending{End: stats.Kicked, Text: "the client sent a malformed or unexpected message"})
			return protocol.Malformed
		}
	}
	if p.member != nil {
		p.member.NoteMail()
	}
	p.conn.Flush(now)
	return protocol.Taken
}

func (g *Gate) admit(now clock.Instant, p *peer, join protocol.Join) {
	refusal := &protocol.Refusal{Ending: protocol.Ending{End: stats.WrongGame, Text: fmt.Sprintf("the server has no room named %q", join.Room)}}
	if banned := g.banned(now, p.conn.Path()); banned != nil {
		refusal = banned
	} else if p.room = g.Room(join.Room); p.room != nil {
		p.member, refusal = p.room.Join(now, p.conn, join)
	}
	if p.member != nil {
		g.unseated--
		g.notify(p, p.member.Stats(now), "")
		return
	}
	p.refused = true
	g.notify(p, stats.Client{Name: join.Name, End: refusal.End}, refusal.Text)
	if p.conn.Send(*refusal) != nil {
		p.conn.End(now, refusal.Ending)
	}
}

func (g *Gate) sweep(now clock.Instant, p *peer) {
	switch timeout := g.config.Timeout; {
	case p.refused && p.conn.Delivered():
		g.forget(p)
	case now.Sub(p.conn.HeardAt()) > timeout+p.conn.Patience():
		g.end(now, p, protocol.Ending{End: stats.Timeout, Text: fmt.Sprintf("the server heard nothing from the client for %v", timeout)})
	case p.member == nil && now.Sub(p.since) > max(timeout, protocol.DefaultTimeout):
		g.end(now, p, protocol.Ending{End: stats.Timeout, Text: "the client did not finish joining"})
	case p.member != nil && p.member.Stuck():
		g.end(now, p, protocol.Ending{End: stats.Kicked, Text: "events have piled up: the client's link or byte rate cannot carry them, or it has stopped acknowledging"})
	default:
		p.conn.Flush(now)
	}
}

// end tells the client why its connection is over, and releases it.
func (g *Gate) end(now clock.Instant, p *peer, ending protocol.Ending) {
	p.conn.End(now, ending)
	g.release(now, p, ending)
}

func (g *Gate) release(now clock.Instant, p *peer, ending protocol.Ending) {
	if p.member != nil {
		g.notify(p, p.room.Leave(now, p.member, ending.End), ending.Text)
	}
	g.forget(p)
}

func (g *Gate) forget(p *peer) {
	if p.member == nil {
		g.unseated--
	}
	g.peers = slices.DeleteFunc(g.peers, func(other *peer) bool { return other == p })
	delete(g.byID, p.id)
	delete(g.byHello, p.hello)
}

func (g *Gate) notify(p *peer, client stats.Client, text string) {
	if client.End != stats.Connected {
		g.ends[client.End]++
	}
	if g.config.Notify != nil {
		g.config.Notify(Event{client, p.conn.Path(), text})
	}
}
