package snapshot

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/queue"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// tracker knows what one client has been sent, and what of that it has acknowledged,
// which is its baseline. For each snapshot, refresh compares the world with that,
// and send logs what each packet said. acknowledge moves the logged packets that
// have arrived into the baseline, and drops those that are lost.
type tracker struct {
	tables []trackedTable
	pool   []*tracked

	// tickBefore is that of the refresh before the last.
	tickBefore ident.Tick
	// The tick of the last refresh, and what its scope held:
	tick     ident.Tick
	groups   []uint32
	withheld []ident.Player
	followed []ident.Player

	packets queue.Of[sentPacket] // from the oldest that is unresolved
	records queue.Of[sentRecord] // of those packets

	baseline     uint64 // the newest acknowledged packet
	baselineTick ident.Tick
	late         uint32

	compactedAt ident.Tick
	owedSince   ident.Tick // what Settled was last asked about

	departed int // the entities that are gone, and that the client may still hold
}

// trackedTable is the entities of one table that are in sight, or that the client may still hold.
type trackedTable struct {
	entryList
	// active lists the entries that are not idle.
	active []int32
	// visible and tick are those of the last refresh.
	visible state.Visible
	tick    ident.Tick
}

// entryList is entities in ID order.
type entryList struct {
	entries []entry
	// idleStamps is all that a refresh looks at of an idle entity: one that the client has, that has not
	// changed, and that is not the player's own. It has each one's stamp in history, and 0 for the others.
	idleStamps []uint64
}

func (l *entryList) add(e *tracked, idleStamp uint64) {
	l.entries = append(l.entries, entry{})
	added := &l.entries[len(l.entries)-1]
	added.tracked = e
	added.id = e.id
	l.idleStamps = append(l.idleStamps, idleStamp)
}

// addAll adds the first count of another list's entries.
func (l *entryList) addAll(from *entryList, count int) {
	l.entries = append(l.entries, from.entries[:count]...)
	l.idleStamps = append(l.idleStamps, from.idleStamps[:count]...)
}

func (l *entryList) reset() { l.entries, l.idleStamps = l.entries[:0], l.idleStamps[:0] }

// makeRoom is for a list that is being rewritten in place, and has caught up with the count
// entries that are still unread. It moves those on by gap places, and returns them.
func (l *entryList) makeRoom(count, gap int) entryList {
	return entryList{movedOn(&l.entries, count, gap), movedOn(&l.idleStamps, count, gap)}
}

// movedOn moves the count items that lie past the end of a list on by gap places, and returns them.
func movedOn[T any](list *[]T, count, gap int) []T {
	end := len(*list)
	all := slices.Grow((*list)[:end+count], gap)[:end+gap+count]
	copy(all[end+gap:], all[end:])
	*list = all[:end]
	return all[end+gap:]
}

// skip drops the first count entries.
func (l *entryList) skip(count int) {
	l.entries, l.idleStamps = l.entries[count:], l.idleStamps[count:]
}

type entry struct {
	// tracked is nil for a dormant entity; see dormant.go.
	*tracked
	// id repeats the tracked's, so that an entry can be passed over without fetching that.
	id ident.ID
	// newestBaseTick caches the tick of an idle entity's newest state in the baseline, so that
	// it needs no lookup. It is 0 while a packet in flight could still change that.
	newestBaseTick ident.Tick
	dormant        dormant
}

// tracked is one entity as one client knows it.
type tracked struct {
	id    ident.ID
	acked [maxBases]sentState // newest first
	sent  sentState           // the latest
	// sameSince is the first packet from which every packet has said the same as sent.
	// Once any of those is acknowledged, the client is known to have that state.
	sameSince uint64
	// priority is its priority accumulator: what it has built up since it was last sent.
	priority int64
	// hiddenAt is the latest tick at which the client lost sight of the entity, or came to
	// be sent another audience's row of it.
	hiddenAt ident.Tick
	// seenThrough, if hiddenAt is after the newest base, is a tick up to which the client has seen all since that base.
	seenThrough ident.Tick

	// For the snapshot being written:
	audience schema.Audience // whose row now is
	now      slot            // noSlot if the entity is gone, or out of sight
	dirty    bool            // the client may hold something other than now
	own      bool            // it is the player's, or that of one it follows, and so is urgent
	picked   bool            // it is in the packet being written

	// owed says that it has been dirty ever since Settled began to wait.
	owed bool

	stage  transferStage
	buffer uint8 // of its transfer, once that has started
}

// transferStage says how far a row that is too large for a packet has got; see fragment.go.
type transferStage uint8

const (
	notTransferring  transferStage = iota
	sendingFragments               // or waiting to, and meanwhile no packet covers the entity
	committing
)

// sentState is what one packet said of an entity. A zero seq is no packet.
type sentState struct {
	seq  uint64
	tick ident.Tick
	row  slot // noSlot for gone
}

func (s *sentState) alive() bool { return s.seq != 0 && s.row != noSlot }

// member reports whether the entity is alive in the acknowledged baseline.
func (e *tracked) member() bool { return e.acked[0].alive() }

// stillHas reports whether history still holds the row of a state that was sent. For a
// state from before the entity was hidden it says no, whatever the truth, since the
// client could otherwise tell whether the entity had changed in the meantime.
func (e *tracked) stillHas(t *tableHistory, s *sentState) bool {
	return s.tick >= e.hiddenAt && t.holds(s.row, s.tick)
}

// hasOldBase is stillHas for the newest base. It tells the truth of an entity that was hidden
// only lately, since history would hold the row whether or not it had changed in that time.
func (e *tracked) hasOldBase(h *History, t *tableHistory) bool {
	base := &e.acked[0]
	if h.tick-e.seenThrough <= h.format.historyTicks {
		return t.holds(base.row, base.tick)
	}
	return e.stillHas(t, base)
}

// noteHidden is for a refresh in which the client lacks the entity, or comes to be sent another audience's row of it.
func (k *tracker) noteHidden(e *tracked) {
	if e.hiddenAt <= e.acked[0].tick {
		e.seenThrough = k.tickBefore
	}
	e.hiddenAt = k.tick
}

// sentPacket is a packet that is logged until it and all before it are acknowledged or lost.
type sentPacket struct {
	seq     uint64
	tick    ident.Tick
	records int
	acked   bool
}

type sentRecord struct {
	entity *tracked
	row    slot
	age    int32 // how many ticks older than its packet the row is
}

// oldestUnresolved returns the first packet that may yet be acknowledged. If there
// is none it returns its argument.
func (k *tracker) oldestUnresolved(otherwise uint64) uint64 {
	if k.packets.Len() == 0 {
		return otherwise
	}
	return k.packets.At(0).seq
}

// send records that a packet covered the entities.
func (k *tracker) send(h *History, seq uint64, entities []*tracked, transfers *transfers) {
	packet := sentPacket{seq: seq, tick: h.tick}
	for _, e := range entities {
		if !e.dirty {
			continue
		}
		state := sentState{seq, h.tick, e.now}
		if e.stage == committing {
			state = transfers.sendCommit(e, seq)
		}
		if e.sent.seq == 0 || e.sent.row != state.row || state.row != noSlot && !e.stillHas(&h.tables[e.id.Table()], &e.sent) {
			e.sameSince = seq
		}
		e.sent = state
		e.priority = 0
		k.records.Push(sentRecord{e, state.row, int32(h.tick - state.tick)})
		packet.records++
	}
	k.packets.Push(packet)
}

// acknowledge folds the newly acknowledged packets into the bases, and forgets
// those that the client can no longer accept.
func (k *tracker) acknowledge(a *Ack) {
	runs := a.runs
	firstRecord := 0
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
	if len(a.runs) > 0 && a.runs[0].newest == k.baseline {
		k.late = max(k.late, a.late)
	}
	for k.packets.Len() > 0 && (k.packets.At(0).acked || k.packets.At(0).seq+reorderWindow <= a.heard) {
		for range k.packets.Pop().records {
			k.records.Pop()
		}
	}
}

// fold adds an acknowledged packet to the baseline. Each of its records becomes a
// base of its entity, if it is among the newest three.
func (k *tracker) fold(packet *sentPacket, firstRecord int) {
	packet.acked = true
	if packet.seq > k.baseline {
		k.baseline = packet.seq
		k.baselineTick = packet.tick
		k.late = 0
	}
	for i := range packet.records {
		record := k.records.At(firstRecord + i)
		acked := &record.entity.acked
		state := sentState{packet.seq, packet.tick - ident.Tick(record.age), record.row}
		switch {
		case acked[0].seq < packet.seq:
			acked[2] = acked[1]
			acked[1] = acked[0]
			acked[0] = state
		case acked[1].seq < packet.seq:
			acked[2] = acked[1]
			acked[1] = state
		case acked[2].seq < packet.seq:
			acked[2] = state
		}
	}
}
