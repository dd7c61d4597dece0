package directory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/lobby/message"
)

// room is one that its server has reported, or that will open when the first of its seats is used.
type room struct {
	message.Room
	server *server
	invite string
	// held counts the seats that have been neither used nor lapsed.
	held int
	// open says that the latest heartbeat had it.
	open bool
	// matched says that the queue has put a match in it. That lasts until it is empty.
	matched bool
}

func (r *room) taken() int { return r.Players + r.held }

// free is zero for a room that has closed and that no join can open.
func (r *room) free() int {
	if !r.open && r.server.MaxRooms == 0 {
		return 0
	}
	return max(0, r.MaxPlayers-r.taken())
}

func (r *room) public() bool { return !r.matched && !message.NeedsSeat(r.Name) }

func fullestFirst(a, b *room) int {
	return cmp.Or(cmp.Compare(b.taken(), a.taken()), strings.Compare(a.Name, b.Name))
}

// invites finds rooms by their codes.
type invites struct {
	derive func(address, room string) string
	rooms  map[string]*room
	saved  map[string]savedRoom
}

// rooms is one server's. It keeps the public ones that have a free place in
// order, so that a join looks at about one room of each server.
type rooms struct {
	owner   *server
	invites *invites
	byName  map[string]*room
	// savedInvites has the invite of each saved room, by its name.
	savedInvites map[string]string
	// vacant has the fullest first, and places is the sum of their free places.
	vacant []*room
	places int
	// players and held are sums over all rooms.
	players, held int
	// labelled says that some room has labels of its own.
	labelled bool
}

func newRooms(owner *server, invites *invites) rooms {
	return rooms{owner: owner, invites: invites, byName: map[string]*room{}}
}

// ensure returns the room of that name. One that is new has the size that a join would open it with.
func (t *rooms) ensure(name string) *room {
	r := t.byName[name]
	if r == nil {
		r = &room{Room: message.Room{Name: name, MaxPlayers: t.owner.RoomSize}, server: t.owner}
		r.invite = t.invites.derive(t.owner.Address, name)
		t.byName[name] = r
		t.invites.rooms[r.invite] = r
	}
	return r
}

// report takes the rooms of a heartbeat.
func (t *rooms) report(reported []message.Room) {
	for _, r := range t.byName {
		r.open = false
		r.Players = 0
	}
	t.players = 0
	t.labelled = false
	for _, state := range reported {
		r := t.ensure(state.Name)
		r.Room = state
		r.open = true
		t.players += state.Players
		t.labelled = t.labelled || len(state.Labels) > 0
	}
	t.vacant = t.vacant[:0]
	t.places = 0
	for _, r := range t.byName {
		if t.settle(r) {
			t.vacant = append(t.vacant, r)
			t.places += r.free()
		}
	}
	slices.SortFunc(t.vacant, fullestFirst)
}

// hold changes a room's held seats by that many. With matched it also keeps others out of the room.
func (t *rooms) hold(r *room, seats int, matched bool) {
	if index, found := slices.BinarySearchFunc(t.vacant, r, fullestFirst); found {
		t.vacant = slices.Delete(t.vacant, index, index+1)
		t.places -= r.free()
	}
	r.held += seats
	t.held += seats
	r.matched = r.matched || matched
	if t.settle(r) {
		index, _ := slices.BinarySearchFunc(t.vacant, r, fullestFirst)
		t.vacant = slices.Insert(t.vacant, index, r)
		t.places += r.free()
	}
}

// settle forgets a room that is neither open nor awaited, and reports whether the room belongs in vacant.
func (t *rooms) settle(r *room) (vacant bool) {
	if r.taken() == 0 {
		r.matched = false
	}
	if r.open || r.held > 0 {
		return r.public() && r.free() > 0
	}
	delete(t.byName, r.Name)
	if t.invites.rooms[r.invite] == r { // a later run at the same address has the same codes
		delete(t.invites.rooms, r.invite)
	}
	return false
}
