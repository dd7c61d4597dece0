package snapshot

import (
	"math"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/queue"
)

// tracker knows what one client has been sent, and what of that it has acknowledged.
type tracker struct {
	tables [][]*tracked // each in ID order
	spare  []*tracked
	pool   []*tracked

	packets queue.Of[sentPacket] // from the oldest that is unresolved
	records queue.Of[sentRecord] // of those packets

	stage     uint64 // the newest acknowledged packet
	stageTick ident.Tick
	late      uint32

	departed int // the entities that are gone, and that the client may still hold
}

// tracked is one entity as one client knows it.
type tracked struct {
	id    ident.ID
	acked [maxBases]sentState // newest first
	sent  sentState           // the latest
	// sameSince is the first packet of the unbroken series that said what sent does.
	sameSince uint64

	// For the snapshot being written:
	now    slot // noSlot if the entity is gone
	dirty  bool // the client may hold something other than now
	own    bool
	picked bool // it is in the packet being written
}

// sentState is what one packet said of an entity. A zero seq is no packet.
type sentState struct {
	seq  uint64
	tick ident.Tick
	row  slot // noSlot for gone
}

func (s *sentState) alive() bool { return s.seq != 0 && s.row != noSlot }

// member reports whether the entity is alive in the acknowledged stage.
func (e *tracked) member() bool { return e.acked[0].alive() }

type sentPacket struct {
	seq     uint64
	tick    ident.Tick
	records int
	acked   bool
}

type sentRecord struct {
	entity *tracked
	row    slot
}

// oldestUnresolved returns the first packet that may yet be acknowledged, or otherwise.
func (k *tracker) oldestUnresolved(otherwise uint64) uint64 {
	if k.packets.Len() == 0 {
		return otherwise
	}
	return k.packets.At(0).seq
}

// refresh brings the lists up to the published world.
func (k *tracker) refresh(h *History, viewer ident.Player) {
	k.departed = 0
	for t := range h.tables {
		k.refreshTable(&h.tables[t], viewer)
	}
}

// wants reports whether a snapshot should speak for the entity.
func (k *tracker) wants(e *tracked) bool {
	return e.member() || e.dirty && (e.sent.seq != 0 || k.departed <= maxDeparted)
}

func (k *tracker) refreshTable(t *tableHistory, viewer ident.Player) {
	old, next := k.tables[t.index], k.spare[:0]
	for i := range t.entities {
		current := &t.entities[i]
		for ; len(old) > 0 && old[0].id.Less(current.id); old = old[1:] {
			next = k.appendGone(next, old[0])
		}
		var e *tracked
		if len(old) > 0 && old[0].id == current.id {
			e, old = old[0], old[1:]
		} else {
			e = k.newTracked(current.id)
		}
		e.now, e.own = t.seenBy(current, viewer), current.owner == viewer
		e.dirty = !e.sent.alive() || e.sent.row != e.now || !t.holds(e.now, e.sent.tick) || e.acked[0].seq < e.sameSince
		next = append(next, e)
	}
	for _, e := range old {
		next = k.appendGone(next, e)
	}
	k.tables[t.index] = append(k.tables[t.index][:0], next...)
	k.spare = next
}

// appendGone keeps an entity that has left the world until the client cannot
// hold it, and no packet that mentions it can be acknowledged any more.
func (k *tracker) appendGone(list []*tracked, e *tracked) []*tracked {
	lastAlive := e.sent.seq // or a later packet
	if e.sent.seq != 0 && !e.sent.alive() {
		lastAlive = e.sameSince - 1
	}
	oldest := k.oldestUnresolved(math.MaxUint64)
	e.now, e.dirty = noSlot, e.member() || lastAlive >= oldest && lastAlive > e.acked[0].seq
	if e.dirty {
		k.departed++
	} else if e.sent.seq < oldest {
		k.pool = append(k.pool, e)
		return list
	}
	return append(list, e)
}

func (k *tracker) newTracked(id ident.ID) *tracked {
	if len(k.pool) == 0 {
		slab := make([]tracked, 16)
		for i := range slab {
			k.pool = append(k.pool, &slab[i])
		}
	}
	e := k.pool[len(k.pool)-1]
	k.pool = k.pool[:len(k.pool)-1]
	*e = tracked{id: id}
	return e
}

// send records that a packet spoke for the entities.
func (k *tracker) send(h *History, seq uint64, entities []*tracked) {
	packet := sentPacket{seq: seq, tick: h.tick}
	for _, e := range entities {
		if !e.dirty {
			continue
		}
		if e.sent.seq == 0 || e.sent.row != e.now || e.now != noSlot && !h.tables[e.id.Table()].holds(e.now, e.sent.tick) {
			e.sameSince = seq
		}
		e.sent = sentState{seq, h.tick, e.now}
		k.records.Push(sentRecord{e, e.now})
		packet.records++
	}
	k.packets.Push(packet)
}

// acknowledge folds the newly acknowledged packets into the bases, and forgets
// those that the client can no longer accept.
func (k *tracker) acknowledge(a *Ack) {
	runs, firstRecord := a.runs, 0
	for i := 0; i < k.packets.Len() && len(runs) > 0; i++ {
		packet := k.packets.At(i)
		for len(runs) > 0 && runs[len(runs)-1].newest < packet.seq {
			runs = runs[:len(runs)-1]
		}
		if !packet.acked && len(runs) > 0 && runs[len(runs)-1].oldest <= packet.seq {
			k.fold(packet, firstRecord)
		}
		firstRecord += packet.records
	}
	if len(a.runs) > 0 && a.runs[0].newest == k.stage {
		k.late = max(k.late, a.late)
	}
	for k.packets.Len() > 0 && (k.packets.At(0).acked || k.packets.At(0).seq+reorderWindow <= a.heard) {
		for range k.packets.Pop().records {
			k.records.Pop()
		}
	}
}

func (k *tracker) fold(packet *sentPacket, firstRecord int) {
	packet.acked = true
	if packet.seq > k.stage {
		k.stage, k.stageTick, k.late = packet.seq, packet.tick, 0
	}
	for i := range packet.records {
		record := k.records.At(firstRecord + i)
		acked := &record.entity.acked
		for at := range acked {
			if acked[at].seq < packet.seq {
				copy(acked[at+1:], acked[at:])
				acked[at] = sentState{packet.seq, packet.tick, record.row}
				break
			}
		}
	}
}
