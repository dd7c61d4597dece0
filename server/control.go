package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickahead/tickahead/internal/clock"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Report describes the server, its clients, and the last 1,024 that have left.
func (s *Server) Report() stats.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	report := s.gate.Report(s.now())
	phases := report.Server.Phases
	phases.ReceiveMs, phases.SendMs = clock.Milliseconds(s.receiving), clock.Milliseconds(s.sending)
	return report
}

// Send sends a message to the players, or with none to everyone. It gives a
// server command to the next tick, once for each player, or with none for nobody.
//
// A player who has gone, or whose queue is full, is an error that does not stop
// the sending to the others. The second matches [tickahead.ErrQueueFull].
func (s *Server) Send(parcel tickahead.Parcel, to ...tickahead.PlayerID) error {
	opened, err := s.game.Open(parcel, step.ServerCommand)
	if err != nil {
		return failure(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return failure(errors.New("it has been closed"))
	}
	defer s.flush()
	return failure(s.room.Send(s.now(), opened, to))
}

// Transfers lists the reliable messages that are on their way to or from a player.
func (s *Server) Transfers(player tickahead.PlayerID) []stats.Transfer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.room.Transfers(ident.Player(player))
}

// ForceOffset fixes one player's margin, as [Config.ForcedOffset] does for all,
// or with nil leaves it to the client again.
func (s *Server) ForceOffset(player tickahead.PlayerID, offset *time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return failure(s.room.ForceOffset(ident.Player(player), offset))
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("server: %w", err)
}
