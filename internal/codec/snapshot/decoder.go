package snapshot

import (
	"errors"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/wire"
)

// The ways in which a packet can be refused. A refused packet changes nothing.
var (
	ErrStale     = errors.New("snapshot is a duplicate, or was overtaken by too many")
	ErrMalformed = errors.New("malformed snapshot")
	ErrFull      = errors.New("the world in sight takes more than the 256 MiB that a client stores; hide some of it with Game.Sight")
)

const (
	// decodedLog is how many decoded packets are remembered. It is above the
	// most that a server can send beyond the baseline that it names.
	decodedLog = 2 * maxUnresolved
	// maxStoredBytes bounds what a server can make a client keep.
	maxStoredBytes = 256 << 20
)

// Decoder reads snapshots, and keeps the states that later ones may use as their baseline.
//
// The client gives it each snapshot packet with Decode, in whatever order they
// come, and each model with Install, in the order sent. It puts WriteAck in the
// packets that it sends back. Once the decoder is Ready, Export gives the newest
// known state of every entity, and ExportWhole the newest snapshot that has all its packets.
// A lost packet needs no call, since the server builds only on those that were acknowledged.
//
// It is not safe for concurrent use.
type Decoder struct {
	format *Format
	viewer ident.Player
	tables []tableStore

	// Decoded packets have ordinals, from 1, in the order of their decoding. A
	// baseline is the packets up to an ordinal.
	log           [decodedLog]decodedPacket // by ordinal
	count         uint64                    // of the decoded packets
	newestOrdinal uint64                    // of the packet with the highest number
	heard         uint64                    // the newest packet received, with a snapshot or without
	settled       uint64                    // each packet up to here has been decoded, or is too old to be
	named         uint64                    // the latest baseline that the server has built on
	floor         uint64                    // the earliest baseline that an acceptable packet can name
	floorSeq      uint64                    // the newest packet of that baseline
	floorOrdinal  uint64                    // the packets up to here have raised the floor

	models    [2]*Model
	modelSlot uint8

	tick      ident.Tick
	leadTick  ident.Tick
	hasLead   bool
	following bool // by the packet with the highest number
	whole     wholeSnapshot

	tally  *BitTally
	reader packetReader
	seqs   []uint64
	alive  []int32
	ack    Ack

	reassembly            reassembly
	overdue, spareOverdue []overdueRow
}

type decodedPacket struct {
	seq  uint64
	tick ident.Tick
	// baseline is an ordinal, and baselineSeq the number of its newest packet.
	baseline, baselineSeq uint64
	lead, last            bool
}

// Packet says what a decoded packet was.
type Packet struct {
	Tick ident.Tick
	// Lead marks the first packet of a snapshot, which has the player's own entities.
	Lead bool
	// Whole says that its snapshot now has all of its packets, and is the newest that has.
	Whole bool
	// OverBudget says that its snapshot leaves entities for a later one, and so will never be whole.
	OverBudget bool
}

// NewDecoder returns a decoder that knows nothing yet.
func NewDecoder(f *Format, viewer ident.Player) *Decoder {
	d := &Decoder{format: f, viewer: viewer, tables: make([]tableStore, len(f.tables))}
	d.models[0] = f.blank
	for t := range d.tables {
		d.tables[t].tableFormat = &f.tables[t]
	}
	return d
}

// Install takes the next model that the server has sent. It keeps data.
func (d *Decoder) Install(data []byte) error {
	m, err := d.format.loadModel(data)
	if err == nil {
		d.modelSlot ^= 1
		d.models[d.modelSlot] = m
	}
	return err
}

func (d *Decoder) logged(ordinal uint64) *decodedPacket { return &d.log[ordinal%decodedLog] }

// ordinalOf returns when packet seq was decoded, or 0 if that is not in the log.
func (d *Decoder) ordinalOf(seq uint64) uint64 {
	for ordinal := d.count; ordinal > 0 && d.count-ordinal < decodedLog-1; ordinal-- {
		switch logged := d.logged(ordinal).seq; {
		case logged == seq:
			return ordinal
		case logged+reorderWindow <= seq:
			return 0 // it would have been refused after seq, so seq is not before it
		}
	}
	return 0
}

// Decode reads and stores packet number seq. An old packet adds bases, and
// never replaces newer state.
func (d *Decoder) Decode(seq uint64, data []byte) (Packet, error) {
	if seq <= d.settled || d.ordinalOf(seq) != 0 {
		return Packet{}, ErrStale
	}
	r := &d.reader
	if !r.read(d, seq, data) {
		if r.room < 0 {
			return Packet{}, ErrFull
		}
		if d.reassembly.overtaken {
			return Packet{}, ErrStale
		}
		return Packet{}, ErrMalformed
	}
	d.tally.addPacket(len(data))
	d.count++
	if d.newestOrdinal == 0 || seq > d.logged(d.newestOrdinal).seq {
		d.newestOrdinal = d.count
		d.following = r.head.following
	}
	*d.logged(d.count) = decodedPacket{seq, r.head.tick, r.baseline, r.head.baseline, r.head.lead, r.head.last}
	d.named, d.tick = max(d.named, r.baseline), max(d.tick, r.head.tick)
	if r.head.lead {
		d.leadTick = max(d.leadTick, r.head.tick)
		d.hasLead = true
	}
	d.hear(seq)
	r.commit(version{seq: seq, ordinal: d.count, tick: r.head.tick})
	isWhole := d.noteWhole(r.head.following)
	return Packet{Tick: r.head.tick, Lead: r.head.lead, Whole: isWhole, OverBudget: r.head.overBudget}, nil
}

// hear notes the newest packet received, and works out which old states can go.
// A later packet never names an earlier baseline. So once every packet up to some
// number is settled, no packet to come can name a baseline below theirs, and that
// is the floor.
func (d *Decoder) hear(seq uint64) {
	d.heard = max(d.heard, seq)
	if d.heard > reorderWindow {
		d.settled = max(d.settled, d.heard-reorderWindow)
	}
	for d.settled < d.heard && d.ordinalOf(d.settled+1) != 0 {
		d.settled++
	}
	for d.floorOrdinal < d.count && d.logged(d.floorOrdinal+1).seq <= d.settled {
		d.floorOrdinal++
		d.floor = max(d.floor, d.logged(d.floorOrdinal).baseline)
		d.floorSeq = max(d.floorSeq, d.logged(d.floorOrdinal).baselineSeq)
	}
}

// WriteAck writes an [Ack]. heard is the newest packet received, with a snapshot
// or without; the ack is a promise to refuse whatever is far behind it.
func (d *Decoder) WriteAck(w *wire.Writer, heard uint64) {
	d.hear(heard)
	a := &d.ack
	*a = Ack{heard: heard, modelSlot: d.modelSlot, late: uint32(d.count - d.newestOrdinal), runs: a.runs[:0]}
	d.seqs = d.seqs[:0]
	for ordinal := min(d.named+1, d.newestOrdinal); ordinal <= d.count && ordinal > 0; ordinal++ {
		d.seqs = append(d.seqs, d.logged(ordinal).seq)
	}
	slices.Sort(d.seqs)
	for _, seq := range slices.Backward(d.seqs) {
		if last := len(a.runs) - 1; last >= 0 && a.runs[last].oldest == seq+1 {
			a.runs[last].oldest = seq
		} else {
			a.runs = append(a.runs, run{seq, seq})
		}
	}
	a.write(w)
}
