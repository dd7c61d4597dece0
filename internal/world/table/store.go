package table

import (
	"slices"
	"unsafe"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// Store is a table with its row type erased.
//
// A game's world calls Bind once. A step then adds, finds, walks and removes entities,
// and the world calls Sweep when the step has returned, or Replace to load another tick.
// A removed entity keeps its place and its memory until Sweep, so that within one step
// no pointer goes bad and no ID is made twice.
//
// No operation may cost as much as the table is long, since a step may do it for every
// entity. So an add that would shift many entries is set aside (insert.go), and a walk jumps
// over each run of removed ones (remove.go). Finding and walking write nothing to the store.
// Otherwise it is not safe for concurrent use.
type Store struct {
	binding *Binding // nil only in the empty store
	running bool     // a game has bound it
	entries []Entry  // in ID order
	rows    pool
	moves   int // counts the times that entries have changed their indexes
	aside   aside
	spare   []Entry // memory for mergeAside
	live    int
	adds    int32 // since the last Sweep
	refused int   // adds since the last Sweep that found the table full
	owners  ownerIndex
	// peak is the most entries that a step has needed, and sincePeak counts the Sweeps since it rose.
	peak      int
	sincePeak int64
}

// Entry is one entity of a Store.
type Entry struct {
	ID   ident.ID
	slot slot
	// Jump is the low half of the tick of the entity's last teleport. A removed
	// entity has no use for that, so the last of a run of them has the run's length here.
	Jump int32
	// mark, for a live entity, is Store.adds just after it was added, or 0 if it is from an earlier step.
	// For a removed one it is runAhead, negated.
	mark int32
}

func (e *Entry) removed() bool { return e.mark < 0 }

// runAhead is 0 for a live entity. Otherwise at least that many entries from
// this one on are removed. For the first of a run it is the run's length.
func (e *Entry) runAhead() int32 { return max(0, -e.mark) }

// runBehind is 0 for a live entity, and the run's length for the last of a run.
func (e *Entry) runBehind() int32 {
	if e.removed() {
		return e.Jump
	}
	return 0
}

// Binding ties a Store to the game that runs it.
type Binding struct {
	Index       int
	Capacity    int
	HasOwner    bool
	OwnerOffset uintptr
	Mint        *ident.Mint
}

// Bind gives the store its capacity and its source of IDs.
func (s *Store) Bind(b *Binding) {
	s.binding = b
	s.running = true
}

// Running reports whether the store belongs to a game.
func (s *Store) Running() bool { return s.running }

func (s *Store) bound() *Binding {
	if s.binding == nil {
		return &unbound
	}
	return s.binding
}

// Len returns the number of live entities.
func (s *Store) Len() int { return s.live }

// Refused returns how many adds were refused since the last Sweep.
func (s *Store) Refused() int { return s.refused }

// Cap returns the most entities that Add allows.
func (s *Store) Cap() int { return s.bound().Capacity }

// Owner returns the owner field of row, or nobody if the table has none.
func (s *Store) Owner(row unsafe.Pointer) ident.Player {
	b := s.bound()
	if !b.HasOwner {
		return 0
	}
	return *(*ident.Player)(unsafe.Add(row, b.OwnerOffset))
}

// Row returns the memory of one of the store's entities.
func (s *Store) Row(e *Entry) unsafe.Pointer { return s.rows.row(e.slot) }

func (s *Store) search(id ident.ID) (at int, found bool) {
	low, high := 0, len(s.entries)
	for low < high {
		if middle := (low + high) / 2; s.entries[middle].ID.Less(id) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(s.entries) && s.entries[low].ID == id
}

// Find returns the live entry with that ID, or nil. It is valid until the next Add or Remove.
func (s *Store) Find(id ident.ID) *Entry {
	at, found := s.search(id)
	switch {
	case found && !s.entries[at].removed():
		return &s.entries[at]
	case s.aside.Len() > 0:
		return s.aside.find(id)
	}
	return nil
}

// Sweep ends a step. It frees the removed rows, and returns the live entries
// and how many adds were refused.
func (s *Store) Sweep() (entries []Entry, refused int) {
	s.notePeak()
	if s.adds > 0 || s.live < len(s.entries) {
		s.mergeAside()
		s.rows.free = slices.Grow(s.rows.free, len(s.entries)-s.live+len(s.aside.removed))
		s.rows.free = append(s.rows.free, s.aside.removed...)
		s.aside.removed = s.aside.removed[:0]
		clear(s.aside.nextCount)
		s.moves++
		entries = s.entries
		kept := 0
		for i := range entries {
			if entries[i].removed() {
				s.rows.release(entries[i].slot)
				continue
			}
			entries[kept] = entries[i]
			entries[kept].mark = 0
			kept++
		}
		s.entries = entries[:kept]
		s.adds = 0
	}
	s.trim()
	refused = s.refused
	s.refused = 0
	s.owners.built = false
	return s.entries, refused
}

// Entries returns those of the latest Sweep or Replace. Nothing may have been added or removed since.
func (s *Store) Entries() []Entry { return s.entries }

// Replace makes the store hold exactly ids, which are in order, and returns
// their entries. An entity that was there keeps its row; a new one starts as zero.
func (s *Store) Replace(ids []ident.ID) []Entry {
	s.Sweep()
	s.keepOnly(ids)
	old := len(s.entries)
	s.reserve(len(ids) - old)
	s.entries = s.entries[:len(ids)]
	// From the back, so that no entry is overwritten before it has moved.
	for i := len(ids) - 1; i >= old; i-- {
		if old > 0 && s.entries[old-1].ID == ids[i] {
			old--
			s.entries[i] = s.entries[old]
			continue
		}
		at := s.rows.take()
		s.rows.wipe(s.rows.row(at))
		s.entries[i] = Entry{ID: ids[i], slot: at}
	}
	s.moves++
	s.live = len(ids)
	return s.entries
}

// keepOnly frees the entities that are not among ids.
func (s *Store) keepOnly(ids []ident.ID) {
	kept := 0
	for i := range s.entries {
		e := &s.entries[i]
		for len(ids) > 0 && ids[0] != e.ID && ids[0].Less(e.ID) {
			ids = ids[1:]
		}
		if len(ids) == 0 || ids[0] != e.ID {
			s.rows.release(e.slot)
			continue
		}
		if kept != i {
			s.entries[kept] = *e
		}
		kept++
		ids = ids[1:]
	}
	s.entries = s.entries[:kept]
}
