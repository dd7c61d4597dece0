package server

import (
	"net/netip"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/ident"
)

// Ban keeps a range of addresses out.
type Ban struct {
	Addresses netip.Prefix `json:"addresses"`
	// Reason is told to those who are kept out. It can be up to 128 bytes.
	Reason string `json:"reason"`
	// Until is when it ends. With zero it lasts as long as the server.
	Until time.Time `json:"until,omitzero"`
}

// Kick ends a player's connection, and tells it the reason, of up to 128 bytes. It can join again.
func (s *Server) Kick(player tickahead.PlayerID, reason string) error {
	return s.act(func() error { return s.gate.Kick(s.now(), ident.Player(player), reason) })
}

// Ban kicks the players at the addresses, and refuses their joins as
// unauthorized. It replaces a ban of the same addresses. There can be 10,000.
func (s *Server) Ban(ban Ban) error {
	var length time.Duration
	if !ban.Until.IsZero() {
		length = max(1, time.Until(ban.Until))
	}
	return s.act(func() error { return s.gate.Ban(s.now(), ban.Addresses, length, ban.Reason) })
}

// Unban lifts the ban of just those addresses, and reports whether there was one.
func (s *Server) Unban(addresses netip.Prefix) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gate.Unban(s.now(), addresses)
}

// Bans returns those in force, oldest first.
func (s *Server) Bans() (bans []Ban) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, wall := s.now(), time.Now()
	for _, b := range s.gate.Bans(now) {
		ban := Ban{Addresses: b.Addresses, Reason: b.Reason}
		if b.Until != clock.Never {
			ban.Until = wall.Add(b.Until.Sub(now)).Round(time.Millisecond)
		}
		bans = append(bans, ban)
	}
	return bans
}
