package server

import (
	"cmp"
	"slices"

	"github.com/tickahead/tickahead/internal/base/measure"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/stats"
)

// roomTable is a server's rooms by name. A name is reserved while its room is being
// opened, which can be slow, and is then either filled or freed. It is under the server's lock.
type roomTable struct {
	byName map[string]*Room // nil for a name that is reserved
	limit  int
	// openers has the address whose join opened or woke each room.
	openers openers
	// opened counts the reservations, to number the rooms.
	opened uint64
	// retired is the sum of the rooms that have closed.
	retired stats.Server
}

func newRoomTable(maxRooms int) roomTable {
	return roomTable{byName: map[string]*Room{}, limit: cmp.Or(maxRooms, gate.DefaultMaxRooms)}
}

// reserve takes a name, and returns its room's number.
func (t *roomTable) reserve(name string) (number uint64, err error) {
	if _, taken := t.byName[name]; taken {
		return 0, ErrRoomExists
	}
	if len(t.byName) >= t.limit {
		return 0, ErrTooManyRooms
	}
	t.byName[name] = nil
	t.opened++
	return t.opened - 1, nil
}

func (t *roomTable) free(name string) {
	delete(t.byName, name)
	t.openers.remove(name)
}

// hold takes a name for which no room is to open, even if the table is full.
func (t *roomTable) hold(name string) error {
	if _, taken := t.byName[name]; taken {
		return ErrRoomExists
	}
	t.byName[name] = nil
	return nil
}

// fill gives a reserved name its room, or with nil frees it.
func (t *roomTable) fill(name string, room *Room) {
	if room == nil {
		t.free(name)
	} else {
		t.byName[name] = room
	}
}

// retire frees the name of a room that has ended, and keeps its counts.
func (t *roomTable) retire(name string, last *stats.Server) {
	t.free(name)
	measure.AddRoom(&t.retired, last, true)
}

// open returns the rooms, oldest first.
func (t *roomTable) open() []*Room {
	rooms := make([]*Room, 0, len(t.byName))
	for _, room := range t.byName {
		if room != nil {
			rooms = append(rooms, room)
		}
	}
	slices.SortFunc(rooms, func(a, b *Room) int { return cmp.Compare(a.number, b.number) })
	return rooms
}
