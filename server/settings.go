package server

import (
	"cmp"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/servercore"
)

// Settings is the fields of [Config] that can change during play.
type Settings struct {
	RewindWindow time.Duration
	ForcedOffset *time.Duration
	Rates        Rates
}

// Settings returns them as they are now.
func (s *Server) Settings() Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	config := s.room.Config()
	return Settings{cmp.Or(config.RewindWindow, NoRewind), servercore.CopyOffset(config.ForcedOffset), Rates(config.Rates)}
}

// SetRewindWindow changes [Config.RewindWindow].
func (s *Server) SetRewindWindow(window time.Duration) error {
	return s.act(func() error { return s.room.SetRewindWindow(window) })
}

// SetForcedOffset changes [Config.ForcedOffset], for the clients that are connected too.
func (s *Server) SetForcedOffset(offset *time.Duration) error {
	return s.act(func() error { return s.room.SetForcedOffset(offset) })
}

// ForceOffset fixes one player's margin, as [Config.ForcedOffset] does for all,
// or with nil leaves it to the client again.
func (s *Server) ForceOffset(player tickahead.PlayerID, offset *time.Duration) error {
	return s.act(func() error { return s.room.ForceOffset(ident.Player(player), offset) })
}
