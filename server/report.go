package server

import (
	"context"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/measure"
	"github.com/tickahead/tickahead/stats"
)

// reportPatience is how long a report waits for a room's tick to end.
const reportPatience = 500 * time.Millisecond

// look calls f under the lock, unless the room is stuck.
func (m *match) look(f func()) {
	if !m.lock.tryLock() {
		if m.server.now().Sub(clock.Instant(m.turnedAt.Load())) > maxStall {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), reportPatience)
		defer cancel()
		if !m.lock.lockUnless(ctx.Done()) {
			return
		}
	}
	defer m.lock.Unlock()
	f()
}

// Report describes the room, its clients, and the last 1,024 that have left. Its
// drops and ends include those from before a client is in any room. A room that
// is stuck in a step gives its last summary, and no clients.
func (m *match) Report() stats.Report {
	clients := []stats.Client{}
	m.look(func() {
		clients = m.hall.Room.Clients(m.now())
		m.summary.Store(m.hall.Summary())
	})
	return stats.Report{Clients: clients, Server: m.lastSummary()}
}

// Summary is the Server of Report, for a small part of its cost.
func (r *Room) Summary() stats.Server {
	r.look(func() { r.summary.Store(r.hall.Summary()) })
	return *r.lastSummary()
}

func (m *match) lastSummary() *stats.Server {
	last, summary := m.summary.Load(), new(stats.Server)
	*summary = *last
	summary.Measures.Phases = new(*last.Measures.Phases)
	summary.DroppedPackets, summary.Ends, summary.Measures.DroppedPackets = nil, nil, nil
	measure.AddTallies(summary, last)

	m.server.mu.Lock()
	defer m.server.mu.Unlock()
	m.server.door.AddTally(summary)
	return summary
}

// Bits says where the bits of those players' snapshots go, or with none of
// everyone's, the largest part first.
func (m *match) Bits(players ...tickahead.PlayerID) (parts []stats.Bits) {
	m.look(func() { parts = m.hall.Room.Bits(players) })
	return parts
}

// Totals sums all rooms. Its counts include the rooms that have closed, and its
// levels are those of the mean tick and the worst.
func (s *Server) Totals() stats.Server {
	sum := stats.Server{Name: s.config.Name, Game: s.game.Name, TickMs: s.summary.Load().TickMs}
	s.mu.Lock()
	rooms := s.openRooms()
	measure.AddRoom(&sum, &s.retired, true)
	s.door.AddTally(&sum)
	s.mu.Unlock()
	for _, room := range rooms {
		room.look(func() { room.summary.Store(room.hall.Summary()) })
		measure.AddRoom(&sum, room.summary.Load(), false)
	}
	return sum
}
