package servercore

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sim/interest"
	"github.com/tickahead/tickahead/internal/sim/timeline"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// sortTicks is how often the members are put in order of where they are.
const sortTicks = 32

// sight runs the game's Sight, which says what each member may be sent.
type sight struct {
	world *interest.World // nil in a game without Sight
	// lookedAt is the newest tick that it has been run on.
	lookedAt ident.Tick
	// answer is scratch, for what the game says of one player.
	answer step.Sight
}

// memberSight is what one member or bot sees.
type memberSight struct {
	viewer        *interest.Viewer // nil in a game without Sight
	scope         *state.Scope
	neighbourhood uint32
	// missed is parallel to the ids of the room's [missedSight].
	missed []bool
}

func newSight(game *bind.Game, rewindWindow time.Duration) sight {
	if !game.HasSight {
		return sight{}
	}
	return sight{world: interest.NewWorld(game.Schema, sightMemory(game, rewindWindow))}
}

// sightMemory returns for how many ticks to remember who saw what. An event goes to
// those who saw it at its own tick, but is sent up to a rewind window later.
func sightMemory(game *bind.Game, rewindWindow time.Duration) ident.Tick {
	return ident.Tick(clock.Ticks(rewindWindow, game.TickLength) + 1)
}

func (s *sight) setRewindWindow(game *bind.Game, window time.Duration) {
	if s.world != nil {
		s.world.Remember(sightMemory(game, window))
	}
}

func (s *sight) newMember(player ident.Player) memberSight {
	if s.world == nil {
		return memberSight{scope: &state.Scope{Player: player}}
	}
	viewer := s.world.NewViewer(player)
	return memberSight{viewer: viewer, scope: &viewer.Scope}
}

// look runs the game's Sight on a new tick. It does so on every tick, whatever
// the snapshot rate, since events go to whoever saw their entities.
func (s *sight) look(line *timeline.Timeline, world *bind.World, roster *roster) {
	tick := line.Now()
	if s.world != nil && len(roster.members)+len(roster.bots)+len(roster.departing) > 0 {
		s.world.Load(tick, line.Frame())
		s.askGame(tick, world, roster)
		s.world.Look()
		if tick%sortTicks == 0 {
			sortByNeighbourhood(roster.members)
		}
	}
	s.lookedAt = tick
}

func (s *sight) askGame(tick ident.Tick, world *bind.World, roster *roster) {
	for i, m := range roster.members {
		prefetchViewers(roster.members, i)
		s.answer.Client = m
		world.Look(m.seat.Player, &s.answer)
		m.sight.viewer.Tell(&s.answer)
	}
	s.answer.Client = nil
	for _, b := range roster.bots {
		world.Look(b.seat.Player, &s.answer)
		b.sight.viewer.Tell(&s.answer)
	}
	for _, m := range roster.departing {
		s.answer.Reset()
		// The game's Sight is only ever asked about players in the game.
		if tick < m.seat.Left() {
			world.Look(m.seat.Player, &s.answer)
		}
		m.sight.viewer.Tell(&s.answer)
	}
}

// sortByNeighbourhood puts members who see the same entities side by side. Their
// snapshots are then coded one after another, and find those entities in the CPU's cache.
func sortByNeighbourhood(members []*Member) {
	for _, m := range members {
		m.sight.neighbourhood = m.sight.viewer.Neighbourhood()
	}
	slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(a.sight.neighbourhood, b.sight.neighbourhood) })
}

// suitsShadow reports whether the member's Sight calls All and follows nobody. What it hides must make no difference.
func (s *memberSight) suitsShadow() bool {
	return s.viewer == nil || s.viewer.SeesAll() && len(s.scope.Followed) == 0
}

// Scope returns the part of the room's world that the member may be sent.
func (m *Member) Scope() *state.Scope { return m.sight.scope }

// Lead answers Sight.Lead. What comes into sight waits for the next snapshot, so that counts too.
func (m *Member) Lead() time.Duration {
	r := m.room
	wait := max(m.stream.schedule.Gap(), r.game.TickLength)
	return max(0, min(r.timeline.Lead(m.seat)+wait, r.config.LagCompensation))
}
