package snapshot

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
	"github.com/tickahead/tickahead/internal/world/schema"
)

// packetReader decodes a whole packet to one side, so that a malformed one
// leaves the decoder as it was.
type packetReader struct {
	d            *Decoder
	seq          uint64
	coder        entropy.Coder
	model        *Model
	head         header
	baseline     uint64 // as an ordinal
	baselineTick ident.Tick

	table     *tableStore
	situation rowmodel.Situation
	reentry   reentryCache // they outlast the packet

	records   []record // table by table: the members, then the others
	confirmed []entityRef
	values    []int32
	room      int // the bytes that the tables may still grow by
	free      int // the versions that this table can take without growing
}

type entityRef struct{ table, index int32 }

// record is a row or a removal that the packet carries.
type record struct {
	entityRef // the index is -1 for an entity that is not stored yet
	id        ident.ID
	gone      bool
	values    int        // where its row starts
	tick      ident.Tick // the packet's, unless the row came by a transfer
}

func (r *packetReader) read(d *Decoder, seq uint64, data []byte) bool {
	*r = packetReader{d: d, seq: seq, reentry: r.reentry, records: r.records[:0], confirmed: r.confirmed[:0], values: r.values[:0], room: maxStoredBytes}
	r.reentry.begin()
	d.reassembly.begin()
	for t := range d.tables {
		r.room -= d.tables[t].storedBytes()
	}
	r.coder = entropy.NewDecoder(data, nil)
	r.coder.SetMeter(d.tally.blankMeter())
	if !r.readHeader(seq) {
		return false
	}
	for t := range d.tables {
		r.table = &d.tables[t]
		r.situation = rowmodel.Situation{Tick: r.head.tick}
		r.free = len(d.tables[t].free)
		if r.table.codeFlag(&r.coder, touchedVariant, false) && (!r.readMembers() || !r.readOthers()) {
			return false
		}
	}
	if d.format.large && !d.reassembly.read(&r.coder, d.format) {
		return false
	}
	r.coder.Bill(headerGroup)
	return !r.coder.Overrun()
}

func (r *packetReader) readHeader(seq uint64) bool {
	c := &r.coder
	d := r.d
	r.model = d.models[c.Raw(0, 1)]
	if r.model == nil {
		return false
	}
	c.SetModel(r.model.odds)
	r.head.codeBaseline(c, seq)
	if r.head.baseline != 0 {
		ordinal := d.ordinalOf(r.head.baseline)
		if ordinal == 0 {
			return false
		}
		r.baseline, r.baselineTick = ordinal+uint64(r.head.late), d.logged(ordinal).tick
	}
	r.head.codeRest(c, seq, r.baselineTick)
	r.head.codeFollowing(c, d.format.schema)
	if r.head.raw {
		c.SetModel(d.format.blank.odds)
	}
	return r.baseline >= d.floor && r.baseline <= d.count && d.count-r.baseline < decodedLog-1 &&
		r.head.tick >= r.baselineTick && r.head.tick < d.format.maxTick
}

func (r *packetReader) readMembers() bool {
	t := r.table
	s := &r.situation
	t.prefetch()
	var f status
	run := 0
	afterChange := false
	for i := range t.entities {
		at := t.newestIn(r.baseline, t.entities[i].newest)
		if at == noVersion || t.versions[at].gone {
			continue
		}
		if run == 0 {
			r.findBases(at)
			f, run = t.codeStatus(&r.coder, &s.Bases, s.Moving(), r.baselineTick, afterChange, 0, 0)
			afterChange = f == changed
		}
		run--
		ref := entityRef{int32(t.index), int32(i)}
		switch f {
		case deferredRun:
		case unchanged, unchangedRun:
			r.confirmed = append(r.confirmed, ref)
		default:
			if f == changed && r.head.tick-s.Ticks[0] > r.d.format.historyTicks && t.codeMemberFlag(&r.coder, fromZeroVariant, false) {
				s.Count = 0
			}
			if !r.readRecord(ref, t.entities[i].id, f) {
				return false
			}
		}
	}
	return run == 0
}

func (r *packetReader) findBases(at versionIndex) {
	t := r.table
	b := &r.situation.Bases
	b.Count = 0
	for ; at != noVersion; at = t.newestIn(r.baseline, t.versions[at].older) {
		v := &t.versions[at]
		if v.gone || !b.Usable(v.tick, r.head.tick, r.d.format.historyTicks) {
			return
		}
		b.Add(v.tick, t.row(at))
		if b.Count == maxBases {
			return
		}
	}
}

func (r *packetReader) readOthers() bool {
	t := r.table
	r.situation.Count = 0
	var list others
	for at := 0; t.codeMore(&r.coder, &list, false); {
		last := list.last
		id, f := t.codeOther(&r.coder, &list, r.head.tick, ident.ID{}, 0)
		if list.count > 1 && !last.Less(id) || !t.allows(id, r.head.tick) {
			return false
		}
		for at < len(t.entities) && t.entities[at].id.Less(id) {
			at++
		}
		ref := entityRef{int32(t.index), -1}
		if at < len(t.entities) && t.entities[at].id == id {
			if v := t.newestIn(r.baseline, t.entities[at].newest); v != noVersion && !t.versions[v].gone {
				return false // a member, which has been covered
			}
			ref.index = int32(at)
		}
		if !r.readRecord(ref, id, f) {
			return false
		}
	}
	return true
}

// allows reports whether the table can have a row with that ID at tick.
func (t *tableFormat) allows(id ident.ID, tick ident.Tick) bool {
	switch count := int(id.Serial & ident.MaxCount); {
	case t.Fixed():
		return count < t.Capacity && id == schema.FixedID(t.index, count)
	case t.Kind == schema.Players:
		return id == schema.PlayerRowID(id.Owner)
	}
	return id.Birth >= 0 && id.Birth <= tick
}

func (r *packetReader) readRecord(ref entityRef, id ident.ID, f status) bool {
	t := r.table
	s := &r.situation
	r.free--
	if r.free < 0 {
		r.room -= t.versionBytes()
	}
	if r.room < 0 || len(r.records) == maxRecords || r.coder.Overrun() || f != changed && t.Fixed() {
		return false
	}
	start := len(r.values)
	r.records = append(r.records, record{ref, id, f != changed, start, r.head.tick})
	if f != changed {
		return true
	}
	r.values = append(r.values, t.zeros...)
	row := r.values[start:]
	if t.large && codeSeldom(&r.coder, false) {
		tick, ok := r.readCommit(id, row)
		r.records[len(r.records)-1].tick = tick
		return ok
	}
	if r.head.raw && !t.Wide() {
		t.CodeRaw(&r.coder, row, r.head.viewer(r.d.viewer))
		return true
	}
	s.ID = id
	r.reentry.read(&r.coder, t.tableFormat, s, row)
	t.Code(&r.coder, &r.model.rows, s, row, r.head.viewer(r.d.viewer))
	s.Previous, s.PreviousBirth = row, id.Birth
	return true
}

// commit stores what read has decoded, as versions like v.
func (r *packetReader) commit(v version) {
	d := r.d
	r.reentry.commit(v.seq)
	d.reassembly.store(v.seq)
	for _, ref := range r.confirmed {
		d.tables[ref.table].entities[ref.index].covered(v.tick)
	}
	for _, record := range r.records {
		t := &d.tables[record.table]
		var e *stored
		if record.index >= 0 {
			e = &t.entities[record.index]
		} else {
			t.arrivals = append(t.arrivals, stored{id: record.id, newest: noVersion})
			e = &t.arrivals[len(t.arrivals)-1]
		}
		v.gone = record.gone
		v.tick = record.tick
		t.add(e, v, r.values[record.values:], d.floor)
	}
	for t := range d.tables {
		d.tables[t].tidy(d.floor, d.settled)
	}
}
