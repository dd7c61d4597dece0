package interest

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/prefetch"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// An entity on the edge of sight would leave and be sent anew every few ticks. So
// one that is in sight stays so until it is hysteresis times the radius away.
const hysteresis = 9.0 / 8

// maxScannedEyes is the most eyes that are tried one by one for each entity that was in sight.
// With more, the grid finds all that is near enough to stay.
const maxScannedEyes = 16

// Viewer is one player's sight: which entities it is sent, and which it lately was.
//
// On each tick, after [World.Load], the room gives Tell what the game's Sight
// function said of the player. [World.Look] then sets Scope, which the snapshot
// encoder reads. Events are sent later, once their tick is final, so Saw,
// WasInGroup and FollowedAt answer for a recent tick.
//
// Tell and Look use the world's scratch memory, so they run on one goroutine.
type Viewer struct {
	// Scope is valid until the world's next Load.
	Scope state.Scope
	world *World
	radii []float64 // of Scope.Eyes
	// sight is what Tell keeps for the world's Look: All, Shown and Hidden.
	sight step.Sight

	// keptAll is set if every entity with a position that was in sight is still near,
	// so that noteLosses can skip those tables.
	keptAll bool
	// before is the last tick's Scope.Tables.
	before              []state.Visible
	places, sparePlaces []int32 // the memory of the rows in Scope.Tables, and in before

	// losses is the entities that have lately left sight.
	losses losses
	// What Scope.Groups and Scope.Followed were before each recent change:
	formerGroups   former[uint32]
	formerFollowed former[ident.Player]
}

// NewViewer returns a viewer that sees nothing yet.
func (w *World) NewViewer(player ident.Player) *Viewer {
	return &Viewer{
		Scope: state.Scope{Player: player, Tables: make([]state.Visible, len(w.tables))},
		world: w, before: make([]state.Visible, len(w.tables)),
	}
}

// Restart makes the viewer that of a player who saw nothing in the world's last frame.
func (v *Viewer) Restart(player ident.Player) {
	v.Scope.Player = player
	clear(v.Scope.Tables)
}

// Tell takes what the game has said of the player in this tick. It does not keep sight.
func (v *Viewer) Tell(sight *step.Sight) {
	scope := &v.Scope
	scope.Groups = v.formerGroups.change(scope.Groups, sight.Groups, v.world)
	followed := slices.DeleteFunc(sight.Followed, func(p ident.Player) bool { return p == scope.Player })
	scope.Followed = v.formerFollowed.change(scope.Followed, followed, v.world)
	v.setEyes(sight.Eyes)
	v.sight.All = sight.All
	v.sight.Shown = append(v.sight.Shown[:0], sight.Shown...)
	v.sight.Hidden = append(v.sight.Hidden[:0], sight.Hidden...)
	v.world.told = append(v.world.told, v)
}

// SeesAll reports whether the game has called All for the player in this tick, whatever it has hidden.
func (v *Viewer) SeesAll() bool { return v.sight.All }

// prefetch fetches what look will use.
func (v *Viewer) prefetch() {
	prefetch.Slice(v.Scope.Tables)
	prefetch.Slice(v.before)
	prefetch.Slice(v.places)
	prefetch.Slice(v.sparePlaces)
	prefetch.Slice(v.Scope.Eyes)
	prefetch.Slice(v.Scope.Withheld)
	prefetch.Slice(v.radii)
	if count := v.losses.Len(); count > 0 {
		prefetch.Value(v.losses.At(0))
		prefetch.Value(v.losses.At(count - 1))
	}
}

// look sets the scope.
func (v *Viewer) look() {
	w := v.world
	scope := &v.Scope
	sight := &v.sight
	scope.Tables, v.before = v.before, scope.Tables
	v.places, v.sparePlaces = v.sparePlaces, v.places
	for t := range w.tables {
		scope.Tables[t] = state.Visible{All: sight.All || len(w.tables[t].axes) == 0 && t != schema.PlayersTable}
	}
	v.keptAll = false
	if !sight.All {
		v.markNear()
		v.markChosen(sight.Shown)
	}
	for _, id := range sight.Hidden {
		v.hide(id)
	}
	if w.hasParents && !sight.All {
		v.markParents()
	}
	v.noteLosses(len(sight.Hidden) > 0)
	v.collect()
	v.listPlayers(w.marks.lastDrained())
}

// setEyes finds the points that the player looks around, and notes its avatars.
func (v *Viewer) setEyes(eyes []step.Eye) {
	v.Scope.Eyes, v.radii = v.Scope.Eyes[:0], v.radii[:0]
	w := v.world
	player, playing := w.playerRow(v.Scope.Player)
	for _, eye := range eyes {
		if eye.ID != (ident.ID{}) {
			table, row := w.find(eye.ID)
			if table == nil || len(table.axes) == 0 {
				continue
			}
			place := table.first + int32(row)
			eye.At = table.grid.points[place]
			if table.grid.wraps { // its own coordinates, for the tables that do not
				eye.At = schema.PointOf(table.axes, w.frame.Tables[eye.ID.Table()].Row(row))
			}
			if playing && table.Owner(w.frame.Tables[eye.ID.Table()].Row(row)) == v.Scope.Player {
				w.avatars.add(player, place)
			}
		}
		// An eye that is not finite sees nothing.
		if at := schema.Point(eye.At); eye.Radius >= 0 && at.SquaredDistance(&at) == 0 {
			v.Scope.Eyes, v.radii = append(v.Scope.Eyes, eye.At), append(v.radii, eye.Radius)
		}
	}
	if playing {
		slices.Sort(w.avatars.of(player))
	}
}

// markNear marks the entities that stay in sight from the last tick, and then all within an eye's radius.
func (v *Viewer) markNear() {
	w := v.world
	v.keptAll = true
	manyEyes := len(v.radii) > maxScannedEyes
	if manyEyes {
		v.markReach()
	}
	for t := range w.tables {
		table := &w.tables[t]
		before := v.before[t]
		if len(table.axes) == 0 {
			continue
		}
		for i := range before.Len(table.lastCount()) {
			row := table.now(int32(before.At(i)))
			if row >= 0 && (manyEyes && w.reach.has(table.first+row) || !manyEyes && v.staysInSight(table.grid, table.first+row)) {
				w.marks.setNext(table.first + row)
			} else {
				v.keptAll = false
			}
		}
	}
	for _, g := range w.grids {
		for i := range v.Scope.Eyes {
			g.mark(&v.Scope.Eyes[i], v.radii[i], &w.marks)
		}
	}
}

// markReach makes the world's reach the places for which staysInSight is true.
func (v *Viewer) markReach() {
	w := v.world
	w.drained = w.reach.drain(w.drained[:0])
	w.reach.resize(len(w.marks.stamps))
	for _, g := range w.grids {
		g.build(v.radii[0])
		for i, radius := range v.radii {
			g.markWithin(&v.Scope.Eyes[i], radius*hysteresis, radius*hysteresis*radius*hysteresis, &w.reach)
		}
	}
}

func (v *Viewer) staysInSight(g *grid, place int32) bool {
	for i, radius := range v.radii {
		distance := g.points[place].SquaredDistance(&v.Scope.Eyes[i])
		if g.wraps {
			distance = g.periods.SquaredDistance(&g.points[place], &v.Scope.Eyes[i])
		}
		if distance <= radius*hysteresis*radius*hysteresis {
			return true
		}
	}
	return false
}

// markChosen marks what is in sight at any distance: the player's own entities, those of
// the players it follows and of its groups, and those shown.
func (v *Viewer) markChosen(shown []ident.ID) {
	w := v.world
	w.owners.mark(uint32(v.Scope.Player), &w.marks)
	for _, player := range v.Scope.Followed {
		w.owners.mark(uint32(player), &w.marks)
	}
	for _, group := range v.Scope.Groups {
		w.groups.mark(group, &w.marks)
	}
	for _, id := range shown {
		if table, row := w.find(id); table != nil && len(table.axes) > 0 {
			w.marks.set(table.first + int32(row))
		}
	}
}

// hide takes an entity out of sight, unless it is the player's own.
func (v *Viewer) hide(id ident.ID) {
	w := v.world
	t := id.Table()
	table, row := w.find(id)
	if table == nil {
		return
	}
	owner := table.Owner(w.frame.Tables[t].Row(row))
	if owner == v.Scope.Player {
		return
	}
	v.noteHidden(owner, table.first+int32(row))
	if visible := &v.Scope.Tables[t]; visible.All {
		visible.All = false
		for i := range table.ids {
			w.marks.set(table.first + int32(i))
		}
	}
	w.marks.unset(table.first + int32(row))
}

// collect turns the marks into lists of rows.
func (v *Viewer) collect() {
	w := v.world
	tables := v.Scope.Tables
	v.places = w.marks.drain(v.places[:0])
	rest := v.places
	for t := range w.tables {
		table := &w.tables[t]
		count := 0
		for ; count < len(rest) && int(rest[count]-table.first) < len(table.ids); count++ {
			rest[count] -= table.first
		}
		tables[t].Rows, rest = rest[:count], rest[count:]
	}
}

// noteLosses records the entities that have just left sight, for Saw, and forgets old ones.
func (v *Viewer) noteLosses(hides bool) {
	w := v.world
	v.losses.forgetBefore(w.tick - w.memory)
	for t := range w.tables {
		table := &w.tables[t]
		before := v.before[t]
		now := v.Scope.Tables[t]
		if table.Kind != schema.Entities || table.same && now.All || len(table.axes) > 0 && v.keptAll && !hides {
			continue
		}
		for i := range before.Len(table.lastCount()) {
			if row := table.now(int32(before.At(i))); row < 0 || !now.All && !w.marks.has(table.first+row) {
				v.losses.Push(loss{table.idOf(row), w.tick})
			}
		}
	}
}

// Has reports whether an entity is in sight.
func (v *Viewer) Has(id ident.ID) bool {
	table, row := v.world.find(id)
	return table != nil && v.hasRow(id.Table(), row)
}

func (v *Viewer) hasRow(t, row int) bool {
	visible := v.Scope.Tables[t]
	if visible.All {
		return true
	}
	_, found := slices.BinarySearch(visible.Rows, int32(row))
	return found
}

// Saw reports whether an entity is in sight, or was just before tick or since.
// One that no longer exists also counts for whoever it was spawned for, and for those who followed that player.
func (v *Viewer) Saw(id ident.ID, tick ident.Tick) bool {
	w := v.world
	if !w.isEntity(id) {
		return false
	}
	table, row := w.find(id)
	if table != nil && v.hasRow(id.Table(), row) {
		return true
	}
	return v.losses.hasSince(id, tick) || table == nil && (id.Owner == v.Scope.Player || slices.Contains(v.FollowedAt(tick), id.Owner))
}

// Neighbourhood returns a number that is close for viewers who see much the same.
func (v *Viewer) Neighbourhood() (place uint32) {
	if grids := v.world.grids; len(v.Scope.Eyes) > 0 && len(grids) > 0 && grids[0].built {
		g := grids[0]
		x, y := cell(v.Scope.Eyes[0][g.across[0]], g.scale), cell(v.Scope.Eyes[0][g.across[1]], g.scale)
		for bit := range 16 {
			place |= uint32(x>>bit&1|y>>bit&1<<1) << (2 * bit)
		}
	}
	return place
}
