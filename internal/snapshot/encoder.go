package snapshot

import (
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/schema"
)

// Encoder writes one client's snapshots. After each [History.Publish], call
// Begin, and then Next for each packet while Pending is true.
type Encoder struct {
	history *History
	viewer  ident.Player
	tracker tracker

	keepsakes keepsakes

	// turns is the entities that this snapshot has yet to speak for, most urgent first.
	turns    []*tracked
	turnsBuf []*tracked
	urgent   int // how many of turns jumped the queue
	lead     bool
	// resume is where the round of the others goes on in the next snapshot.
	resume ident.ID
	// costs is the bits that a row has lately taken, by table: with a base, and without.
	costs   [][2]int
	attempt []byte
	account *Account

	model      *Model
	modelSlot  uint8
	offered    *Model
	lastSeq    uint64
	switchedAt uint64 // the last packet of the previous model

	aged       bool
	baseResets int
}

const (
	// costScale keeps fractions of a bit in the running costs.
	costScale = 16
	// maxUrgentCost is one and a half full packets. Urgent entities beyond that
	// take turns with the rest, so that none starves.
	maxUrgentCost = 1800 * 8 * costScale
)

// NewEncoder returns an encoder for a client that knows nothing yet.
func NewEncoder(h *History, viewer ident.Player) *Encoder {
	e := &Encoder{history: h, viewer: viewer, model: h.format.blank}
	e.tracker.tables = make([][]*tracked, len(h.tables))
	for t := range h.tables {
		lanes := len(h.tables[t].coded)
		e.costs = append(e.costs, [2]int{(2 + 2*lanes) * costScale, (8 + 6*lanes) * costScale})
	}
	return e
}

// BaseResets returns how often all of the client's acknowledged states had aged out.
func (e *Encoder) BaseResets() int { return e.baseResets }

// Entities returns how many entities the client has acknowledged.
func (e *Encoder) Entities() (count int) {
	for t, entities := range e.tracker.tables {
		for _, entity := range entities {
			if entity.member() && e.history.tables[t].Kind == schema.Entities {
				count++
			}
		}
	}
	return count
}

// Acknowledge takes the ack of the client's newest packet. An older ack must not follow it.
func (e *Encoder) Acknowledge(a *Ack) {
	e.tracker.acknowledge(a)
	e.keepsakes.acknowledge(a)
	if e.offered != nil && a.modelSlot != e.modelSlot {
		e.model, e.modelSlot, e.offered, e.switchedAt = e.offered, a.modelSlot, nil, e.lastSeq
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
	e.account.addModel(m)
	return true
}

// Begin starts a snapshot of the published world.
func (e *Encoder) Begin() {
	h, k := e.history, &e.tracker
	aged := k.stage != 0 && h.tick-k.stageTick > h.format.historyTicks
	if aged && !e.aged {
		e.baseResets++
	}
	e.aged, e.lead = aged, true
	k.refresh(h, e.viewer)
	e.queueUp()
}

// queueUp puts the player's own entities, the world's small fields and the
// players' inputs first, and then the rest, from where the last round stopped.
func (e *Encoder) queueUp() {
	turns, cost := e.turnsBuf[:0], 0
	for _, inputs := range [...]bool{false, true} {
		for t, entities := range e.tracker.tables {
			kind := e.history.tables[t].Kind
			for _, entity := range entities {
				urgent := kind == schema.Players
				if !inputs {
					urgent = entity.own || kind == schema.Globals
				}
				if urgent && cost < maxUrgentCost && e.tracker.wants(entity) {
					entity.picked, cost = true, cost+e.cost(entity)
					turns = append(turns, entity)
				}
			}
		}
	}
	e.urgent = len(turns)
	for _, wrapped := range [...]bool{false, true} {
		for t, entities := range e.tracker.tables {
			for _, entity := range entities {
				early := t < e.resume.Table() || t == e.resume.Table() && entity.id.Less(e.resume)
				if early == wrapped && !entity.picked && e.tracker.wants(entity) {
					turns = append(turns, entity)
				}
			}
		}
	}
	pick(turns[:e.urgent], false)
	e.turns, e.turnsBuf = turns, turns
}

func pick(entities []*tracked, picked bool) {
	for _, entity := range entities {
		entity.picked = picked
	}
}

// cost guesses what speaking for an entity takes.
func (e *Encoder) cost(entity *tracked) int {
	switch {
	case !entity.dirty:
		return 1
	case entity.now == noSlot:
		return 8 * costScale
	case entity.member():
		return e.costs[entity.id.Table()][0]
	}
	return e.costs[entity.id.Table()][1]
}

// Pending reports whether the snapshot has another packet to give. It has none
// while too many packets await an ack.
func (e *Encoder) Pending() bool {
	return (e.lead || len(e.turns) > 0) && e.tracker.packets.Len() < maxUnresolved
}

// Next appends the snapshot's next packet, of at most limit bytes, to dst.
// Numbers must rise from 1, and limit must leave room for the schema's widest
// row. If learner is not nil, it is shown the packet.
func (e *Encoder) Next(dst []byte, seq uint64, limit int, learner *Learner) []byte {
	head := header{tick: e.history.tick, stage: e.tracker.stage, late: e.tracker.late, lead: e.lead}
	count := e.fit(limit)
	for {
		pick(e.turns[:count], true)
		e.attempt = e.write(e.attempt[:0], seq, head, learner)
		pick(e.turns[:count], false)
		size := len(e.attempt)
		if size <= limit || head.raw {
			e.finish(seq, count)
			e.keepsakes.send(seq)
			e.account.addPacket(size)
			return append(dst, e.attempt...)
		}
		head.raw = count <= 1
		count = min(count, max(1, int(int64(count)*int64(limit)/int64(size)*15/16)))
	}
}

// fit guesses how many of the waiting entities fit in limit bytes.
func (e *Encoder) fit(limit int) int {
	budget, records := int64(limit)*8*costScale*31/32, 0
	for i, entity := range e.turns {
		if entity.dirty {
			records++
		}
		if budget -= int64(e.cost(entity)); i > 0 && (budget < 0 || records > maxRecords) {
			return i
		}
	}
	return len(e.turns)
}

func (e *Encoder) finish(seq uint64, count int) {
	e.tracker.send(e.history, seq, e.turns[:count])
	e.turns, e.urgent = e.turns[count:], max(0, e.urgent-count)
	e.lead, e.lastSeq = false, seq
	if e.urgent < len(e.turns) {
		e.resume = e.turns[e.urgent].id
	}
}
