package table

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// ownerIndex lets every player's Sight find its entities without walking all of
// them. It is not used during a step, which can change an owner through any pointer.
// It leaves out what nobody owns, which is most of a large world.
type ownerIndex struct {
	built bool // since the last Sweep
	// keys is sorted. Each has an owner in its high half, and an index into entries in its low half.
	keys []uint64
}

// OwnedCursor walks the entities of one owner.
type OwnedCursor struct {
	Cursor
	owner   ident.Player
	indexed bool
}

// WalkOwned returns a cursor before owner's first entity.
func (s *Store) WalkOwned(owner ident.Player) OwnedCursor {
	c := OwnedCursor{s.Walk(), owner, s.bound().Mint.Still && owner != 0}
	if !c.indexed {
		return c
	}
	x := &s.owners
	if !x.built {
		x.built = true
		x.keys = x.keys[:0]
		for i := range s.entries {
			if player := s.Owner(s.Row(&s.entries[i])); player != 0 {
				x.keys = append(x.keys, uint64(player)<<32|uint64(i))
			}
		}
		slices.Sort(x.keys)
	}
	c.next, _ = slices.BinarySearch(x.keys, uint64(owner)<<32)
	return c
}

// NextOwned is Next for such a cursor.
func (s *Store) NextOwned(c *OwnedCursor) bool {
	for !c.indexed && s.Next(&c.Cursor) {
		if s.Owner(c.Row) == c.owner {
			return true
		}
	}
	keys := s.owners.keys
	if !c.indexed || c.next == len(keys) || ident.Player(keys[c.next]>>32) != c.owner {
		return false
	}
	e := &s.entries[uint32(keys[c.next])]
	c.ID = e.ID
	c.Row = s.Row(e)
	c.next++
	return true
}
