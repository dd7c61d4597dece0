package clientcore

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// maxUncorrected is how long a prediction goes on with no snapshot applied, in multiples of maxCatchUp.
const maxUncorrected = 4

// arrival follows a level that is too large for one packet, and so arrives in parts
// after a join or a cut.
//
// The step may rely on having all of the level that is in sight. So nothing is
// predicted from a snapshot until the client is known to have it all: by the server's
// word, or by having every row of one tick. Call notePartial for each snapshot before
// that, and noteWhole for the others.
//
// Meanwhile the prediction is in one of two states. If it has made the cut by itself,
// it is a whole world of the new level, and goes on uncorrected, so that the player
// feels nothing. Otherwise it is suspended: no step runs, and the confirmed world is used in its place.
//
// With Sight, a cut that the prediction makes can be blind: it may take the player to a part of
// the level that the client has never been sent. No step runs after it until the server's world has come.
type arrival struct {
	suspended bool
	// blindCut is the tick of the last cut that was predicted, if that was blind, and otherwise 0.
	blindCut ident.Tick
	// pending says that a partial world has come since lastWhole.
	pending   bool
	lastWhole position
	// wholeSince is the tick of the first whole world after a partial one, or 0.
	wholeSince ident.Tick
}

// position is the tick of a world, and that of the cut which began its level.
type position struct{ tick, cut ident.Tick }

func (a *arrival) notePartial(confirmed, predicted position, catchUp ident.Tick) {
	foreseen := predicted.cut >= confirmed.cut && !a.isBlindAfter(predicted.cut)
	outdated := confirmed.tick > a.lastWhole.tick+maxUncorrected*catchUp || confirmed.tick > predicted.tick+catchUp
	a.pending = true
	a.suspended = a.suspended || !foreseen || outdated
}

// noteWhole reports whether this is the first whole world of a level, from which the prediction must start again.
func (a *arrival) noteWhole(confirmed position) (isNew bool) {
	isNew = a.pending || confirmed.cut != a.lastWhole.cut
	if a.pending {
		a.wholeSince = confirmed.tick
	}
	*a = arrival{lastWhole: confirmed, wholeSince: a.wholeSince, blindCut: a.blindCut}
	return isNew
}

// noteCut takes a cut that the prediction has made in a game with Sight.
func (a *arrival) noteCut(tick ident.Tick, isWhole bool) {
	a.blindCut = tick
	if isWhole {
		a.blindCut = 0
	}
}

// isBlindAfter reports whether a predicted world with that last cut must wait for the server's.
func (a *arrival) isBlindAfter(cut ident.Tick) bool {
	return cut == a.blindCut && cut > a.lastWhole.cut
}

// placesEverything reports whether a cut has moved or removed every entity with a position, and so rests
// on nothing that is out of sight. One that stays is scenery, of which there may be more. A client that had none cannot tell.
func placesEverything(s *schema.Schema, before, after *state.Frame) bool {
	hadAny := false
	for t := range s.Tables {
		axes := s.Tables[t].Axes()
		if len(axes) == 0 || s.Tables[t].Fixed() {
			continue
		}
		old, rows := &before.Tables[t], &after.Tables[t]
		at := 0
		for i, id := range old.IDs {
			hadAny = true
			var found bool
			at, found = rows.Seek(at, id)
			if found && schema.PointOf(axes, old.Row(i)) == schema.PointOf(axes, rows.Row(at)) {
				return false
			}
		}
	}
	return hadAny
}

// wasPartialAt reports whether a view of that time may have lacked interpolated entities.
func (a *arrival) wasPartialAt(at view.Time) bool {
	return a.wholeSince > 0 && at < view.At(a.wholeSince)
}

// isOneWorld reports whether c is exactly the world of its newest tick, which has that many rows in the tables that are sent.
func isOneWorld(s *schema.Schema, c *snapshot.Confirmed, rows int) bool {
	for _, ticks := range c.KnownAt[:len(s.SentTables())] {
		for _, tick := range ticks {
			if tick != c.Tick {
				return false
			}
		}
		rows -= len(ticks)
	}
	return rows == 0
}
