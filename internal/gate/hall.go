package gate

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/secure"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// Hall is a room with its connections. It is not safe for concurrent use, and
// shares nothing with the door or with other halls.
type Hall struct {
	desk
	Room *servercore.Room
	// Driver is whatever the driver finds its own room by.
	Driver any

	timeout time.Duration
	random  io.Reader
	peers   []*peer // in order of arrival
	byID    map[uint32]*peer
	gone    []Gone
}

// NewHall uses Config's Room, Random, Tools and Notify. It reads nothing of the door that changes.
func (d *Door) NewHall(now clock.Instant, game *bind.Game, config Config) (*Hall, error) {
	room, err := servercore.New(now, game, config.Room, config.Random, config.Tools)
	return &Hall{desk: newDesk(now, config.Notify), Room: room, timeout: d.config.Timeout, random: config.Random, byID: map[uint32]*peer{}}, err
}

// Receive takes a datagram that the door has routed here, which it may overwrite and does not keep.
func (h *Hall) Receive(now clock.Instant, from conn.Path, packet []byte) {
	// If there is no such peer it has only just gone.
	if id, _ := secure.ConnectionID(packet); h.byID[id] != nil {
		h.drops[h.receive(now, h.byID[id], from, packet)]++
	}
}

func (h *Hall) receive(now clock.Instant, p *peer, from conn.Path, packet []byte) protocol.Drop {
	play, drop := p.open(now, from, packet, h.random)
	if drop == protocol.Taken && p.floods(now) {
		h.end(now, p, flooded)
		return protocol.Busy
	}
	if drop == protocol.Taken && play.Control {
		drop = h.receiveControl(now, p)
	}
	if drop != protocol.Taken || play.Number == 0 || p.member == nil || h.byID[p.id] != p {
		return drop
	}
	return p.member.Receive(now, &play)
}

func (h *Hall) receiveControl(now clock.Instant, p *peer) protocol.Drop {
	if ending := p.goodbye(); ending != nil {
		h.release(now, p, *ending, ending.End == stats.Timeout)
		h.gone[len(h.gone)-1].saidGoodbye = true
		return protocol.Taken
	}
	for data, ok := p.conn.NextBytes(); ok; data, ok = p.conn.NextBytes() {
		if p.member == nil || !p.member.ReceiveMessage(protocol.Decode(data)) {
			h.end(now, p, brokeProtocol)
			return protocol.Malformed
		}
	}
	if p.member != nil {
		p.member.NoteMail()
	}
	p.conn.Flush(now)
	return protocol.Taken
}

// Advance runs the ticks, repeats and timeouts that are due.
func (h *Hall) Advance(now clock.Instant) {
	if now < h.Deadline() {
		return
	}
	h.Room.Advance(now)
	h.swept(now)
	for _, p := range slices.Backward(h.peers) { // ending one moves only those after it
		switch ending := p.overdue(now, h.timeout); {
		case p.refused && p.conn.Delivered():
			h.release(now, p, protocol.Ending{}, false)
		case ending != nil:
			h.end(now, p, *ending)
		case p.member != nil && p.member.Stuck():
			h.end(now, p, protocol.Ending{End: stats.Kicked, Text: "events have piled up: the client's link or byte rate cannot carry them, or it has stopped acknowledging"})
		default:
			p.conn.Flush(now)
		}
	}
}

// Deadline returns when to call Advance next.
func (h *Hall) Deadline() clock.Instant { return min(h.nextSweep, h.Room.Deadline()) }

// Gone returns the connections that have ended since the last call, for the door to forget.
func (h *Hall) Gone() (gone []Gone) {
	gone, h.gone = h.gone, nil
	return gone
}

// Idle reports whether there is no player, and no refusal on its way.
func (h *Hall) Idle() bool { return len(h.peers) == 0 && h.Room.Players() == 0 }

// HangUp ends the connections on a path that the driver knows to be gone for good.
func (h *Hall) HangUp(now clock.Instant, path conn.Path) {
	for _, p := range slices.Backward(h.peers) {
		if p.conn.Path() == path {
			h.release(now, p, protocol.Ending{End: stats.Left, Text: "the client's connection was closed"}, true)
		}
	}
}

// Kick ends a player's connection.
func (h *Hall) Kick(now clock.Instant, player ident.Player, reason string) error {
	at := slices.IndexFunc(h.peers, func(p *peer) bool { return p.member != nil && p.member.Player() == player })
	if at < 0 {
		return fmt.Errorf("player %d is not connected", player)
	}
	if err := protocol.CheckName("the reason", reason); err != nil {
		return err
	}
	h.end(now, h.peers[at], protocol.Ending{End: stats.Kicked, Text: WithReason("the server removed this player", reason)})
	return nil
}

// Close ends every connection. It steps nothing, so it suits a room whose step has failed.
func (h *Hall) Close(now clock.Instant, ending protocol.Ending) {
	for _, p := range slices.Backward(h.peers) {
		h.end(now, p, ending)
	}
}

// end tells the client why its connection is over, and releases it.
func (h *Hall) end(now clock.Instant, p *peer, ending protocol.Ending) {
	p.conn.End(now, ending)
	h.release(now, p, ending, ending.End == stats.Timeout)
}

func (h *Hall) release(now clock.Instant, p *peer, ending protocol.Ending, mayComeBack bool) {
	if p.member != nil {
		h.notify(p, h.Room.Leave(now, p.member, ending.End, mayComeBack), ending.Text)
	}
	h.peers, h.gone = slices.DeleteFunc(h.peers, func(other *peer) bool { return other == p }), append(h.gone, Gone{peer: p})
	delete(h.byID, p.id)
}

// Summary describes the room, without its clients.
func (h *Hall) Summary() *stats.Server {
	s := h.Room.Summary()
	h.AddTally(s)
	return s
}
