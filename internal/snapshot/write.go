package snapshot

import (
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/entropy"
)

// minUnchangedRun is where one run becomes quicker to code than a flag each.
const minUnchangedRun = 64

// packetWriter codes the picked entities of one table after another.
type packetWriter struct {
	*Encoder
	coder   entropy.Coder
	head    header
	learner *Learner

	table     *tableHistory
	situation situation
}

func (e *Encoder) write(dst []byte, seq uint64, head header, learner *Learner) []byte {
	w := packetWriter{Encoder: e, coder: entropy.NewEncoder(dst, e.model.odds), head: head, learner: learner}
	c := &w.coder
	if learner != nil {
		c.SetTally(learner.counts)
	}
	e.keepsakes.begin()
	c.SetMeter(e.account.blankMeter())
	c.Raw(uint32(e.modelSlot), 1)
	head.codeStage(c, seq)
	head.codeRest(c, seq, e.tracker.stageTick)
	if head.raw {
		c.SetModel(e.history.format.blank.odds)
	}
	for t, entities := range e.tracker.tables {
		w.table, w.situation = &e.history.tables[t], situation{tick: head.tick}
		if w.table.codeFlag(c, touchedVariant, slices.ContainsFunc(entities, func(e *tracked) bool { return e.picked })) {
			w.writeMembers(entities)
			w.writeOthers(entities)
		}
	}
	return c.Finish()
}

func (w *packetWriter) writeMembers(entities []*tracked) {
	afterChange, noRunBefore := false, 0
	for i := 0; i < len(entities); i++ {
		e := entities[i]
		if !e.member() {
			continue
		}
		f, run := changed, 1
		switch {
		case !e.picked:
			f = deferredRun
			run, i = runFrom(entities, i, func(e *tracked) bool { return !e.picked })
		case e.now == noSlot:
			f = removed
		case !e.dirty:
			f = unchanged
			if i >= noRunBefore {
				length, last := runFrom(entities, i, func(e *tracked) bool { return e.picked && !e.dirty })
				if noRunBefore = last + 1; length >= minUnchangedRun {
					f, run, i = unchangedRun, length, last
				}
			}
		}
		held := w.findBases(e)
		w.table.codeStatus(&w.coder, &w.situation.bases, w.tracker.stageTick, afterChange, f, run)
		if afterChange = f == changed; !afterChange {
			continue
		}
		if w.head.tick-e.acked[0].tick > w.history.format.historyTicks && w.table.codeFlag(&w.coder, fromZeroVariant, !held) {
			w.situation.count = 0
		}
		w.writeRow(e, 0)
	}
}

// runFrom returns how many members in a row from first on are alike, and the index of the last.
func runFrom(entities []*tracked, first int, alike func(*tracked) bool) (length, last int) {
	for i := first; i < len(entities); i++ {
		if !entities[i].member() {
			continue
		}
		if !alike(entities[i]) {
			break
		}
		length, last = length+1, i
	}
	return length, last
}

// findBases sets the situation's bases, and reports whether history still holds the newest.
func (w *packetWriter) findBases(e *tracked) (held bool) {
	b := &w.situation.bases
	b.count = 0
	for i := range e.acked {
		base := &e.acked[i]
		if !base.alive() || !b.usable(base.tick, w.head.tick, w.history.format.historyTicks) {
			break
		}
		b.add(base.tick, w.table.row(base.row))
	}
	return w.table.holds(e.acked[0].row, e.acked[0].tick)
}

func (w *packetWriter) writeOthers(entities []*tracked) {
	var list others
	w.situation.count = 0
	for _, e := range entities {
		if !e.picked || e.member() {
			continue
		}
		before, f := w.coder.BitCount(), changed
		if e.now == noSlot {
			f = removed
		}
		w.table.codeMore(&w.coder, &list, true)
		if w.table.codeOther(&w.coder, &list, w.head.tick, e.id, f); f == changed {
			w.writeRow(e, w.coder.BitCount()-before)
		}
	}
	w.table.codeMore(&w.coder, &list, false)
}

// writeRow codes the entity's row. spent is the bits that naming it has taken.
func (w *packetWriter) writeRow(e *tracked, spent int) {
	c, s, row := &w.coder, &w.situation, w.table.row(e.now)
	if w.head.raw {
		w.table.codeRawRow(c, row, w.viewer)
		return
	}
	s.id = e.id
	w.keepsakes.write(c, w.table.tableFormat, s, row, w.tracker.oldestUnresolved(math.MaxUint64))
	before := c.BitCount()
	w.table.codeRow(c, w.model, s, row, w.viewer)
	if w.learner != nil {
		w.learner.sample(w.table.index, s, row, c.BitCount()-before)
	}
	s.previous, s.previousBirth = row, e.id.Birth

	cost := &w.costs[w.table.index][0]
	if !e.member() {
		cost = &w.costs[w.table.index][1]
	}
	*cost = max(costScale/2, *cost+((c.BitCount()-before+spent)*costScale-*cost)/16)
}
