package snapshot

import (
	"cmp"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// Confirmed is what a client knows of the server's world.
type Confirmed struct {
	// Frame holds every entity at the last tick for which it was covered.
	Frame *state.Frame
	// KnownAt is that tick, by table and row.
	KnownAt [][]ident.Tick
	// Tick is the newest of all, and LeadTick that of the newest lead packet.
	Tick, LeadTick ident.Tick
	// FreshSince is the earliest tick that has news since the last export.
	FreshSince ident.Tick
	// Following says that the player follows another, as of Tick.
	Following bool
	// overdue is in order of table and ID.
	overdue []overdueRow
}

// overdueRow is a large row whose transfer took so long that it never counted towards FreshSince.
type overdueRow struct {
	id ident.ID
	// knownAt is the row's own tick, and exportedAt the newest when it was first exported.
	knownAt, exportedAt ident.Tick
}

func (r overdueRow) compare(id ident.ID) int {
	return cmp.Or(cmp.Compare(r.id.Table(), id.Table()), r.id.Compare(id))
}

// EntersAt returns the tick at which a row should replace its prediction. That is its own,
// unless it is a large row that was too old to be replayed from when it arrived.
func (c *Confirmed) EntersAt(table, row int) ident.Tick {
	if len(c.overdue) > 0 {
		if at, found := slices.BinarySearchFunc(c.overdue, c.Frame.Tables[table].IDs[row], overdueRow.compare); found {
			return c.overdue[at].exportedAt
		}
	}
	return c.KnownAt[table][row]
}

// findOverdue lists the large rows that are news of before oldest, and keeps those that it has listed before.
func (d *Decoder) findOverdue(oldest ident.Tick) {
	next := d.spareOverdue[:0]
	for t := range d.tables {
		table := &d.tables[t]
		for i := 0; table.large && i < len(table.entities); i++ {
			e := &table.entities[i]
			at, found := slices.BinarySearchFunc(d.overdue, e.id, overdueRow.compare)
			switch {
			case e.gone:
			case e.fresh && e.knownAt < oldest:
				next = append(next, overdueRow{e.id, e.knownAt, d.tick})
			case found && d.overdue[at].knownAt == e.knownAt:
				next = append(next, d.overdue[at])
			}
		}
	}
	d.overdue, d.spareOverdue = next, d.overdue
}

// Ready reports whether enough has arrived to make a world: a lead packet, and
// every field outside the tables of entities.
func (d *Decoder) Ready() bool {
	for t := range d.tables {
		if table := &d.tables[t]; table.Fixed() && len(table.entities) < table.Capacity {
			return false
		}
	}
	return d.hasLead
}

// Entities returns how many entities the client knows.
func (d *Decoder) Entities() (count int) {
	for t := range d.tables {
		table := &d.tables[t]
		for i := range table.entities {
			if table.Kind == schema.Entities && !table.entities[i].gone {
				count++
			}
		}
	}
	return count
}

// Export copies the confirmed world to dst, whose memory it reuses. News more
// than reach ticks older than the newest does not count towards FreshSince.
func (d *Decoder) Export(dst *Confirmed, reach ident.Tick) { d.export(dst, reach, false) }

// Peek is Export, except that the news is still news for the next.
func (d *Decoder) Peek(dst *Confirmed) { d.export(dst, 0, true) }

// beginExport gives dst its memory, and the tables that are never sent.
func (d *Decoder) beginExport(dst *Confirmed, tick ident.Tick) {
	if dst.Frame == nil {
		dst.Frame = state.NewFrame(d.format.schema)
		dst.KnownAt = make([][]ident.Tick, len(dst.Frame.Tables))
	}
	for t := len(d.tables); t < len(dst.KnownAt); t++ { // these are never sent, so their zeros are never out of date
		dst.KnownAt[t] = dst.KnownAt[t][:0]
		for range dst.Frame.Tables[t].IDs {
			dst.KnownAt[t] = append(dst.KnownAt[t], tick)
		}
	}
	dst.Tick = tick
	dst.FreshSince = tick
}

func (d *Decoder) export(dst *Confirmed, reach ident.Tick, keepFresh bool) {
	d.beginExport(dst, d.tick)
	dst.LeadTick = d.leadTick
	dst.Following = d.following
	if d.format.large && !keepFresh {
		d.findOverdue(d.tick - reach)
		dst.overdue = append(dst.overdue[:0], d.overdue...)
	}
	for t := range d.tables {
		table := &d.tables[t]
		rows := &dst.Frame.Tables[t]
		knownAt := dst.KnownAt[t][:0]
		alive := d.alive[:0]
		for i := range table.entities {
			e := &table.entities[i]
			if e.gone {
				continue
			}
			alive = append(alive, int32(i))
			knownAt = append(knownAt, e.knownAt)
			if e.fresh && e.knownAt >= d.tick-reach {
				dst.FreshSince = min(dst.FreshSince, e.knownAt)
			}
			e.fresh = e.fresh && keepFresh
		}
		// In a loop of their own, the loads of rows that have left the cache overlap.
		rows.Resize(len(alive))
		for i, at := range alive {
			e := &table.entities[at]
			rows.IDs[i] = e.id
			copy(rows.Row(i), table.row(e.newest))
		}
		dst.KnownAt[t] = knownAt
		d.alive = alive
	}
}
