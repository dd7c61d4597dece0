// Package gate is all of a server but its socket: it proves addresses, makes
// connections, admits them to rooms, routes their packets, and ends them. It
// owns no socket, clock or goroutine.
package gate

import (
	"cmp"
	"crypto/ecdh"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/measure"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/secure"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// DefaultRoom is the name of the room that every server has.
const DefaultRoom = ""

// sweepGap is the longest that a timeout or a repeat waits to be noticed.
const sweepGap = 50 * time.Millisecond

// Config sets up a gate. Key and Timeout are as in server.Config.
type Config struct {
	Key     *ecdh.PrivateKey
	Timeout time.Duration
	Room    servercore.Config

	// Random is the source of every key and secret.
	Random io.Reader
	servercore.Tools
	// Notify, if set, is told of each join, refusal and leave.
	Notify func(Event)
}

// Event is a client's join, with the end Connected, or its refusal or leave.
type Event struct {
	Client stats.Client
	Path   conn.Path
	Text   string
}

// Gate is not safe for concurrent use.
type Gate struct {
	config  Config
	cookies *secure.Cookies
	out     conn.Outbox
	drops   protocol.Drops

	quarters  measure.Quarters
	dropRates [len(protocol.Drops{})]measure.Count
	ends      map[stats.End]int64

	rooms []namedRoom
	bans  []Ban

	peers    []*peer // in order of arrival
	byID     map[uint32]*peer
	byHello  map[helloKey]*peer
	unseated int
	// left holds the last connections that said goodbye. The further copies of a
	// goodbye are no fault, and are not counted as one.
	left      [64]goodbye
	nextLeft  int
	handshake clock.Instant      // when the handshakes so far will have been paid for
	shares    [256]clock.Instant // the same for each bucket of addresses
	nextSweep clock.Instant
}

type goodbye struct {
	id    uint32
	until clock.Instant
}

const goodbyeLife = time.Second

type namedRoom struct {
	name string
	*servercore.Room
}

// New returns a gate with the default room running game.
func New(now clock.Instant, game *bind.Game, config Config) (*Gate, error) {
	if err := protocol.CheckTimeout("Timeout", config.Timeout); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, protocol.DefaultTimeout)
	if config.Key == nil {
		// GenerateKey would ignore Random, and a simulation must repeat.
		secret := make([]byte, 32)
		_, readErr := io.ReadFull(config.Random, secret)
		key, err := ecdh.X25519().NewPrivateKey(secret)
		if err = errors.Join(readErr, err); err != nil {
			return nil, err
		}
		config.Key = key
	}
	if config.Key.Curve() != ecdh.X25519() {
		return nil, fmt.Errorf("the Key is on the curve %v; make it with ecdh.X25519().GenerateKey", config.Key.Curve())
	}
	cookies, err := secure.NewCookies(config.Random)
	if err != nil {
		return nil, err
	}
	room, err := servercore.New(now, game, config.Room, config.Random, config.Tools)
	if err != nil {
		return nil, err
	}
	return &Gate{
		config: config, cookies: cookies, rooms: []namedRoom{{DefaultRoom, room}},
		byID: map[uint32]*peer{}, byHello: map[helloKey]*peer{}, handshake: now, nextSweep: now,
		quarters: measure.NewQuarters(now), ends: map[stats.End]int64{},
	}, nil
}

// PublicKey returns the key that clients may pin.
func (g *Gate) PublicKey() *ecdh.PublicKey { return g.config.Key.PublicKey() }

// Room returns the room of that name, or nil.
func (g *Gate) Room(name string) *servercore.Room {
	if at := slices.IndexFunc(g.rooms, func(r namedRoom) bool { return r.name == name }); at >= 0 {
		return g.rooms[at].Room
	}
	return nil
}

// Receive takes a datagram, which it may overwrite and does not keep.
func (g *Gate) Receive(now clock.Instant, from conn.Path, packet []byte) {
	g.drops[g.route(now, from, packet)]++
}

func (g *Gate) route(now clock.Instant, from conn.Path, packet []byte) protocol.Drop {
	if len(packet) > protocol.MaxPacket {
		return protocol.Oversized
	}
	if id, ok := secure.ConnectionID(packet); ok {
		if p := g.byID[id]; p != nil {
			return g.receiveSealed(now, p, from, packet)
		}
		if slices.ContainsFunc(g.left[:], func(b goodbye) bool { return b.id == id && now < b.until }) {
			return protocol.Taken
		}
		return protocol.UnknownConnection
	}
	if hello, ok := secure.ParseHello(packet); ok {
		return g.receiveHello(now, from, &hello)
	}
	return protocol.Malformed
}

// Advance runs the ticks, repeats and timeouts that are due.
func (g *Gate) Advance(now clock.Instant) {
	if now < g.Deadline() {
		return
	}
	for _, room := range g.rooms {
		room.Advance(now)
	}
	if g.nextSweep = now.Add(sweepGap); g.quarters.Ended(now) {
		for drop, total := range g.drops {
			g.dropRates[drop].Roll(int64(total))
		}
	}
	for _, p := range slices.Backward(g.peers) { // ending one moves only those after it
		g.sweep(now, p)
	}
}

// Deadline returns when to call Advance next.
func (g *Gate) Deadline() clock.Instant {
	deadline := g.nextSweep
	for _, room := range g.rooms {
		deadline = min(deadline, room.Deadline())
	}
	return deadline
}

// Outgoing returns the packets to send. They are valid until the gate is next called.
func (g *Gate) Outgoing() []conn.Packet { return g.out.Drain() }

// SendFailed counts packets that the driver could not send.
func (g *Gate) SendFailed(count int) { g.drops[protocol.SendFailed] += count }

// HangUp ends the connections on a path that the driver knows to be gone for good.
func (g *Gate) HangUp(now clock.Instant, path conn.Path) {
	for _, p := range slices.Backward(g.peers) {
		if p.conn.Path() == path {
			g.release(now, p, protocol.Ending{End: stats.Left, Text: "the client's connection was closed"})
		}
	}
}

// Close ends every connection, and steps the rooms until every leave is final.
func (g *Gate) Close(now clock.Instant) {
	for _, p := range slices.Backward(g.peers) {
		g.end(now, p, protocol.Ending{End: stats.ServerClosed, Text: "the server has shut down"})
	}
	for _, room := range g.rooms {
		room.Drain()
	}
}

// Report describes the default room.
func (g *Gate) Report(now clock.Instant) stats.Report {
	report := g.Room(DefaultRoom).Report(now)
	s := report.Server
	s.DroppedPackets, s.Ends, s.Measures.DroppedPackets = g.drops.ByName(), maps.Clone(g.ends), map[string]stats.Count{}
	for drop, total := range g.drops {
		if drop := protocol.Drop(drop); drop != protocol.Taken && total > 0 {
			s.Measures.DroppedPackets[drop.Name()] = g.dropRates[drop].Read(&g.quarters, int64(total))
		}
	}
	return report
}
