package snapshot

import (
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// refresh brings the lists up to the scope's part of the published world.
func (k *tracker) refresh(h *History, scope *state.Scope) {
	k.tickBefore = k.tick
	k.tick = h.tick
	regrouped := !slices.Equal(k.groups, scope.Groups)
	k.noteWithheld(scope.Withheld)
	refollowed := !slices.Equal(k.followed, scope.Followed)
	k.followed = append(k.followed[:0], scope.Followed...)
	k.groups = append(k.groups[:0], scope.Groups...)
	k.departed = 0
	for t := range h.tables {
		list := &k.tables[t]
		table := &h.tables[t]
		visible := scope.Of(t)
		if regrouped && table.HasGroup || refollowed && table.HasOwner {
			clear(list.idleStamps)
		} else if len(list.active) == 0 && table.changedAt <= list.tick && list.visible.All == visible.All && slices.Equal(list.visible.Rows, visible.Rows) {
			continue
		}
		k.refreshTable(list, table, visible, scope)
		list.visible = state.Visible{All: visible.All, Rows: append(list.visible.Rows[:0], visible.Rows...)}
		list.tick = h.tick
	}
}

// noteWithheld takes the players whose inputs are now withheld. The row of each that has
// joined or left that list is another, though its stamp is the same, so it is no longer idle.
func (k *tracker) noteWithheld(withheld []ident.Player) {
	if slices.Equal(k.withheld, withheld) {
		return
	}
	list := &k.tables[schema.PlayersTable]
	for i := range list.entries {
		_, was := slices.BinarySearch(k.withheld, list.entries[i].id.Owner)
		_, is := slices.BinarySearch(withheld, list.entries[i].id.Owner)
		if was != is {
			list.idleStamps[i] = 0
		}
	}
	list.tick = 0
	k.withheld = append(k.withheld[:0], withheld...)
}

// refreshTable merges the entities in sight with those that are tracked, both in ID
// order, and marks as dirty each that the client may have wrong.
func (k *tracker) refreshTable(list *trackedTable, t *tableHistory, visible state.Visible, scope *state.Scope) {
	// The list is rewritten in place. The unread entries end at total, and are moved on when a
	// new one would overwrite them. The gap doubles, so that many new ones cause few moves.
	old := list.entryList
	total := len(old.entries)
	gap := 2
	list.reset()
	list.active = list.active[:0]
	for i, count := 0, visible.Len(len(t.entities)); i < count; i++ {
		at := visible.At(i)
		current := &t.entities[at]
		for ; len(old.entries) > 0 && old.entries[0].id != current.id && old.entries[0].id.Less(current.id); old.skip(1) {
			k.addGone(list, k.awake(&old.entries[0]))
		}
		if len(old.idleStamps) > 0 && old.idleStamps[0] == t.stamps[at] {
			idle := countIdle(old.idleStamps, t.stamps, visible, i)
			list.addAll(&old, idle)
			old.skip(idle)
			i += idle - 1
			continue
		}
		var e *tracked
		if len(old.entries) > 0 && old.entries[0].id == current.id {
			e = k.awake(&old.entries[0])
			old.skip(1)
		} else {
			e = k.newTracked(current.id)
			if len(old.entries) > 0 && len(list.entries)+len(old.entries) == total {
				old = list.makeRoom(len(old.entries), gap)
				total += gap
				gap *= 2
			}
		}
		row, audience := t.seenBy(at, scope)
		if audience != e.audience {
			e.audience = audience
			k.noteHidden(e)
		}
		e.now = row
		// One that has lost its private lanes stays urgent until the client has the row without them.
		e.own = scope.ActsAs(current.owner) || e.own && e.acked[0].tick < e.hiddenAt
		e.dirty = !e.sent.alive() || e.sent.row != e.now || !e.stillHas(t, &e.sent) || e.acked[0].seq < e.sameSince
		e.owed = e.owed && e.dirty
		if e.dirty && e.member() {
			t.prefetchRows(e)
		}
		if e.dirty || e.own {
			list.addActive(e)
		} else {
			list.add(e, t.stamps[at])
		}
	}
	for i := range old.entries {
		k.addGone(list, k.awake(&old.entries[i]))
	}
}

func (l *trackedTable) addActive(e *tracked) {
	l.active = append(l.active, int32(len(l.entries)))
	l.add(e, 0)
}

// countIdle returns how many of the entries with those stamps are the idle entities in sight from the i-th on.
func countIdle(idleStamps, stamps []uint64, visible state.Visible, i int) (count int) {
	if visible.All {
		stamps = stamps[i:]
		for count < min(len(idleStamps), len(stamps)) && idleStamps[count] == stamps[count] {
			count++
		}
		return count
	}
	for rows := visible.Rows[i:]; count < min(len(idleStamps), len(rows)) && idleStamps[count] == stamps[rows[count]]; {
		count++
	}
	return count
}

// addGone handles an entity that has left the world, or sight. It stays tracked
// while the client may still hold it, so that its removal is repeated, and while a
// packet that mentions it may be acknowledged, since that packet's record points to it.
func (k *tracker) addGone(list *trackedTable, e *tracked) {
	lastAlive := e.sent.seq // or a later packet
	if e.sent.seq != 0 && !e.sent.alive() {
		lastAlive = e.sameSince - 1
	}
	oldest := k.oldestUnresolved(math.MaxUint64)
	k.noteHidden(e)
	e.now, e.dirty = noSlot, e.member() || lastAlive >= oldest && lastAlive > e.acked[0].seq
	e.owed = e.owed && e.dirty
	if e.dirty {
		k.departed++
	} else if e.sent.seq < oldest {
		k.pool = append(k.pool, e)
		return
	}
	list.addActive(e)
}

// wants reports whether a snapshot should cover an active entity.
func (k *tracker) wants(e *tracked) bool {
	return e.member() || e.dirty && (e.sent.seq != 0 || k.departed <= maxDeparted)
}

func (k *tracker) newTracked(id ident.ID) *tracked {
	if len(k.pool) == 0 {
		// They are made together so that it is rare, but apart so that each can be freed alone.
		for range 16 {
			k.pool = append(k.pool, new(tracked))
		}
	}
	e := k.pool[len(k.pool)-1]
	k.pool[len(k.pool)-1] = nil
	k.pool = k.pool[:len(k.pool)-1]
	*e = tracked{id: id}
	return e
}
