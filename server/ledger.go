package server

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/gate"
	"github.com/tickahead/tickahead/internal/queue"
)

// releaseMemory is longer than any join takes to decide.
const releaseMemory = 20 * time.Second

// ledger knows which room each account is in, until its handlers there have finished.
type ledger struct {
	held    map[string]holding
	byToken map[gate.TokenHash]string
	// released is when accounts lately were, and releases those accounts in order.
	released map[string]clock.Instant
	releases queue.Of[release]
}

type holding struct {
	room  *match
	token gate.TokenHash
}

type release struct {
	account string
	at      clock.Instant
}

func newLedger() ledger {
	return ledger{held: map[string]holding{}, byToken: map[gate.TokenHash]string{}, released: map[string]clock.Instant{}}
}

func (l *ledger) hold(account string, h holding) {
	delete(l.byToken, l.held[account].token)
	if l.held[account] = h; h.token != (gate.TokenHash{}) {
		l.byToken[h.token] = account
	}
}

func (l *ledger) release(now clock.Instant, account string) {
	delete(l.byToken, l.held[account].token)
	delete(l.held, account)
	l.released[account] = now
	for l.releases.Push(release{account, now}); now.Sub(l.releases.At(0).at) > releaseMemory; {
		if oldest := l.releases.Pop(); l.released[oldest.account] == oldest.at {
			delete(l.released, oldest.account)
		}
	}
}

func (l *ledger) releaseAll(now clock.Instant, room *match) {
	for account, h := range l.held {
		if h.room == room {
			l.release(now, account)
		}
	}
}

func (l *ledger) releasedSince(account string, since clock.Instant) bool {
	at, ok := l.released[account]
	return ok && at >= since
}

// RoomOf returns the room that an account is playing in, is awaited in or is leaving, or nil.
func (s *Server) RoomOf(account string) *Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h, ok := s.accounts.held[account]; ok {
		return s.rooms[h.room.name]
	}
	return nil
}
