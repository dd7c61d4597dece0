package netsim

import (
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/world/bind"
)

const ipv4HeaderBytes = 28

// network is the server, the clients and the packets between them, with the
// game's types erased. The server's clock is the simulation's.
//
// Everything happens in run, on the caller's goroutine. It takes whichever is due
// first, the server's deadline or the next event, and moves the time straight to that.
// Each packet that the server or a [node] then sends becomes an event for each time
// at which its link delivers it.
type network struct {
	game   *bind.Game
	hooks  servercore.Hooks
	random *rand.ChaCha8
	now    time.Duration

	gate         *gate.Gate
	stalledUntil time.Duration
	nodes        []*node
	byAddress    map[netip.AddrPort]*node
	agenda       agenda
	arrivals     []time.Duration // scratch

	log       serverLog
	sniffer   *sniffer
	recording recording
	bits      bitCount
	probes
}

// probes let this package's tests see the packets. Each may be nil.
type probes struct {
	// tap sees each packet as it is sent, and returns whether it goes on.
	tap func(n *node, direction Direction, payload []byte) bool
	// opened sees each packet after a client has received it, and so decrypted it in place.
	opened func(n *node, payload []byte)
	// served does the same for the server.
	served func(payload []byte)
	// runJob is handed the server's jobs, which would otherwise run at once.
	runJob func(job func())
}

func newNetwork(game *bind.Game, hooks servercore.Hooks, match Match) (*network, error) {
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], match.Seed)
	n := &network{game: game, hooks: hooks, random: rand.NewChaCha8(seed), byAddress: map[netip.AddrPort]*node{}}
	n.sniffer = newSniffer(match)
	return n, n.startServer(match)
}

func (n *network) startJob(job func()) {
	if n.runJob != nil {
		n.runJob(job)
	} else {
		job()
	}
}

// startServer replaces any that was running, as a new process would.
func (n *network) startServer(match Match) error {
	config, err := gate.FromServerConfig(match.Server)
	if err != nil {
		return err
	}
	if config.Room.MaxPlayers == 0 && match.places() > servercore.DefaultMaxPlayers {
		config.Room.MaxPlayers = min(match.places(), servercore.MaxPlayers)
	}
	config.Room.Hooks = n.hooks
	if match.Record != nil || match.Server.Record != nil {
		config.Room.Recorder = n.recording.start(&match)
	}
	config.Random = n.random
	config.Seats = n.newSeatChecker()
	config.Tools = servercore.Tools{Run: n.startJob}
	n.log.logger = match.Server.Logger
	if n.log.logger != nil {
		config.Notify = n.log.note
	}
	started, err := gate.New(clock.Instant(n.now), n.game, config)
	if err != nil {
		return err
	}
	n.gate = started
	if match.CountBits {
		n.bits.tally = n.room().CountBits()
	}
	return n.room().MakeHandlers(host{n})
}

func (n *network) room() *servercore.Room { return n.gate.Room() }

func (n *network) run(d time.Duration) {
	end := n.now + min(max(0, d), maxDuration)
	for {
		serverAt := max(time.Duration(n.gate.Deadline()), n.stalledUntil, n.now)
		switch {
		case n.gate.Connections.CloseDue() && n.stalledUntil <= n.now:
			n.runGame(n.gate.Connections.Advance)
		case n.agenda.dueBy(min(serverAt, end)):
			n.handle(n.agenda.take())
		case serverAt <= end:
			n.now = serverAt
			n.runGame(func(now clock.Instant) { n.gate.Advance(now) })
		default:
			n.now = end
			return
		}
	}
}

func (n *network) handle(e *event) {
	n.now = e.at
	switch {
	case e.direction == Up && n.now < n.stalledUntil:
		n.agenda.postpone(e, n.stalledUntil)
		return
	case e.direction == Up:
		n.sniffer.arrive(n.now, e)
		n.runGame(func(now clock.Instant) { n.gate.Receive(now, e.from, e.payload) })
		if n.served != nil {
			n.served(e.payload)
		}
	case e.direction == Down:
		e.node.receive(e.payload)
		if n.opened != nil {
			n.opened(e.node, e.payload)
		}
	case e.at == e.node.wakeAt: // otherwise an earlier wake has replaced it
		e.node.wake()
	}
	n.agenda.reuse(e)
}

func (n *network) sendOutgoing() {
	for _, packet := range n.gate.Outgoing() {
		if node := n.byAddress[packet.To.Remote]; node != nil {
			n.bits.bytesDown += int64(len(packet.Payload) + ipv4HeaderBytes)
			n.send(node, Down, packet.Payload)
		}
	}
}

func (n *network) send(node *node, direction Direction, payload []byte) {
	if n.tap != nil && !n.tap(node, direction, payload) {
		return
	}
	id := n.sniffer.depart(n.now, node, direction, payload)
	conditions := node.link.conditions(n.now, direction)
	n.arrivals = node.paths[direction].Send(n.arrivals[:0], n.now, len(payload), &conditions)
	for _, at := range n.arrivals {
		n.agenda.add(at, node, direction, payload).ipID = id
	}
}
