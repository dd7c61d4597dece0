package snapshot

import "github.com/tickahead/tickahead/internal/base/ident"

// wholeSnapshot is one of which every packet has been decoded, from its lead to its last.
type wholeSnapshot struct {
	tick      ident.Tick
	lastSeq   uint64
	following bool
}

// noteWhole reports whether the packet that was just decoded has made a new snapshot whole.
// A snapshot's packets have consecutive numbers.
func (d *Decoder) noteWhole(following bool) bool {
	first := d.logged(d.count)
	last := first
	if first.tick <= d.whole.tick {
		return false
	}
	for last != nil && !last.last {
		last = d.packetOf(last.seq+1, last.tick)
	}
	if last == nil {
		return false
	}
	for first != nil && !first.lead {
		first = d.packetOf(first.seq-1, first.tick)
	}
	if first == nil {
		return false
	}
	d.whole = wholeSnapshot{last.tick, last.seq, following}
	return true
}

// packetOf returns packet seq if it has been decoded and is of that tick, and otherwise nil.
func (d *Decoder) packetOf(seq uint64, tick ident.Tick) *decodedPacket {
	if ordinal := d.ordinalOf(seq); ordinal != 0 && d.logged(ordinal).tick == tick {
		return d.logged(ordinal)
	}
	return nil
}

// ExportWhole copies the newest whole snapshot to dst, without what later packets have said. It
// reports false if there is none, or if it is so old that some of its states may have been dropped.
func (d *Decoder) ExportWhole(dst *Confirmed) bool {
	whole := d.whole
	if whole.lastSeq == 0 || whole.lastSeq < d.floorSeq {
		return false
	}
	d.beginExport(dst, whole.tick)
	dst.LeadTick = whole.tick
	dst.Following = whole.following
	for t := range d.tables {
		table := &d.tables[t]
		rows := &dst.Frame.Tables[t]
		rows.Reset()
		knownAt := dst.KnownAt[t][:0]
		for i := range table.entities {
			e := &table.entities[i]
			at := e.newest
			for at != noVersion && table.versions[at].seq > whole.lastSeq {
				at = table.versions[at].older
			}
			if at != noVersion && !table.versions[at].gone {
				rows.Append(e.id, table.row(at))
				knownAt = append(knownAt, min(e.knownAt, whole.tick))
			}
		}
		dst.KnownAt[t] = knownAt
	}
	return true
}
