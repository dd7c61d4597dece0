package snapshot

import (
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/queue"
	"github.com/tickahead/tickahead/internal/schema"
	"github.com/tickahead/tickahead/internal/state"
)

// History is the world as it was sent, shared by all of a room's encoders. A
// rewind never rewrites it. It stores a row when the row changes, and keeps it
// until it has been out of date for historyLength.
//
// What the owner sees and what the others see are stored apart, so a change to
// a private lane leaves no trace in anyone else's packets.
type History struct {
	format *Format
	tick   ident.Tick
	tables []tableHistory
}

// slot is the place of one stored row.
type slot int32

const noSlot slot = -1

type tableHistory struct {
	*tableFormat
	entities, spare []published // in ID order

	values  []int32
	since   []ident.Tick // by slot: when the row was first published
	free    []slot
	retired queue.Of[retiredSlot]
	masked  []int32 // scratch; nil where every lane is public
}

type published struct {
	id    ident.ID
	owner ident.Player
	// rows is by audience. OwnerOnly is used only in tables with private lanes.
	rows [schema.ServerOnly]slot
}

type retiredSlot struct {
	slot slot
	at   ident.Tick
}

// NewHistory returns a history with nothing published.
func NewHistory(f *Format) *History {
	h := &History{format: f, tables: make([]tableHistory, len(f.tables))}
	for t := range h.tables {
		table := &h.tables[t]
		table.tableFormat = &f.tables[t]
		if table.public < len(table.Lanes) {
			table.masked = make([]int32, len(table.Lanes))
		}
	}
	return h
}

// Publish makes frame the world that encoders send. Ticks must rise.
func (h *History) Publish(tick ident.Tick, frame *state.Frame) {
	h.tick = tick
	for t := range h.tables {
		h.tables[t].expire(tick - h.format.historyTicks)
		h.tables[t].publish(tick, &frame.Tables[t])
	}
}

func (t *tableHistory) expire(through ident.Tick) {
	for t.retired.Len() > 0 && t.retired.At(0).at <= through {
		s := t.retired.Pop().slot
		t.since[s] = math.MaxInt64
		t.free = append(t.free, s)
	}
}

func (t *tableHistory) publish(tick ident.Tick, rows *state.Rows) {
	old, next := t.entities, t.spare[:0]
	for i, id := range rows.IDs {
		for ; len(old) > 0 && old[0].id.Less(id); old = old[1:] {
			t.retire(tick, old[0].rows[:]...)
		}
		e := published{id: id, rows: [...]slot{noSlot, noSlot}}
		if len(old) > 0 && old[0].id == id {
			e, old = old[0], old[1:]
		}
		row := rows.Row(i)
		e.owner = t.Owner(row)
		t.update(tick, &e, row, schema.Everyone)
		if t.public < len(t.coded) {
			t.update(tick, &e, row, schema.OwnerOnly)
		}
		next = append(next, e)
	}
	for i := range old {
		t.retire(tick, old[i].rows[:]...)
	}
	t.entities, t.spare = next, t.entities
}

func (t *tableHistory) update(tick ident.Tick, e *published, row []int32, audience schema.Audience) {
	if t.masked != nil {
		copy(t.masked, row)
		row = t.masked
		state.Mask(row, t.Lanes, audience)
	}
	s := e.rows[audience]
	if s != noSlot && slices.Equal(t.row(s), row) {
		return
	}
	t.retire(tick, s)
	if last := len(t.free) - 1; last >= 0 {
		s, t.free = t.free[last], t.free[:last]
		t.since[s] = tick
		copy(t.row(s), row)
	} else {
		s = slot(len(t.since))
		t.since, t.values = append(t.since, tick), append(t.values, row...)
	}
	e.rows[audience] = s
}

func (t *tableHistory) retire(tick ident.Tick, slots ...slot) {
	for _, s := range slots {
		if s != noSlot {
			t.retired.Push(retiredSlot{s, tick})
		}
	}
}

func (t *tableHistory) row(s slot) []int32 {
	width := len(t.Lanes)
	return t.values[int(s)*width:][:width]
}

// holds reports whether s still has the row that it had at tick.
func (t *tableHistory) holds(s slot, tick ident.Tick) bool { return t.since[s] <= tick }

// seenBy returns the row of e that viewer is sent.
func (t *tableHistory) seenBy(e *published, viewer ident.Player) slot {
	if own := e.rows[schema.OwnerOnly]; own != noSlot && e.owner == viewer {
		return own
	}
	return e.rows[schema.Everyone]
}
