package snapshot

import "github.com/tickahead/tickahead/internal/base/ident"

// Settled reports whether the client has acknowledged the world of tick since: every
// entity that was in sight then, in a state no older or still current, and every removal
// of one. Call it after Begin, and first for a snapshot of since or soon after.
//
// What changes or comes into sight after that first call is not waited for, since there may always be more.
func (e *Encoder) Settled(since ident.Tick) bool {
	k := &e.tracker
	if k.owedSince != since {
		k.owedSince = since
		k.oweAll()
	}
	hasSight := e.history.format.schema.HasSight
	for _, list := range k.tables {
		for _, at := range list.active {
			entity := list.entries[at]
			if entity.id.Birth > since {
				break
			}
			// Without Sight, one that is so old and yet new to the client has been spawned by a rewind, and is part of that world.
			isOwed := entity.owed || !hasSight && entity.dirty && !entity.member()
			if isOwed && (entity.acked[0].seq == 0 || entity.acked[0].tick < since) {
				return false
			}
		}
	}
	return k.baseline != 0
}

// oweAll marks each entity that the client may have wrong. A refresh takes the mark off once the client has it right.
func (k *tracker) oweAll() {
	for _, list := range k.tables {
		for _, at := range list.active {
			entity := list.entries[at]
			entity.owed = entity.dirty
		}
	}
}
