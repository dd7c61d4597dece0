package snapshot

import (
	"math"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// Encoder writes one client's snapshots, each as a delta against the baseline
// that the client has acknowledged.
//
// For each snapshot, after [History.Publish], the room calls in this order:
//
//  1. Acknowledge, if an ack has come. That moves the baseline on.
//  2. Offer, to learn whether the client should be sent a new model.
//  3. Begin, which finds the entities in sight that differ from the baseline.
//  4. Limit, if there is a byte budget. The priority accumulator then picks who goes. Or else KeepWhole or PutOff.
//  5. Next, for each packet, while Pending is true.
//
// A lost packet needs no call. It is never acknowledged, so its entities still
// differ from the baseline and go in the next snapshot.
//
// An Encoder is not safe for concurrent use. Those of one history may run at the
// same time between two calls of Publish, if they share no [Shared], [BitTally] or [Learner].
type Encoder struct {
	history *History
	viewer  ident.Player
	tracker tracker

	reentry reentryCache
	shared  *Shared

	// turns is the entities that this snapshot has yet to cover. The first urgent of
	// them are sent whatever the budget. Costs are estimates, in units of byteCost.
	turns                             []*tracked
	urgent                            int
	urgentCost, restCost, urgentLimit int64
	// lead is set until the first packet of the snapshot has been written.
	lead bool
	// overBudget says that Limit has left entities out of the snapshot, and putOff that PutOff has.
	overBudget, putOff bool
	// The packet in hand covers the idle entities of the tables from idleFrom up to idleTo.
	// That is all of them in the lead packet, unless the tables are very many.
	idleFrom, idleTo int
	// A row of over rowLimit bytes goes to transfers, and sets foundOversize. fullLimit is
	// the limit of the latest packet that was not a lead one.
	rowLimit, fullLimit int
	foundOversize       bool
	// wideLimit is a further limit for a wide row; see SetRate.
	wideLimit int

	// Memory that is reused from one snapshot to the next.
	turnsBuf, urgentBuf []*tracked
	queue               []turn
	ownEye              [1]schema.Point

	// costs is the bits that a row has lately taken, by table: with a base, and without.
	costs   [][2]int
	attempt []byte // the packet as try last wrote it
	tally   *BitTally

	model      *Model
	modelSlot  uint8
	offered    *Model // sent to the client, and not yet acknowledged
	lastSeq    uint64
	switchedAt uint64 // the last packet of the previous model

	// aged is set while the baseline is older than the history.
	aged       bool
	baseResets int

	transfers transfers
}

// NewEncoder returns an encoder for a client that knows nothing yet.
func NewEncoder(h *History, viewer ident.Player) *Encoder {
	e := &Encoder{history: h, viewer: viewer, model: h.format.blank, urgentLimit: maxUrgentBytes * byteCost, wideLimit: math.MaxInt}
	e.tracker.tables = make([]trackedTable, len(h.tables))
	e.transfers = transfers{history: h, viewer: viewer}
	e.idleFrom = len(h.tables)
	for t := range h.tables {
		lanes := h.tables[t].LanesFor(schema.OwnerOnly)
		if h.tables[t].Wide() {
			lanes = usualWideLanes
		}
		e.costs = append(e.costs, [2]int{(2 + 2*lanes) * costScale, (8 + 6*lanes) * costScale})
	}
	return e
}

// BaseResets returns how often all of the client's acknowledged states had aged out.
func (e *Encoder) BaseResets() int { return e.baseResets }

// Entities returns how many entities the client has acknowledged.
func (e *Encoder) Entities() (count int) {
	for t, list := range e.tracker.tables {
		for _, entity := range list.entries {
			if (entity.tracked == nil || entity.member()) && e.history.tables[t].Kind == schema.Entities {
				count++
			}
		}
	}
	return count
}

// Load returns how many entities the last snapshot had to consider.
func (e *Encoder) Load() int { return len(e.turnsBuf) }

// Acknowledge takes the ack of the client's newest packet. An older ack must not follow it.
func (e *Encoder) Acknowledge(a *Ack) {
	e.tracker.acknowledge(a)
	e.reentry.acknowledge(a)
	if e.history.format.large {
		e.transfers.acknowledge(a)
	}
	if e.offered != nil && a.modelSlot != e.modelSlot {
		e.model = e.offered
		e.modelSlot = a.modelSlot
		e.offered = nil
		e.switchedAt = e.lastSeq
	}
}

// Offer reports whether m should be sent to the client now, reliably. The
// encoder switches to it once an ack says that it has arrived. A client has two
// slots, so Offer waits until no packet needs the model that m would replace.
func (e *Encoder) Offer(m *Model) bool {
	if m == e.model || e.offered != nil || e.tracker.oldestUnresolved(e.switchedAt+1) <= e.switchedAt {
		return false
	}
	e.offered = m
	e.tally.addModel(m)
	return true
}

// Begin starts a snapshot of the scope's part of the published world.
func (e *Encoder) Begin(scope *state.Scope) {
	h := e.history
	k := &e.tracker
	aged := k.baseline != 0 && h.tick-k.baselineTick > h.format.historyTicks
	if aged && !e.aged {
		e.baseResets++
	}
	e.aged = aged
	e.lead = true
	e.overBudget = false
	e.putOff = false
	e.idleFrom = 0
	k.refresh(h, scope)
	if h.format.large {
		e.transfers.refresh(k)
	}
	e.queueUp()
	if h.tick-k.compactedAt >= h.format.historyTicks/2 {
		e.compact()
	}
}

// Pending reports whether the snapshot has another packet to give. It has none
// while too many packets await an ack.
func (e *Encoder) Pending() bool {
	hasMore := e.lead || len(e.turns) > 0 || e.idleFrom < len(e.tracker.tables) || e.transfers.pending()
	return hasMore && e.tracker.packets.Len() < maxUnresolved
}

// Next appends the snapshot's next packet, of at most limit bytes, to dst.
// Numbers must rise from 1. If learner is not nil, it is shown the packet.
//
// A row that cannot fit even alone goes in fragments; see fragment.go. limit must leave
// room for a row of maxSmallRowBytes, except in the lead packet.
func (e *Encoder) Next(dst []byte, seq uint64, limit int, learner *Learner) []byte {
	head := header{tick: e.history.tick, baseline: e.tracker.baseline, late: e.tracker.late, lead: e.lead, following: len(e.tracker.followed) > 0}
	count := e.pack(seq, &head, limit, learner)
	if e.history.format.large {
		e.addFragments(seq, head, count, limit)
		e.transfers.send(seq)
	}
	e.tracker.send(e.history, seq, e.turns[:count], &e.transfers)
	e.reentry.send(seq)
	e.tally.addPacket(len(e.attempt))
	e.turns = e.turns[count:]
	e.idleFrom = e.idleTo
	e.lead = false
	e.lastSeq = seq
	return append(dst, e.attempt...)
}
