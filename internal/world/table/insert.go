package table

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/ordered"
)

const (
	// maxShift is the most entries that an add moves to make room.
	maxShift = 64
	// Entities that are set aside are slower to walk, so they are merged in
	// once there is one for this many entries. Each thus pays for moving that many.
	entriesPerAside = 16
)

// aside holds new entities until they are merged into the store's entries. A tick's IDs
// are in order of owner, so adds for several owners in turn belong among earlier ones,
// and making room for each would cost as much as there have been adds.
type aside struct {
	ordered.Set[Entry]        // the live ones
	removed            []slot // the rows of the others, until Sweep
	// nextCount is by the first ID of a series. It remembers the numbers that were given
	// to removed entities, which have no entry to show it.
	nextCount map[ident.ID]uint32
}

func placeOf(id ident.ID) func(*Entry) int {
	return func(e *Entry) int { return e.ID.Compare(id) }
}

func (a *aside) find(id ident.ID) *Entry {
	if _, e := a.Seek(placeOf(id)); e != nil && e.ID == id {
		return e
	}
	return nil
}

// insert gives row an ID. Entities of one tick and owner are a series, numbered in the order of
// their adds, so it looks for the highest possible number and takes the one after its neighbour's.
func (s *Store) insert(row slot) (ident.ID, bool) {
	b := s.bound()
	first := ident.ID{Birth: b.Mint.Tick, Owner: s.Owner(s.rows.row(row)), Serial: uint32(b.Index) << ident.TableShift}
	if b.Mint.ServerOnly {
		first.Serial |= ident.ServerOnly
	}
	last := first
	last.Serial |= ident.MaxCount
	at, exhausted := s.search(last)
	var count uint32
	if at > 0 && !s.entries[at-1].ID.Less(first) {
		count = s.entries[at-1].ID.Serial&ident.MaxCount + 1
	}
	if len(s.aside.nextCount) > 0 {
		count = max(count, s.aside.nextCount[first])
	}
	if exhausted || count > ident.MaxCount || s.live >= b.Capacity {
		s.rows.release(row)
		s.refused++
		return ident.ID{}, false
	}
	s.adds++
	s.live++
	e := Entry{ID: first, slot: row, mark: s.adds}
	e.ID.Serial |= count
	s.reserve(1)
	switch {
	case at == len(s.entries):
		s.entries = append(s.entries, e)
	case len(s.entries)-at <= maxShift && !s.splitsRun(at):
		s.entries = slices.Insert(s.entries, at, e)
		s.moves++
	default:
		s.setAside(e, first)
	}
	return e.ID, true
}

// reserve makes room for more entries. append grows a long slice by only a quarter, so a
// step that fills a large table would leave four times its size to the garbage collector.
// This doubles it and, up to the table's capacity, leaves room for the step to go on adding.
func (s *Store) reserve(more int) {
	if len(s.entries)+more > cap(s.entries) {
		doubled := 2*len(s.entries) + more
		length := max(doubled, min(doubled+2*int(s.adds), s.Cap()))
		s.entries = append(make([]Entry, 0, length), s.entries...)
	}
}

// trim gives back most of the room that reserve has left in a large table. It waits until the table has
// stopped growing, since one that fills over many steps would otherwise be copied back and forth.
func (s *Store) trim() {
	const leastRoom, restingSteps = 256, 16
	s.sincePeak++
	if length := s.peak + max(leastRoom, s.peak/16); s.sincePeak > restingSteps && cap(s.entries) > 2*leastRoom+length {
		s.entries = append(make([]Entry, 0, length), s.entries...)
	}
}

// notePeak is called while the entries still have those that a step has removed.
func (s *Store) notePeak() {
	if length := len(s.entries) + s.aside.Len(); length > s.peak {
		s.peak = length
		s.sincePeak = 0
	}
}

// setAside adds an entity whose series begins with first.
func (s *Store) setAside(e Entry, first ident.ID) {
	a := &s.aside
	if a.nextCount == nil {
		a.nextCount = map[ident.ID]uint32{}
	}
	a.nextCount[first] = e.ID.Serial&ident.MaxCount + 1
	a.Insert(e, placeOf(e.ID))
	if a.Len()*entriesPerAside > len(s.entries) {
		s.mergeAside()
		s.measureRuns()
	}
}

// mergeAside moves the entities that are set aside into entries. The lengths of runs are wrong afterwards.
func (s *Store) mergeAside() {
	if s.aside.Len() == 0 {
		return
	}
	s.spare = s.aside.AppendTo(s.spare[:0])
	s.aside.Clear()
	s.moves++
	s.reserve(len(s.spare))
	old := len(s.entries)
	s.entries = append(s.entries, s.spare...)
	for rest := s.spare; len(rest) > 0; {
		to := &s.entries[old+len(rest)-1]
		if newest := &rest[len(rest)-1]; old > 0 && newest.ID.Less(s.entries[old-1].ID) {
			old--
			*to = s.entries[old]
		} else {
			*to = *newest
			rest = rest[:len(rest)-1]
		}
	}
}
