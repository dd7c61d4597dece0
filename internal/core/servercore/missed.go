package servercore

import (
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// missedSight finds who would have seen an event's entity that came and went within a rewind.
// The game's Sight runs only after each new tick, and so has missed it.
//
// For each final tick with events, call find and then saw. If there are such entities, find
// runs Sight on the worlds before and after the tick, where those have one.
//
// An entity that came and went within one tick is in neither, and nobody is taken to have seen it.
// Sight cannot be asked: the step had not finished with it, and may have been yet to hide it.
type missedSight struct {
	// ids is the entities, in order. Each member's sight.missed says which of them it would have seen.
	ids []ident.ID
	// sight is nil until it is needed.
	sight *repeatedSight
}

func (s *missedSight) find(r *Room, tick ident.Tick, events *step.Events) {
	s.ids = s.ids[:0]
	if r.sight.world == nil || len(r.roster.members)+len(r.roster.departing) == 0 {
		return
	}
	for i := range events.List {
		for _, target := range events.Targets(&events.List[i]) {
			if r.sight.world.Missed(target.Entity, tick) {
				s.ids = append(s.ids, target.Entity)
			}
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
	before, after := r.timeline.FrameAt(tick-1), r.timeline.FrameAt(tick)
	if before == nil || after == nil {
		return // a salvage has gone back that far
	}
	s.look(r, tick-1, before)
	s.look(r, tick, after)
	warnOfUnheard(r, tick, events, after)
}

// saw reports whether a member would have seen an entity that Sight has missed.
func (s *missedSight) saw(m *Member, id ident.ID) bool {
	at, found := slices.BinarySearchFunc(s.ids, id, ident.ID.Compare)
	return found && m.sight.missed[at]
}

// look runs Sight on a world, if that has any of the entities. A panic there costs only their audience, and not the tick's other events.
func (s *missedSight) look(r *Room, tick ident.Tick, world *state.Frame) {
	if !slices.ContainsFunc(s.ids, func(id ident.ID) bool { return holds(world, id) }) {
		return
	}
	defer func() {
		if value := recover(); value != nil {
			s.sight = nil
			r.warnings.addSightPanic(tick, fmt.Sprint(value))
		}
	}()
	if s.sight == nil {
		s.sight = newRepeatedSight(r.game, matchOf(r))
	}
	s.sight.look(tick, world, &r.roster)
	r.roster.eachListener(func(m *Member) {
		viewer := s.sight.byPlayer[m.seat.Player]
		if viewer == nil {
			return
		}
		for i, id := range s.ids {
			if viewer.Has(id) {
				m.sight.missed[i] = true
			}
		}
	})
}

// warnOfUnheard names each event whose only target lived within its tick. after is the world after that.
func warnOfUnheard(r *Room, tick ident.Tick, events *step.Events, after *state.Frame) {
	for i := range events.List {
		event := &events.List[i]
		if len(events.Targets(event)) == 1 && event.About.Birth == tick && r.sight.world.Missed(event.About, tick) && !holds(after, event.About) {
			r.warnings.addUnheard(r.game.Kinds[event.Kind].Name)
		}
	}
}

func holds(world *state.Frame, id ident.ID) bool {
	_, found := slices.BinarySearchFunc(world.Tables[id.Table()].IDs, id, ident.ID.Compare)
	return found
}
