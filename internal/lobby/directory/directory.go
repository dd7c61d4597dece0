// Package directory is all that a lobby knows and decides: the servers, the seats that are
// held in their rooms, and the tickets that wait. It owns no socket, clock or goroutine.
package directory

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
)

// sweepGap is how often all servers and tickets are looked at, to forget the old ones.
const sweepGap = time.Second

// Config is what a directory needs from its driver.
type Config struct {
	// NewID returns text that nobody can guess, and Invite the code of a room.
	NewID  func() string
	Invite func(address, room string) string
	// Allocates says that a fleet's servers may be used only once an allocator has given them out.
	Allocates bool
	// OneServer says that the directory is a server's own, and so need not wait to hear of others.
	OneServer bool
	// Retired has the IDs of servers that will not come back, so that no name waits for them.
	Retired []string
	// Notify, if set, is told what an operator should know.
	Notify func(Notice)
}

// Fact is one change to a directory. One field is set.
//
// A fact stands alone, and matters for at most [FactLife]. So a lobby that applies only
// the recent facts can decide as well as one that has seen them all.
type Fact struct {
	Server *Server `json:",omitempty"`
	Grant  *Grant  `json:",omitempty"`
	Ticket *Ticket `json:",omitempty"`
	// Away repeats one of [Directory.Homes] that sends no heartbeats, for lobbies that have started since its last.
	Away *Server `json:",omitempty"`
	// Allocated is the ID of a server that an allocator has given out.
	Allocated string `json:",omitempty"`
}

// FactLife is longer than a server stays listed, a seat is held or a ticket is kept without a newer fact.
const FactLife = 45 * time.Second

// Directory is one lobby's copy of the state that several may share.
//
// The driver gives it the other lobbies' facts with Apply, and then calls Advance. Each method
// that decides something applies its own facts at once, and keeps them for TakeFacts. The driver
// must publish those before it acts on the result, and let no other lobby decide in between.
//
// Times are since 1970. It is not safe for concurrent use.
type Directory struct {
	config  Config
	servers servers
	holds   holds
	tickets tickets
	facts   []Fact
	sweptAt clock.Instant
	// knownSince is when it first ran, or the time of an earlier heartbeat from another lobby.
	knownSince clock.Instant
	// empty is the rooms for the last match, or nil if something else has changed since.
	empty *emptyRooms
}

// New returns a directory that knows nothing but the [Directory.Homes] of an earlier one.
func New(config Config, homes ...*Server) *Directory {
	holders := holders{}
	d := &Directory{config: config, servers: newServers(config.Invite), holds: newHolds(holders), tickets: newTickets(holders)}
	for _, home := range homes {
		d.servers.recall(home)
	}
	return d
}

// Apply takes a fact, which must not be changed afterwards.
func (d *Directory) Apply(fact Fact) {
	d.empty = nil
	switch {
	case fact.Server != nil:
		d.noteTime(fact.Server.HeardAt)
		d.servers.update(fact.Server)
		for _, id := range fact.Server.Arrived {
			d.holds.arrive(id)
		}
	case fact.Away != nil:
		d.servers.recall(fact.Away)
	case fact.Grant != nil:
		d.applyGrant(fact.Grant)
	case fact.Ticket != nil:
		d.tickets.update(fact.Ticket)
	default:
		if s := d.servers.byID[fact.Allocated]; s != nil {
			s.allocated = true
		}
	}
}

func (d *Directory) record(fact Fact) {
	d.Apply(fact)
	d.facts = append(d.facts, fact)
}

// TakeFacts returns the facts that this directory has made since the last call.
func (d *Directory) TakeFacts() []Fact {
	facts := d.facts
	d.facts = nil
	return facts
}

// Advance frees the seats that have lapsed, and forgets old servers and tickets.
func (d *Directory) Advance(now clock.Instant) {
	d.empty = nil
	d.noteTime(now)
	d.holds.expire(now)
	if now.Sub(d.sweptAt).Abs() >= sweepGap {
		d.sweptAt = now
		d.reviewAwaited(now)
		d.servers.sweep(now)
		d.tickets.sweep(now)
	}
}

// Counts is the size of a directory. All but Tickets and Away count only servers that are listed.
type Counts struct {
	Servers, Rooms, Players, HeldSeats, Tickets int
	// Away is the servers that have been silent for over a minute, and whose rooms' names wait for them.
	Away int
}

// Counts is for metrics.
func (d *Directory) Counts(now clock.Instant) Counts {
	counts := Counts{Tickets: d.tickets.waiting}
	for _, s := range d.servers.sorted {
		if s.takesJoins(now) {
			counts.Servers++
			counts.Rooms += len(s.Rooms)
			counts.Players += s.players
			counts.HeldSeats += s.held
		} else if s.missed && s.awaited(now) {
			counts.Away++
		}
	}
	return counts
}
