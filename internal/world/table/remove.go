package table

import "github.com/tickahead/tickahead/internal/base/ident"

// Remove removes an entity, and reports whether it was there.
func (s *Store) Remove(id ident.ID) bool {
	if at, found := s.search(id); found && !s.entries[at].removed() {
		s.markRemoved(at)
		s.live--
		return true
	}
	e, found := s.aside.Delete(placeOf(id))
	if found {
		s.aside.removed = append(s.aside.removed, e.slot)
		s.live--
	}
	return found
}

// markRemoved makes one run of a live entry and the runs on either side of it. Without
// runs, a game that evicts its oldest entity for each add would walk past all earlier evictions.
func (s *Store) markRemoved(at int) {
	var behind, ahead int32
	if at > 0 {
		behind = s.entries[at-1].runBehind()
	}
	if at+1 < len(s.entries) {
		ahead = s.entries[at+1].runAhead()
	}
	s.entries[at].mark = -1 - ahead
	s.setRun(at-int(behind), behind+1+ahead)
}

// setRun gives both ends of a run of removed entries its length.
func (s *Store) setRun(first int, length int32) {
	s.entries[first].mark = -length
	s.entries[first+int(length)-1].Jump = length
}

// splitsRun reports whether an entry that is inserted at that index would be inside a run.
func (s *Store) splitsRun(at int) bool {
	return at > 0 && s.entries[at-1].removed() && s.entries[at].removed()
}

// measureRuns sets the lengths of all runs anew.
func (s *Store) measureRuns() {
	var length int32
	for at := len(s.entries) - 1; at >= 0; at-- {
		if !s.entries[at].removed() {
			length = 0
			continue
		}
		length++
		s.setRun(at, length)
	}
}

// Clear removes every entity.
func (s *Store) Clear() {
	if s.live == 0 {
		return
	}
	for at := 0; at < len(s.entries); {
		e := &s.entries[at]
		e.mark = min(-1, e.mark)
		at += int(e.runAhead())
	}
	if length := len(s.entries); length > 0 {
		s.setRun(0, int32(length))
	}
	s.spare = s.aside.AppendTo(s.spare[:0])
	s.aside.Clear()
	for _, e := range s.spare {
		s.aside.removed = append(s.aside.removed, e.slot)
	}
	s.live = 0
}
