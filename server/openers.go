package server

import (
	"net/netip"

	"github.com/tickahead/tickahead/internal/lobby/message"
)

// minRoomsPerAddress lets one household or office use all of a small server.
const minRoomsPerAddress = 32

// An address may keep one saved room for each placesPerSave sleepers' places that are still free, and at
// least minSavesPerAddress. So a quiet server is generous to a campus, and a full one keeps its last places for newcomers.
const placesPerSave, minSavesPerAddress = 32, 16

// openers counts rooms against the addresses whose joins opened them. The zero value works.
type openers struct {
	byRoom map[string]netip.Prefix
	counts map[netip.Prefix]int
}

// charge is set, unless the address has its share already. A zero address has no limit.
func (o *openers) charge(room string, address netip.Prefix, share int) bool {
	if o.counts[address] >= share {
		return false
	}
	o.set(room, address)
	return true
}

// set counts a room against that address alone, or with a zero one against none.
func (o *openers) set(room string, address netip.Prefix) {
	o.remove(room)
	if !address.IsValid() {
		return
	}
	if o.byRoom == nil {
		o.byRoom = map[string]netip.Prefix{}
		o.counts = map[netip.Prefix]int{}
	}
	o.byRoom[room] = address
	o.counts[address]++
}

func (o *openers) remove(room string) {
	address, counted := o.byRoom[room]
	if !counted {
		return
	}
	delete(o.byRoom, room)
	o.counts[address]--
	if o.counts[address] == 0 {
		delete(o.counts, address)
	}
}

// chargeRoom counts a reserved name against an address until the name is freed. It reports false if
// the address has its share already, so that a quarter of the rooms are left for others.
func (s *Server) chargeRoom(name string, asker netip.Prefix) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rooms.openers.charge(name, asker, max(minRoomsPerAddress, s.rooms.limit*3/4))
}

// openerOf returns whom the save of a new room would be counted against. A lobby's match keeps
// nobody out, since it makes way, and a room that a signed token names was not its player's choice.
func (s *Server) openerOf(name string, asker netip.Prefix) netip.Prefix {
	if message.ForOneMatch(name) || s.config.TokenKey != nil {
		return netip.Prefix{}
	}
	return asker
}

// chargeSave counts a new room against an address for as long as the room is open or has a save.
func (s *Server) chargeSave(name string, opener netip.Prefix) bool {
	free := s.maxSleepers() - s.saves.asleep.countLasting()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saves.openers.charge(name, opener, max(minSavesPerAddress, free/placesPerSave))
}

// refundSave undoes chargeSave for a room that has left no save. The caller holds the name.
func (s *Server) refundSave(name string) {
	if folder := s.saves.folder; folder == nil || folder.hasSave(name) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saves.openers.remove(name)
}
