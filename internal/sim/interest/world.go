// Package interest works out which entities each player is sent, from what the
// game's Sight function says.
package interest

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/prefetch"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// World is one tick's frame, indexed for all of a room's viewers. On each
// tick call Load, then [Viewer.Tell] once for every viewer, and then Look. Whose input
// a viewer is sent depends on what the others were told, so Look comes last.
// It is not safe for concurrent use.
//
// Within a tick, an entity is known by its place: its row, counted on through all the tables.
type World struct {
	schema *schema.Schema
	frame  *state.Frame
	tick   ident.Tick
	tables []table
	// memory is for how many ticks a viewer remembers what has left its sight.
	memory ident.Tick
	// removals is the entities that have left the world in that time.
	removals losses

	grids          []*grid // one, unless the tables wrap differently
	hasParents     bool
	owners, groups index
	players        map[ident.Player]int32 // their rows
	playerHints    [1 << hintBits]int32   // by a player's low bits: the row in which playerRow last found one
	avatars        avatars
	told           []*Viewer // since Load
	marks          marks
	reach          marks                // what is near enough to stay in sight, for the latest viewer with many eyes
	drained        []int32              // scratch
	hints          [1 << hintBits]int32 // the row in which find last found an ID with that hash

	// allOwners is the rows of the players whom some entity shows, once a viewer has needed them in this tick.
	allOwners      []int32
	knowsAllOwners bool
}

const hintBits = 12

type table struct {
	*schema.Table
	axes  []schema.Axis
	grid  *grid // nil if it has no axes
	first int32 // the place of its first row

	ids []ident.ID
	// same says that the IDs are as in the last frame. If not, moved has the row that each
	// of that frame's is now in. For one that has gone, it has the complement of its index in gone.
	same  bool
	moved []int32
	gone  []ident.ID
}

// NewWorld returns a world whose viewers remember what they saw for that many ticks.
func NewWorld(s *schema.Schema, memory ident.Tick) *World {
	w := &World{schema: s, memory: memory, players: map[ident.Player]int32{}}
	for t := range s.Tables {
		described := &s.Tables[t]
		axes := described.Axes()
		w.tables = append(w.tables, table{Table: described, axes: axes, grid: w.gridFor(axes)})
		w.hasParents = w.hasParents || described.HasParent
	}
	return w
}

func (w *World) gridFor(axes []schema.Axis) *grid {
	if len(axes) == 0 {
		return nil
	}
	periods := schema.PeriodsOf(axes)
	for _, g := range w.grids {
		if g.periods == periods {
			return g
		}
	}
	g := &grid{periods: periods, wraps: periods != schema.Periods{}}
	w.grids = append(w.grids, g)
	return g
}

// Remember lengthens the viewers' memory to at least that many ticks.
func (w *World) Remember(memory ident.Tick) { w.memory = max(w.memory, memory) }

// Load takes the frame of a new tick, which must stay as it is until the next.
func (w *World) Load(tick ident.Tick, frame *state.Frame) {
	w.tick = tick
	w.frame = frame
	clear(w.told)
	w.told = w.told[:0]
	for _, g := range w.grids {
		g.reset()
	}
	w.owners.reset()
	w.groups.reset()
	w.knowsAllOwners = false
	w.avatars.reset(len(frame.Tables[schema.PlayersTable].IDs))
	var places int32
	for t := range w.tables {
		table := &w.tables[t]
		rows := &frame.Tables[t]
		table.first, places = places, places+int32(len(rows.IDs))
		if table.Fixed() {
			continue
		}
		table.follow(rows)
		if len(table.axes) == 0 {
			continue // its entities are in sight whoever they belong to
		}
		table.grid.add(table.first, table.axes, rows)
		if table.HasOwner {
			w.owners.add(table.first, rows, table.OwnerLane)
		}
		if table.HasGroup {
			w.groups.add(table.first, rows, table.GroupLane)
		}
	}
	w.noteRemovals()
	w.marks.resize(int(places))
	if players := &w.tables[schema.PlayersTable]; !players.same {
		clear(w.players)
		for row, id := range players.ids {
			w.players[id.Owner] = int32(row)
		}
	}
}

func (w *World) noteRemovals() {
	if w.memory == 0 {
		return
	}
	w.removals.forgetBefore(w.tick - w.memory)
	for t := range w.tables {
		if table := &w.tables[t]; table.Kind == schema.Entities && !table.same {
			for _, id := range table.gone {
				w.removals.Push(loss{id, w.tick})
			}
		}
	}
}

// Missed reports whether id is of a table of entities, and no frame has had it from just before a recent tick on.
// [Viewer.Saw] then knows nothing of who may see it.
func (w *World) Missed(id ident.ID, tick ident.Tick) bool {
	table, _ := w.find(id)
	return table == nil && w.isEntity(id) && !w.removals.hasSince(id, tick)
}

func (w *World) isEntity(id ident.ID) bool {
	t := id.Table()
	return t < len(w.tables) && w.tables[t].Kind == schema.Entities
}

// Look sets the scope of each viewer that has been told its sight.
func (w *World) Look() {
	for i, v := range w.told {
		next := w.told[i+1:]
		if len(next) > 1 {
			prefetch.Value(next[1])
		}
		if len(next) > 0 {
			next[0].prefetch()
		}
		v.look()
	}
}

// follow takes a new frame's IDs, and works out where each of the last frame's rows has gone.
func (t *table) follow(rows *state.Rows) {
	t.same = ident.Equal(t.ids, rows.IDs)
	if t.same {
		return
	}
	t.moved = slices.Grow(t.moved[:0], len(t.ids))
	t.gone = t.gone[:0]
	at, found := 0, false
	for _, id := range t.ids {
		at, found = rows.Seek(at, id)
		if found {
			t.moved = append(t.moved, int32(at))
		} else {
			t.moved = append(t.moved, ^int32(len(t.gone)))
			t.gone = append(t.gone, id)
		}
	}
	t.ids = append(t.ids[:0], rows.IDs...)
}

// lastCount returns how many rows the last frame had.
func (t *table) lastCount() int {
	if t.same {
		return len(t.ids)
	}
	return len(t.moved)
}

// now returns the row that a row of the last frame has become, which is negative if it has gone.
func (t *table) now(old int32) int32 {
	if t.same {
		return old
	}
	return t.moved[old]
}

// idOf returns the ID that goes with a result of now.
func (t *table) idOf(row int32) ident.ID {
	if row < 0 {
		return t.gone[^row]
	}
	return t.ids[row]
}

// find returns the table and row of an entity. The table is nil if there is none.
func (w *World) find(id ident.ID) (*table, int) {
	if w.isEntity(id) {
		table := &w.tables[id.Table()]
		// The same few are asked for on every tick, and seldom change rows.
		hint := &w.hints[(uint32(id.Birth)*0x9e3779b1+uint32(id.Owner)*0x85ebca6b+id.Serial*0xc2b2ae35)>>(32-hintBits)]
		row := int(*hint)
		found := row < len(table.ids) && table.ids[row] == id
		if !found {
			row, found = slices.BinarySearchFunc(table.ids, id, ident.ID.Compare)
		}
		if found {
			*hint = int32(row)
			return table, row
		}
	}
	return nil, 0
}

// playerRow returns p's row in the players' table. It is called for most entities that anyone sees, so it spares the map.
func (w *World) playerRow(p ident.Player) (row int32, playing bool) {
	hint := &w.playerHints[p%(1<<hintBits)]
	if ids := w.tables[schema.PlayersTable].ids; int(*hint) < len(ids) && ids[*hint].Owner == p {
		return *hint, true
	}
	row, playing = w.players[p]
	if playing {
		*hint = row
	}
	return row, playing
}

// index finds the entities that have a given owner or group.
type index struct {
	latest map[int32]int32 // by key: its last link, from 1
	links  []link
}

type link struct{ place, previous int32 }

func (x *index) reset() {
	clear(x.latest)
	x.links = x.links[:0]
}

func (x *index) add(first int32, rows *state.Rows, lane int) {
	if x.latest == nil {
		x.latest = map[int32]int32{}
	}
	for i := range rows.IDs {
		if key := rows.Values[i*rows.Width+lane]; key != 0 {
			x.links = append(x.links, link{first + int32(i), x.latest[key]})
			x.latest[key] = int32(len(x.links))
		}
	}
}

// contains reports whether f is true of any place that has the key.
func (x *index) contains(key uint32, f func(place int32) bool) bool {
	for at := x.latest[int32(key)]; at != 0; at = x.links[at-1].previous {
		if f(x.links[at-1].place) {
			return true
		}
	}
	return false
}

func (x *index) mark(key uint32, m *marks) {
	for at := x.latest[int32(key)]; at != 0; at = x.links[at-1].previous {
		m.set(x.links[at-1].place)
	}
}
