package servercore

import (
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// missedSight finds who would have seen an event's entity that the game's Sight has missed.
// Sight runs only after each new tick, so it misses one that comes and goes within a tick or a rewind.
//
// For each final tick with events, call find and then saw. If there are such entities, find
// runs Sight on the worlds before and after the tick, where those have one. For one
// that is in neither, it runs Sight on the latter with all that the tick has removed put back.
type missedSight struct {
	// ids is the entities, in order. Each member's sight.missed says which of them it would have seen.
	ids []ident.ID

	// These are nil until they are needed.
	sight    *repeatedSight
	restored *state.Frame

	// Scratch:
	merged state.Rows
	hidden []ident.Player
}

func (s *missedSight) find(r *Room, tick ident.Tick, events *step.Events) {
	s.ids = s.ids[:0]
	if r.sight.world == nil || len(r.roster.members)+len(r.roster.departing) == 0 {
		return
	}
	for _, target := range events.Targets() {
		if r.sight.world.Missed(target.Entity, tick) {
			s.ids = append(s.ids, target.Entity)
		}
	}
	if len(s.ids) == 0 {
		return
	}
	slices.SortFunc(s.ids, ident.ID.Compare)
	s.ids = slices.Compact(s.ids)
	r.roster.eachListener(func(m *Member) {
		m.sight.missed = slices.Grow(m.sight.missed[:0], len(s.ids))[:len(s.ids)]
		clear(m.sight.missed)
	})
	s.askGame(r, tick)
}

// saw reports whether a member would have seen an entity that Sight has missed.
func (s *missedSight) saw(m *Member, id ident.ID) bool {
	at, found := slices.BinarySearchFunc(s.ids, id, ident.ID.Compare)
	return found && m.sight.missed[at]
}

// askGame outlives a panic in Sight, which may be shown a world that the step would never leave. That costs only the events.
func (s *missedSight) askGame(r *Room, tick ident.Tick) {
	defer func() {
		if value := recover(); value != nil {
			s.sight = nil
			r.warnings.addSightPanic(tick, fmt.Sprint(value))
		}
	}()
	before, after := r.timeline.FrameAt(tick-1), r.timeline.FrameAt(tick)
	if before == nil || after == nil {
		return // a salvage has gone back that far
	}
	if s.isAnyIn(before.Tables) {
		s.look(r, tick-1, before, nil)
	}
	if s.isAnyIn(after.Tables) {
		s.look(r, tick, after, nil)
	}
	if brief := r.timeline.BriefAt(tick); len(brief) > 0 && s.isAnyIn(brief) {
		s.restore(r.game.Schema, before, after, brief)
		s.look(r, tick, s.restored, brief)
	}
}

func (s *missedSight) isAnyIn(tables []state.Rows) bool {
	return slices.ContainsFunc(s.ids, func(id ident.ID) bool { return holds(tables, id) })
}

func holds(tables []state.Rows, id ident.ID) bool {
	_, found := slices.BinarySearchFunc(tables[id.Table()].IDs, id, ident.ID.Compare)
	return found
}

// look runs Sight on a world. brief is nil, unless that is the restored one, which answers only for those entities.
//
// The step has not finished with a brief entity, and may have been yet to set or may have cleared whatever
// would hide it. So nobody sees it from whom its owner is hidden.
func (s *missedSight) look(r *Room, tick ident.Tick, world *state.Frame, brief []state.Rows) {
	if s.sight == nil {
		s.sight = newRepeatedSight(r.game, matchOf(r))
	}
	s.sight.look(tick, world, &r.roster)
	r.roster.eachListener(func(m *Member) {
		viewer := s.sight.byPlayer[m.seat.Player]
		if viewer == nil {
			return
		}
		s.hidden = viewer.AppendHiddenPlayers(s.hidden[:0])
		slices.Sort(s.hidden)
		for i, id := range s.ids {
			_, isOwnerHidden := slices.BinarySearch(s.hidden, id.Owner)
			if viewer.Has(id) && (brief == nil || holds(brief, id) && !isOwnerHidden) {
				m.sight.missed[i] = true
			}
		}
	})
}

// restore makes the world after a tick, as if that had removed nothing. The older
// entities come back too, since a brief one may refer to them, and its victim looks from one.
func (s *missedSight) restore(described *schema.Schema, before, after *state.Frame, brief []state.Rows) {
	if s.restored == nil {
		s.restored = state.NewFrame(described)
	}
	for t := range described.Tables {
		if described.Tables[t].Kind != schema.Entities {
			s.restored.Tables[t].CopyFrom(&after.Tables[t])
			continue
		}
		unite(&s.merged, &after.Tables[t], &before.Tables[t])
		unite(&s.restored.Tables[t], &s.merged, &brief[t])
	}
}

// unite sets dst to the entities of first, and those of second that first lacks.
func unite(dst, first, second *state.Rows) {
	dst.Width = first.Width
	dst.Reset()
	next := 0
	addFirst := func(end int) {
		dst.IDs = append(dst.IDs, first.IDs[next:end]...)
		dst.Values = append(dst.Values, first.Values[next*first.Width:end*first.Width]...)
		next = end
	}
	at := 0
	for i, id := range second.IDs {
		var found bool
		at, found = first.Seek(at, id)
		if !found {
			addFirst(at)
			dst.Append(id, second.Row(i))
		}
	}
	addFirst(len(first.IDs))
}
