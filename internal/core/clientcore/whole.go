package clientcore

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
)

// maxWholeWait is the most that waiting for whole snapshots may add to the interpolation delay.
const maxWholeWait = 200 * time.Millisecond

// wholeWait keeps a snapshot from the interpolated entities until all of its packets have come.
//
// An input names just two snapshots, and lag compensation takes every entity from those. If the view
// used one that lacked a packet, it would draw that packet's entities from other ticks than the server
// does. So such a snapshot counts as lost. The prediction does not wait, and takes each packet as it comes.
//
// Where waiting would not help, a snapshot is shown as it is: if it is over budget, if its level is
// still arriving, or if too many in a row have lacked a packet.
//
// Call note for each packet, and take in each frame that has had one.
type wholeWait struct {
	// limit is how many snapshots in a row may be waited for, and waited how many have been.
	limit, waited int
	// These are ticks: of the newest packet, of the newest whole snapshot, and of the last that take has returned.
	newest, whole, shown ident.Tick
	// Since the last take, a snapshot has become whole, or a packet has come that is not to wait.
	hasWhole, hasUrgent bool
}

// waitLimit returns how many snapshots in a row may be waited for. reach is how far behind the
// arriving snapshots lag compensation can look. A wait uses that up twice: the playhead comes to
// trail by the longest gap, and a shot then needs the snapshot that is a gap before the playhead.
func waitLimit(reach, snapshotGap time.Duration) int {
	// With less, even one wait would put more shots out of reach than it put right.
	const leastGaps = 5
	if reach < leastGaps*snapshotGap {
		return 0
	}
	return int(min(maxWholeWait, reach/2) / snapshotGap)
}

// note takes a packet, with the server's word on whether its level has all arrived.
// It reports whether the playhead may now count on the packet's tick.
func (w *wholeWait) note(packet snapshot.Packet, levelComplete bool) (canShow bool) {
	if packet.Tick > w.newest {
		w.newest = packet.Tick
		w.waited++
	}
	switch {
	case packet.Whole:
		w.whole = packet.Tick
		w.hasWhole = true
		w.waited = 0
		return true
	case w.limit == 0:
	case packet.Tick <= w.whole:
		return false
	case packet.OverBudget, !levelComplete:
		w.waited = 0
	case w.waited <= w.limit:
		return false
	}
	w.hasUrgent = true
	return packet.Lead
}

// take returns the tick of the world that the view is to be given, or 0 for none. That is
// newest, or an older whole snapshot's. fromShadow says that newest is not made of snapshots alone.
func (w *wholeWait) take(newest ident.Tick, fromShadow bool) (tick ident.Tick) {
	switch {
	case fromShadow, w.hasUrgent, w.shown == 0, w.whole == newest:
		tick = newest
	case w.hasWhole && w.whole >= w.shown:
		tick = w.whole
	}
	w.shown = max(w.shown, tick)
	w.hasWhole = false
	w.hasUrgent = false
	return tick
}

// noteForView is [wholeWait.note]. A game that cannot aim gains nothing by waiting.
func (j *joined) noteForView(packet snapshot.Packet, levelComplete bool) (canShow bool) {
	if t := j.timing; j.canAim && !packet.Whole {
		lead := j.conn.Ping().Mean() + t.commandGap + t.sync.Margin()
		j.wait.limit = waitLimit(time.Duration(t.lagLimit-t.inputDelay)*t.tickLength-lead, t.snapshotGap)
	}
	return j.wait.note(packet, levelComplete)
}

// exportShown sets w.shown, once the newest world has been exported.
func (j *joined) exportShown(w *serverWorld) {
	w.shown = nil
	newest := &w.confirmed
	switch w.news {
	case noNews:
		return
	case newsToShow:
		newest = &w.latest
	}
	switch tick := j.wait.take(newest.Tick, j.shadow.tick != 0); {
	case tick == newest.Tick:
		w.shown = newest
	case tick != 0 && j.decoder.ExportWhole(&w.lastWhole):
		w.shown = &w.lastWhole
	}
}
