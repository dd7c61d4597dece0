package server

import (
	"net/netip"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
)

// Ban keeps a range of addresses out.
type Ban struct {
	Addresses netip.Prefix `json:"addresses"`
	// Reason is told to those who are kept out. It can be up to 128 bytes.
	Reason string `json:"reason"`
	// Until is when it ends. With zero it lasts as long as the server.
	Until time.Time `json:"until,omitzero"`
}

// Ban kicks the players at the addresses, and refuses their joins as
// unauthorized. It replaces a ban of the same addresses. There can be 10,000.
func (s *Server) Ban(ban Ban) error {
	var length time.Duration
	if !ban.Until.IsZero() {
		length = max(1, time.Until(ban.Until))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	made, err := s.door.Ban(s.now(), ban.Addresses, length, ban.Reason)
	if err != nil {
		return failure(err)
	}
	for _, room := range s.openRooms() {
		room.inboxMu.Lock()
		room.bans = append(room.bans, made)
		room.inboxMu.Unlock()
		room.stir()
	}
	return nil
}

// Unban lifts the ban of just those addresses, and reports whether there was one.
func (s *Server) Unban(addresses netip.Prefix) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.door.Unban(s.now(), addresses)
}

// Bans returns the bans in force, oldest first.
func (s *Server) Bans() (bans []Ban) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, wall := s.now(), time.Now()
	for _, b := range s.door.Bans(now) {
		ban := Ban{Addresses: b.Addresses, Reason: b.Reason}
		if b.Until != clock.Never {
			ban.Until = wall.Add(b.Until.Sub(now)).Round(time.Millisecond)
		}
		bans = append(bans, ban)
	}
	return bans
}
