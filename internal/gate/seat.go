package gate

import (
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/stats"
)

// A token's first connection is alive if it is heard inFlight after the second
// has come, and dead after deadSilence, which is ten keep-alives.
const inFlight, deadSilence = 500 * time.Millisecond, time.Second

// Claim is what a join can do about its account's hold on a room.
type Claim uint8

// The claims.
const (
	Free   Claim = iota // there is no hold
	Resume              // it can have the player
	Wait                // the account is leaving, or its token's connection may be dead
	InUse               // its token's connection is alive
)

// TokenInUse refuses a join whose claim is InUse.
var TokenInUse = protocol.Ending{End: stats.Unauthorized, Text: "the token is in use by another connection"}

var replaced = protocol.Ending{End: stats.Kicked, Text: "the account has joined from somewhere else"}

func (h *Hall) peerOf(m *servercore.Member) *peer {
	return h.peers[slices.IndexFunc(h.peers, func(p *peer) bool { return p.member == m })]
}

// Claim gives an account to its newest connection, unless that has the token of one that lives.
func (h *Hall) Claim(now clock.Instant, k *Knock, account string) Claim {
	switch hold, member := h.Room.Hold(account); hold {
	case servercore.Absent:
		return Free
	case servercore.Leaving:
		return Wait
	case servercore.Playing:
		switch p := h.peerOf(member); {
		case k.Token == TokenHash{} || k.Token != p.token:
		case p.conn.HeardAt().Sub(k.At) > inFlight:
			return InUse
		case now.Sub(p.conn.HeardAt()) < deadSilence+p.conn.Patience():
			return Wait
		}
	}
	return Resume
}

// Evict makes an account leave at once, for another room.
func (h *Hall) Evict(now clock.Instant, account string) {
	if hold, member := h.Room.Hold(account); hold == servercore.Playing {
		h.end(now, h.peerOf(member), replaced)
	}
	h.Room.Dismiss(account)
}

// Seat takes a join that the door has handed over, and whose claim is Free or
// Resume. It reports whether the room let it in, and otherwise tells it why not.
func (h *Hall) Seat(now clock.Instant, k *Knock, admission servercore.Admission) bool {
	p := k.peer
	p.knock, p.token = nil, k.Token
	p.conn.SetOutbox(&h.out)
	h.peers, h.byID[p.id] = append(h.peers, p), p
	if refusal := h.Room.Refusal(&k.Join, admission); refusal != nil {
		p.refuse(now, *refusal)
		h.notify(p, stats.Client{Name: k.Join.Name, Account: admission.Account, End: refusal.End}, refusal.Text)
		return false
	}
	if hold, member := h.Room.Hold(admission.Account); hold == servercore.Playing {
		old := h.peerOf(member)
		old.conn.End(now, replaced)
		h.release(now, old, replaced, true)
	}
	p.member = h.Room.Join(now, p.conn, &k.Join, admission)
	h.notify(p, p.member.Stats(now), "")
	return true
}
