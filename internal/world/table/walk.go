package table

import (
	"unsafe"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// Cursor walks the entities that a Store had when the walk began.
type Cursor struct {
	ID  ident.ID
	Row unsafe.Pointer

	adds int32
	// next is the index of the first entry after ID, for as long as the store's moves is this one.
	next, moves int
	started     bool
	// aside says that entities which are set aside may be still to come. None comes before asideFrom.
	aside     bool
	asideFrom ident.ID
}

// Walk returns a cursor before the first entity.
func (s *Store) Walk() Cursor {
	return Cursor{adds: s.adds, moves: s.moves, aside: s.aside.Len() > 0, asideFrom: ident.ID{Birth: -1 << 63}}
}

// Next moves c to the next live entity, and reports whether there is one.
func (s *Store) Next(c *Cursor) bool {
	// The usual case is kept free of calls, which makes it quicker.
	if c.moves == s.moves && !c.aside && c.next < len(s.entries) {
		if e := &s.entries[c.next]; !e.removed() && e.mark <= c.adds {
			c.next++
			s.visit(c, e)
			return true
		}
	}
	return s.seekNext(c)
}

func (s *Store) seekNext(c *Cursor) bool {
	if c.moves != s.moves {
		s.resume(c)
	}
	for c.next < len(s.entries) {
		e := &s.entries[c.next]
		if e.removed() || e.mark > c.adds {
			c.next += max(1, int(e.runAhead()))
			continue
		}
		if c.aside && s.nextAside(c, e) {
			return true
		}
		c.next++
		s.visit(c, e)
		return true
	}
	return c.aside && s.nextAside(c, nil)
}

func (s *Store) visit(c *Cursor, e *Entry) {
	c.ID = e.ID
	c.Row = s.Row(e)
	c.started = true
}

// resume finds c's place again after the entries have moved.
func (s *Store) resume(c *Cursor) {
	c.moves = s.moves
	c.next = 0
	if c.started {
		at, found := s.search(c.ID)
		c.next = at
		if found {
			c.next++
		}
	}
}

// nextAside moves c to the next entity that is set aside, if that comes before limit or limit is nil.
func (s *Store) nextAside(c *Cursor, limit *Entry) bool {
	if limit != nil && limit.ID.Less(c.asideFrom) {
		return false
	}
	_, e := s.aside.Seek(placeOf(c.asideFrom))
	if e != nil && (e.mark > c.adds || c.started && !c.ID.Less(e.ID)) {
		e = s.asideAfter(e.ID, c.adds)
	}
	if e == nil {
		c.aside = false
		return false
	}
	c.asideFrom = e.ID
	if limit != nil && limit.ID.Less(e.ID) {
		return false
	}
	s.visit(c, e)
	return true
}

// asideAfter returns the first entity after id that is set aside and was among the first adds, or nil.
func (s *Store) asideAfter(id ident.ID, adds int32) *Entry {
	for {
		_, e := s.aside.Seek(func(e *Entry) int {
			if id.Less(e.ID) {
				return 1
			}
			return -1
		})
		if e == nil || e.mark <= adds {
			return e
		}
		id = e.ID
	}
}
