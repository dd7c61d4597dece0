package server

import (
	"bytes"

	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
)

// inboxPackets is how many may wait for a room that is busy: two from each of the
// most players that it can have, and 10 MB at most. More are dropped as busy.
const inboxPackets = 2 * servercore.MaxPlayers

// deliver takes packets at once if the room is idle, and otherwise leaves copies for it.
func (m *match) deliver(parcels []parcel) {
	if m.lock.tryLock() {
		defer m.lock.Unlock()
		m.openInbox()
		m.open(parcels)
		if m.flush(); len(m.events) > 0 {
			m.stir()
		}
		return
	}
	m.inboxMu.Lock()
	defer m.inboxMu.Unlock()
	for _, p := range parcels {
		if len(m.inbox) == inboxPackets {
			m.crowded++
			continue
		}
		// A slot keeps its memory, so that a steady tick allocates nothing.
		if slot := len(m.inbox); slot < cap(m.inbox) && p.payload != nil {
			p.payload = append(m.inbox[:slot+1][slot].payload[:0], p.payload...)
		} else {
			p.payload = bytes.Clone(p.payload)
		}
		m.inbox = append(m.inbox, p)
	}
	m.stir()
}

func (m *match) openInbox() {
	m.inboxMu.Lock()
	m.inbox, m.opened = m.opened[:0], m.inbox
	bans, crowded := m.bans, m.crowded
	m.bans, m.crowded = nil, 0
	m.inboxMu.Unlock()
	m.hall.Count(protocol.Busy, crowded)
	m.open(m.opened)
	for _, ban := range bans {
		m.hall.Enforce(m.now(), ban)
	}
}

func (m *match) open(parcels []parcel) {
	if len(parcels) == 0 {
		return
	}
	began := m.server.now()
	for _, p := range parcels {
		if m.latest = max(m.latest, p.at); p.payload == nil {
			m.hall.HangUp(m.latest, p.from)
		} else {
			m.hall.Receive(m.latest, p.from, p.payload)
		}
	}
	m.hall.Room.Spent(m.server.now().Sub(began), 0)
}
