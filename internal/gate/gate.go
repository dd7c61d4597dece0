// Package gate is all of a server but its socket. It owns no socket, clock or goroutine.
//
// A [Door] takes every packet, and a [Hall] those of one room's connections. They
// share nothing, so a driver can give each a goroutine. A [Gate] is a door and
// one hall, for a driver that has just one.
package gate

import (
	"crypto/ecdh"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// DefaultRoom is the name of the room that a server starts with.
const DefaultRoom = ""

// MaxRooms is the most that a server can be set to have.
const MaxRooms = 16_384

// ShutDown ends the connections of a server that stops.
var ShutDown = protocol.Ending{End: stats.ServerClosed, Text: "the server has shut down"}

// NoRoom refuses a join to a room that is not open.
func NoRoom(name string) protocol.Ending {
	return protocol.Ending{End: stats.WrongGame, Text: fmt.Sprintf("the server has no room named %q", name)}
}

// Config sets up a gate. Key and Timeout are as in server.Config.
type Config struct {
	Key     *ecdh.PrivateKey
	Timeout time.Duration
	Rules
	Room servercore.Config

	// Random is the source of every key and secret.
	Random io.Reader
	servercore.Tools
	// Notify, if set, is told of each join, refusal and leave.
	Notify func(Event)
	// Admit, if set, decides a Gate's joins at once. It may change their names and rooms.
	Admit func(*Knock) (servercore.Admission, *protocol.Ending)
}

// Gate is not safe for concurrent use.
type Gate struct {
	*Door
	hall    *Hall
	waiting []waitingKnock
}

type waitingKnock struct {
	*Knock
	account string
}

// New returns a gate whose room runs game.
func New(now clock.Instant, game *bind.Game, config Config) (*Gate, error) {
	door, err := NewDoor(now, config)
	if err != nil {
		return nil, err
	}
	hall, err := door.NewHall(now, game, config)
	return &Gate{Door: door, hall: hall}, err
}

// Room returns the room.
func (g *Gate) Room() *servercore.Room { return g.hall.Room }

// Receive takes a datagram, which it may overwrite and does not keep.
func (g *Gate) Receive(now clock.Instant, from conn.Path, packet []byte) {
	if g.Door.Receive(now, from, packet) != nil {
		g.hall.Receive(now, from, packet)
	}
	for _, k := range g.Knocks() {
		g.decide(now, k)
	}
	g.collect(now)
}

func (g *Gate) decide(now clock.Instant, k *Knock) {
	var admission servercore.Admission
	var refusal *protocol.Ending
	if g.config.Admit != nil {
		admission, refusal = g.config.Admit(k)
	}
	switch claim := g.hall.Claim(now, k, admission.Account); {
	case refusal != nil:
		g.Refuse(now, k, *refusal)
	case k.Join.Room != DefaultRoom:
		g.Refuse(now, k, NoRoom(k.Join.Room))
	case claim == InUse:
		g.Refuse(now, k, TokenInUse)
	case claim == Wait:
		g.waiting = append(g.waiting, waitingKnock{k, admission.Account})
	case g.Hand(now, k, g.hall):
		g.hall.Seat(now, k, admission)
	}
}

func (g *Gate) collect(now clock.Instant) {
	for _, gone := range g.hall.Gone() {
		g.Forget(now, gone)
	}
	g.hall.Room.Released()
}

// Advance runs the ticks, repeats and timeouts that are due.
func (g *Gate) Advance(now clock.Instant) {
	g.hall.Advance(now)
	g.Door.Advance(now)
	for i, k := range slices.Backward(g.waiting) {
		if !g.Waiting(k.Knock) || g.hall.Claim(now, k.Knock, k.account) != Wait {
			if g.waiting = slices.Delete(g.waiting, i, i+1); g.Waiting(k.Knock) {
				g.decide(now, k.Knock)
			}
		}
	}
	g.collect(now)
}

// Deadline returns when to call Advance next.
func (g *Gate) Deadline() clock.Instant { return min(g.Door.Deadline(), g.hall.Deadline()) }

// Outgoing returns the packets to send. They are valid until the gate is next called.
func (g *Gate) Outgoing() []conn.Packet {
	g.out.MoveTo(&g.hall.out)
	return g.hall.Outgoing()
}

// Close ends every connection, and steps the room until every leave is final.
func (g *Gate) Close(now clock.Instant) {
	g.Door.Close(now, ShutDown)
	g.hall.Close(now, ShutDown)
	g.hall.Room.Drain()
	g.collect(now)
}

// Report describes the room.
func (g *Gate) Report(now clock.Instant) stats.Report {
	report := stats.Report{Clients: g.hall.Room.Clients(now), Server: g.hall.Summary()}
	g.AddTally(report.Server)
	return report
}
