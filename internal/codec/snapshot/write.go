package snapshot

import (
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
)

// minUnchangedRun is where one run becomes quicker to code than a flag each.
const minUnchangedRun = 64

// packetWriter codes the picked entities of one table after another.
type packetWriter struct {
	*Encoder
	coder   entropy.Coder
	head    header
	learner *Learner
	oldest  uint64 // the first packet that may yet be acknowledged

	table         *tableHistory
	list          *trackedTable
	situation     rowmodel.Situation
	stretch       memberRun
	afterChange   bool
	last          *tracked // the table's last row
	counted, rows int      // for learnCost
	rowStart      int      // the bit at which a large row began
	coversIdle    bool     // the packet speaks for all of the table's idle members
}

// memberRun is members in a row that are all unchanged, or all deferred.
type memberRun struct {
	status      status
	from, count int
}

func (e *Encoder) write(dst []byte, seq uint64, head header, learner *Learner) []byte {
	w := packetWriter{Encoder: e, coder: entropy.NewEncoder(dst, e.model.odds), head: head, learner: learner, oldest: e.tracker.oldestUnresolved(math.MaxUint64)}
	c := &w.coder
	if learner != nil {
		c.SetTally(learner.counts)
	}
	e.reentry.begin()
	if e.shared != nil {
		e.shared.begin(head.tick)
	}
	c.SetMeter(e.tally.blankMeter())
	c.Raw(uint32(e.modelSlot), 1)
	head.codeBaseline(c, seq)
	head.codeRest(c, seq, e.tracker.baselineTick)
	head.codeFollowing(c, e.history.format.schema)
	if head.raw {
		c.SetModel(e.history.format.blank.odds)
	}
	for t := range e.tracker.tables {
		w.table = &e.history.tables[t]
		w.list = &e.tracker.tables[t]
		w.situation = rowmodel.Situation{Tick: head.tick}
		hasIdle := len(w.list.active) < len(w.list.entries)
		w.coversIdle = e.idleFrom <= t && t < e.idleTo
		touched := w.coversIdle && hasIdle || slices.ContainsFunc(w.list.active, func(at int32) bool { return w.list.entries[at].picked })
		if w.table.codeFlag(c, touchedVariant, touched) {
			w.last = nil
			w.counted = c.BitCount()
			w.writeMembers()
			w.learnCost(&e.costs[t][0])
			w.writeOthers()
			w.learnCost(&e.costs[t][1])
		}
	}
	if e.history.format.large {
		e.transfers.write(c)
	}
	return c.Finish()
}

// writeMembers writes a status for every member of the table. Idle members are never
// picked, yet some packet must say that they are unchanged. So those before an active
// member are covered when it is, and those after the last one in the lead packet, or one that stands in for it.
func (w *packetWriter) writeMembers() {
	w.afterChange = false
	from, nonMembers := 0, 0 // the idle ones start at from, among that many that are not members
	for _, at := range w.list.active {
		e := w.list.entries[at].tracked
		if !e.member() {
			nonMembers++
			continue
		}
		idle := int(at) - from - nonMembers
		if e.picked && e.dirty {
			w.extend(unchangedRun, from, idle)
			w.endStretch()
			w.beginRow()
			w.writeChange(e)
		} else if e.picked {
			w.extend(unchangedRun, from, idle+1)
		} else {
			w.extend(deferredRun, from, idle+1)
		}
		from, nonMembers = int(at)+1, 0
	}
	idle := len(w.list.entries) - from - nonMembers
	if w.coversIdle {
		w.extend(unchangedRun, from, idle)
	} else {
		w.extend(deferredRun, from, idle)
	}
	w.endStretch()
}

// extend adds count members, from an entry on, to the stretch that is yet to be written.
func (w *packetWriter) extend(f status, from, count int) {
	if count > 0 && w.stretch.status != f {
		w.endStretch()
	}
	if w.stretch.count == 0 {
		w.stretch = memberRun{f, from, 0}
	}
	w.stretch.count += count
}

// endStretch writes the statuses of the members that extend has gathered.
func (w *packetWriter) endStretch() {
	for s, b := &w.stretch, &w.situation.Bases; s.count > 0; s.from++ {
		// A status depends only on the age of the newest base, unless that is the baseline's.
		switch e := &w.list.entries[s.from]; {
		case e.newestBaseTick != 0 && e.newestBaseTick < w.tracker.baselineTick:
			b.Ticks[0] = e.newestBaseTick
		case !e.member():
			continue
		default:
			b.Ticks[0] = e.acked[0].tick
			if b.Ticks[0] == w.tracker.baselineTick {
				w.findBases(e.tracked)
			}
			if w.list.idleStamps[s.from] != 0 && e.sent.seq < w.oldest {
				e.newestBaseTick = b.Ticks[0]
			}
		}
		f, run := s.status, s.count
		if f == unchangedRun && run < minUnchangedRun && !w.head.raw { // without a model a run is the shorter
			f, run = unchanged, 1
		}
		w.writeStatus(f, run, b.Ticks[0] == w.tracker.baselineTick && b.Moving())
		s.count -= run
	}
}

func (w *packetWriter) writeStatus(f status, run int, moving bool) {
	w.table.codeStatus(&w.coder, &w.situation.Bases, moving, w.tracker.baselineTick, w.afterChange, f, run)
	w.afterChange = f == changed
}

// writeChange writes a member that has changed or gone. If its base has left the
// history, a flag says so and the row is coded as a new one.
func (w *packetWriter) writeChange(e *tracked) {
	if e.now != noSlot && w.shares(e) {
		w.writeShared(e)
		return
	}
	w.findBases(e)
	if e.now == noSlot {
		w.writeStatus(removed, 1, w.situation.Moving())
		return
	}
	w.writeStatus(changed, 1, w.situation.Moving())
	if w.head.tick-e.acked[0].tick > w.history.format.historyTicks &&
		w.table.codeMemberFlag(&w.coder, fromZeroVariant, !e.hasOldBase(w.history, w.table)) {
		w.situation.Count = 0
	}
	w.writeRow(e)
}

// findBases sets the situation's bases.
func (w *packetWriter) findBases(e *tracked) {
	b := &w.situation.Bases
	b.Count = 0
	for i := range e.acked {
		base := &e.acked[i]
		if !base.alive() || !b.Usable(base.tick, w.head.tick, w.history.format.historyTicks) {
			break
		}
		b.Add(base.tick, w.table.row(base.row))
	}
}

// writeOthers writes the picked entities that are not in the baseline, each with its ID.
func (w *packetWriter) writeOthers() {
	var list others
	w.situation.Count = 0
	for _, at := range w.list.active {
		e := w.list.entries[at].tracked
		if !e.picked || e.member() {
			continue
		}
		f := changed
		if e.now == noSlot {
			f = removed
		}
		w.table.codeMore(&w.coder, &list, true)
		w.table.codeOther(&w.coder, &list, w.head.tick, e.id, f)
		if f == changed {
			w.beginRow()
			w.writeRow(e)
		}
	}
	w.table.codeMore(&w.coder, &list, false)
}

func (w *packetWriter) writeRow(e *tracked) {
	c := &w.coder
	s := &w.situation
	row := w.table.row(e.now)
	if w.table.large && codeSeldom(c, e.stage == committing) {
		w.history.format.codeCommit(c, w.table.tableFormat, w.head.tick, &w.transfers.buffers[e.buffer].commit)
		return
	}
	if w.head.raw && !w.table.Wide() {
		w.table.CodeRaw(c, row, w.head.viewer(w.viewer))
		return
	}
	s.ID = e.id
	if s.Count == 0 && w.last != nil {
		s.Previous, s.PreviousBirth = w.table.row(w.last.now), w.last.id.Birth
	}
	w.reentry.write(c, w.table.tableFormat, s, row, w.oldest)
	before := c.BitCount()
	w.table.Code(c, &w.model.rows, s, row, w.head.viewer(w.viewer))
	if w.learner != nil && !w.table.Wide() {
		w.learner.sample(w.table.tableFormat, s, row, e.audience, c.BitCount()-before)
	}
	w.wrote(e)
}

// wrote notes a row, for the running costs and as the one before the next.
func (w *packetWriter) wrote(e *tracked) {
	w.last = e
	w.rows++
	if w.table.large {
		w.checkSize(e)
	}
}

// beginRow notes where a row begins, if it may be too large.
func (w *packetWriter) beginRow() {
	if w.table.large {
		w.rowStart = w.coder.BitCount()
	}
}

// checkSize gives the row just written to transfers if no packet can hold it. The packet must then be written again.
func (w *packetWriter) checkSize(e *tracked) {
	bits := w.coder.BitCount() - w.rowStart
	limit := w.rowLimit
	if w.table.Wide() {
		limit = min(limit, w.wideLimit)
	}
	if min(bits/8, w.table.RawBytes()) <= limit || e.stage != notTransferring {
		return
	}
	w.transfers.add(e)
	w.foundOversize = true
	// It says nothing of what the rows in packets cost.
	w.counted += bits
	w.rows--
}

// learnCost moves a running cost towards that of the rows since the last call.
// The bits that name a row, or pass over others on the way to it, are part of it.
func (w *packetWriter) learnCost(cost *int) {
	bits := w.coder.BitCount()
	if w.rows > 0 && !w.head.raw {
		*cost = max(costScale/2, (*cost*16+(bits-w.counted)*costScale)/(16+w.rows))
	}
	w.counted = bits
	w.rows = 0
}
