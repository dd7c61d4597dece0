package directory

import (
	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

// savedRoom is a room whose world is on a server's disk. While it sleeps it takes none of the server's rooms,
// and is in no list. A join that names it or has its invite must go to that server, which then opens it.
type savedRoom struct {
	server *server
	name   string
}

// reportSaved takes the saved rooms of a heartbeat.
func (t *rooms) reportSaved(saved map[string]int64) {
	before := t.savedInvites
	t.savedInvites = make(map[string]string, len(saved))
	for name := range saved {
		invite, known := before[name]
		if !known {
			invite = t.invites.derive(t.owner.Address, name)
		}
		t.savedInvites[name] = invite
		// The runs at one address have the same codes, and the latest to speak takes them.
		t.invites.saved[invite] = savedRoom{t.owner, name}
	}
	for name, invite := range before {
		if _, still := saved[name]; !still && t.invites.saved[invite].server == t.owner {
			delete(t.invites.saved, invite)
		}
	}
}

// named returns the server's room of that name, or nil. One that sleeps is as a seat would open it.
func (s *server) named(name string) *room {
	r := s.byName[name]
	if _, saved := s.Saved[name]; r != nil || !saved {
		return r
	}
	r = &room{Room: message.Room{Name: name}, server: s}
	if s.spareRooms() > 0 {
		r.MaxPlayers = s.RoomSize
	}
	return r
}

// find returns the room of an invite, open or asleep, or nil.
func (t *invites) find(now clock.Instant, code string) *room {
	saved, found := t.saved[code]
	if found && saved.server.keepsNames(now) {
		return saved.server.named(saved.name)
	}
	return t.rooms[code]
}
