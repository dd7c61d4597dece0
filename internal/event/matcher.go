package event

import (
	"cmp"
	"slices"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/step"
)

// key is what an event is known by, beside its place among those with the same key.
type key struct {
	kind   int
	source uint32
}

// Matcher decides what a client's game hears. Each predicted event stays pending
// until a final one with its key is paired with it, or cannot be any more. The
// pairing is one to one, so whatever moves, the game hears, less what is
// cancelled, exactly as many as happened.
type Matcher struct {
	// Window is how many ticks an event may move and still be the same.
	Window ident.Tick
	// Finals is taken by the next Settle.
	Finals Inbox
	// Heard is the result since the last Begin.
	Heard step.Heard

	pending []pending  // by key, then in the order heard
	settled ident.Tick // no event up to here is still to be paired
	lastID  uint64
	rows    [][]int32 // spare
	lent    [][]int32 // in Heard
}

type pending struct {
	key
	tick ident.Tick // where it was last predicted
	id   uint64
	row  []int32
	// orphan is set while the prediction no longer has it.
	orphan bool
}

// Begin starts an update.
func (m *Matcher) Begin() {
	m.rows, m.lent, m.Heard.List = append(m.rows, m.lent...), m.lent[:0], m.Heard.List[:0]
}

// Replay says that the ticks after tick are about to be stepped again.
func (m *Matcher) Replay(tick ident.Tick) {
	for i := range m.pending {
		if p := &m.pending[i]; p.tick > tick {
			p.orphan = true
		}
	}
}

// Predict takes the events of a step. again says that the tick has been stepped
// before, and confirmed is the tick of the newest snapshot.
func (m *Matcher) Predict(tick ident.Tick, events *step.Events, player ident.Player, again bool, confirmed ident.Tick) {
	for i := range events.List {
		e := &events.List[i]
		if !events.Reaches(e, player) {
			continue
		}
		k := key{e.Kind, e.Source}
		// One that has not come true by a final tick may be this one, running late.
		at := m.nearest(k, tick, func(p *pending) bool { return p.orphan || p.tick <= m.settled })
		if at < 0 && again {
			// So may one that the snapshot has passed, if a replay now has it further on.
			at = m.nearest(k, tick, func(p *pending) bool { return p.tick <= confirmed && p.tick < tick })
		}
		switch {
		case at >= 0:
			m.pending[at].tick, m.pending[at].orphan = tick, false
		case !again || tick > confirmed:
			heard := m.hear(k, events.Row(e))
			_, end := m.span(k)
			m.pending = slices.Insert(m.pending, end, pending{key: k, tick: tick, id: heard.ID, row: heard.Row})
		}
	}
}

// Settle pairs off the final events, and cancels what they leave no room for.
// The prediction must be up to date with the snapshot of confirmed.
func (m *Matcher) Settle(confirmed ident.Tick) {
	for in := &m.Finals; in.waiting.Len() > 0; {
		e := in.pop()
		// What is still predicted after the snapshot is another event than one before it.
		if at := m.nearest(e.key, e.tick, func(p *pending) bool { return p.orphan || p.tick <= confirmed }); at >= 0 {
			m.lent = append(m.lent, m.pending[at].row)
			m.pending = slices.Delete(m.pending, at, at+1)
		} else {
			m.lent = append(m.lent, m.hear(e.key, in.row).Row)
		}
	}
	m.settled = m.Finals.through
	m.pending = slices.DeleteFunc(m.pending, func(p pending) bool {
		if p.tick+m.Window > m.settled {
			return false
		}
		m.Heard.List, m.lent = append(m.Heard.List, step.HeardEvent{Kind: p.kind, ID: p.id, Cancelled: true, Row: p.row}), append(m.lent, p.row)
		return true
	})
}

func (m *Matcher) hear(k key, value []int32) step.HeardEvent {
	var row []int32
	if last := len(m.rows) - 1; last >= 0 {
		row, m.rows = m.rows[last][:0], m.rows[:last]
	}
	m.lastID++
	heard := step.HeardEvent{Kind: k.kind, ID: m.lastID, Row: append(row, value...)}
	m.Heard.List = append(m.Heard.List, heard)
	return heard
}

// span returns the range of the pending events with that key.
func (m *Matcher) span(k key) (start, end int) {
	start, _ = slices.BinarySearchFunc(m.pending, k, func(p pending, k key) int {
		return cmp.Or(cmp.Compare(p.kind, k.kind), cmp.Compare(p.source, k.source))
	})
	for end = start; end < len(m.pending) && m.pending[end].key == k; {
		end++
	}
	return start, end
}

// nearest returns the index of the free pending event with that key that is
// closest to tick, the first heard of equals, or -1 if none is within the window.
func (m *Matcher) nearest(k key, tick ident.Tick, free func(*pending) bool) int {
	best, least := -1, m.Window+1
	for at, end := m.span(k); at < end && least > 0; at++ {
		p := &m.pending[at]
		if distance := max(p.tick-tick, tick-p.tick); distance < least && free(p) {
			best, least = at, distance
		}
	}
	return best
}
