package interest

import (
	"sort"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/queue"
)

// losses is the entities that have lately left a player's sight, or the world, in order of tick, table and ID.
type losses struct{ queue.Of[loss] }

type loss struct {
	id   ident.ID
	tick ident.Tick // the first without it
}

func (l *losses) forgetBefore(tick ident.Tick) {
	for l.Len() > 0 && l.At(0).tick < tick {
		l.Pop()
	}
}

// hasSince reports whether an entity left at a recent tick or later. It searches each tick's losses, from the newest back.
func (l *losses) hasSince(id ident.ID, since ident.Tick) bool {
	for end := l.Len(); end > 0; {
		tick := l.At(end - 1).tick
		if tick < since {
			break
		}
		first := sort.Search(end, func(i int) bool { return l.At(i).tick >= tick })
		_, found := sort.Find(end-first, func(i int) int { return compareAcrossTables(id, l.At(first+i).id) })
		if found {
			return true
		}
		end = first
	}
	return false
}
