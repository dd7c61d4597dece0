package interest

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
)

// A client that is sent a player's input can work out where that player goes.
// So it is sent the input only while it sees all of the player's avatars: the own
// entities that the player's Sight looks around or, if there are none, all that
// it owns. A client that sees only a shot or a mine learns that its owner is
// playing, and is sent the neutral input in place of the true one.
//
// The input of a player who owns nothing in sight is never sent, so the client cannot
// tell whether that player's entities are hidden or do not exist.

// avatars holds, for one tick, the own entities that each player looks around.
type avatars struct {
	players []avatarList // by row of the players' table
	places  []int32
}

type avatarList struct {
	from, to int32 // in places, where each list is sorted
	// hiddenFrom is the latest viewer whose Sight has hidden one of the player's avatars.
	hiddenFrom *Viewer
}

func (a *avatars) reset(players int) {
	a.players = slices.Grow(a.players[:0], players)[:players]
	a.places = a.places[:0]
	clear(a.players)
}

// add gives a player another avatar. One player's must be added one after another.
func (a *avatars) add(player, place int32) {
	list := &a.players[player]
	if list.from == list.to {
		list.from = int32(len(a.places))
	}
	a.places = append(a.places, place)
	list.to = int32(len(a.places))
}

func (a *avatars) of(player int32) []int32 {
	return a.places[a.players[player].from:a.players[player].to]
}

// noteHidden records that Hide has taken away the entity at a place, if that is an avatar of its owner.
func (v *Viewer) noteHidden(owner ident.Player, place int32) {
	w := v.world
	player, playing := w.playerRow(owner)
	if !playing {
		return
	}
	places := w.avatars.of(player)
	if _, found := slices.BinarySearch(places, place); found || len(places) == 0 {
		w.avatars.players[player].hiddenFrom = v
	}
}

// listPlayers puts in the scope the owners of what is in sight, or everyone if Sight has
// called All. It withholds the inputs of those who are not seen themselves.
func (v *Viewer) listPlayers(seen drained) {
	w := v.world
	scope := &v.Scope
	scope.Withheld = scope.Withheld[:0]
	players := &scope.Tables[schema.PlayersTable]
	if !players.All {
		w.markPlayer(scope.Player)
		players.Rows = v.ownersInSight()
	}
	if !w.schema.SharesInputs {
		return
	}
	owners := players.Rows
	if players.All {
		owners = v.ownersOfAll()
	}
	ids := w.tables[schema.PlayersTable].ids
	for i := range players.Len(len(ids)) {
		player := int32(players.At(i))
		isOwner := len(owners) > 0 && owners[0] == player
		if isOwner {
			owners = owners[1:]
		}
		if !isOwner || !v.sees(player, seen) {
			scope.Withheld = append(scope.Withheld, ids[player].Owner)
		}
	}
}

// ownersInSight returns, in order, the rows of the players who are marked, and of those whom an entity in sight shows.
func (v *Viewer) ownersInSight() []int32 {
	w := v.world
	for t := range w.tables {
		table := &w.tables[t]
		rows := &w.frame.Tables[t]
		visible := v.Scope.Tables[t]
		for i := 0; table.ShowsOwner && i < visible.Len(len(rows.IDs)); i++ {
			w.markPlayer(table.Owner(rows.Row(visible.At(i))))
		}
	}
	start := len(v.places)
	v.places = w.marks.drain(v.places)
	return v.places[start:]
}

// ownersOfAll is ownersInSight for a viewer whose Sight has called All. Those from whom
// nothing is hidden share one answer, so that each does not go through the whole world.
func (v *Viewer) ownersOfAll() []int32 {
	w := v.world
	for t := range w.tables {
		if w.tables[t].ShowsOwner && !v.Scope.Tables[t].All {
			return v.ownersInSight()
		}
	}
	if !w.knowsAllOwners {
		w.allOwners = append(w.allOwners[:0], v.ownersInSight()...)
		w.knowsAllOwners = true
	}
	return w.allOwners
}

func (w *World) markPlayer(p ident.Player) {
	if row, playing := w.playerRow(p); playing {
		w.marks.set(row)
	}
}

// sees reports whether all the avatars of the player in a row are in sight.
func (v *Viewer) sees(player int32, seen drained) bool {
	w := v.world
	switch places := w.avatars.of(player); {
	case w.avatars.players[player].hiddenFrom == v:
		return false
	case v.sight.All:
		return true
	case len(places) > 0:
		return !slices.ContainsFunc(places, seen.lacks)
	}
	// The index leaves out entities with no pos, which only Hide takes away.
	return !w.owners.contains(uint32(w.tables[schema.PlayersTable].ids[player].Owner), seen.lacks)
}
