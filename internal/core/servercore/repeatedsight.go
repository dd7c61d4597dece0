package servercore

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sim/interest"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// repeatedSight runs the game's Sight on the ticks that a rewind has repeated. The shadow's
// records tell of those ticks, and an entity that is in sight before and after may be hidden in them.
//
// It has a world and viewers of its own, so it changes nothing for the room's [sight]. A [missedSight] has one too.
type repeatedSight struct {
	typed *bind.World
	world *interest.World
	// viewers has those that are in use first, and byPlayer has just those.
	viewers  []*interest.Viewer
	byPlayer map[ident.Player]*interest.Viewer
	answer   step.Sight // scratch
}

func newRepeatedSight(game *bind.Game, match step.Match) *repeatedSight {
	return &repeatedSight{typed: game.NewWorld(match), world: interest.NewWorld(game.Schema, 0), byPlayer: map[ident.Player]*interest.Viewer{}}
}

// look asks about all who were playing in a tick, since whose input a member is sent depends on the others' avatars.
func (s *repeatedSight) look(tick ident.Tick, frame *state.Frame, roster *roster) {
	s.typed.Load(frame)
	s.world.Load(tick, frame)
	clear(s.byPlayer)
	for _, m := range roster.members {
		if m.joined <= tick {
			s.answer.Client = m
			s.ask(m.seat.Player)
		}
	}
	s.answer.Client = nil
	for _, b := range roster.bots {
		if isListed(frame, b.seat.Player) {
			s.ask(b.seat.Player)
		}
	}
	for _, m := range roster.departing {
		if isListed(frame, m.seat.Player) && s.byPlayer[m.seat.Player] == nil {
			s.ask(m.seat.Player)
		}
	}
	s.world.Look()
}

func isListed(frame *state.Frame, p ident.Player) bool {
	_, found := slices.BinarySearchFunc(frame.Tables[schema.PlayersTable].IDs, schema.PlayerRowID(p), ident.ID.Compare)
	return found
}

func (s *repeatedSight) ask(p ident.Player) {
	if len(s.byPlayer) == len(s.viewers) {
		s.viewers = append(s.viewers, s.world.NewViewer(p))
	}
	viewer := s.viewers[len(s.byPlayer)]
	s.byPlayer[p] = viewer
	viewer.Restart(p)
	s.typed.Look(p, &s.answer)
	viewer.Tell(&s.answer)
}

// scopeOf returns what the last look allowed a member, who must have joined by its tick.
func (s *repeatedSight) scopeOf(m *Member) *state.Scope { return &s.byPlayer[m.seat.Player].Scope }
