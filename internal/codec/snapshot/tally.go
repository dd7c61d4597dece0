package snapshot

import "github.com/tickahead/tickahead/internal/codec/entropy"

// BitTally adds up where the bits of packets and models go. Encoders may share
// one if they never run at the same time.
type BitTally struct {
	format *Format
	// A meter has a cost for each item. These are of the packet being written, and of all that were sent.
	attempt, total           []int64
	packets                  int64
	packetBytes, latestBytes int64
	modelBytes               int64
	// recordBytes are those of the shadow's records, which take a snapshot's place.
	recordBytes, latestRecordBytes int64
}

// Spending is a tally's totals, in bits. Its parts add up to all that was sent.
type Spending struct {
	Packets int64
	// Header names each packet's model, baseline and tick, and Padding ends it on a whole byte.
	Header, Padding float64
	Models          float64
	// Fragments are of rows that were too large for a packet.
	Fragments float64
	Tables    []TableSpending // as in the schema
}

// TableSpending is one table's share of a [Spending].
type TableSpending struct {
	// Statuses say which of the entities that the client has have changed.
	Statuses float64
	// Lists name new entities, and in a table with no secrets hold runs of statuses and removals.
	Lists float64
	// Quiet says of each row whether any lane that seldom changes has.
	Quiet float64
	Lanes []float64 // as in the schema
	// Misses counts each lane's residuals. They are not bits.
	Misses []float64
}

// NewBitTally returns an empty tally.
func NewBitTally(f *Format) *BitTally {
	return &BitTally{format: f, attempt: make([]int64, f.rows.Items()), total: make([]int64, f.rows.Items())}
}

// SetTally makes the encoder add all that it sends to b, or to none if b is
// nil. It changes no byte.
func (e *Encoder) SetTally(b *BitTally) { e.tally = b }

// SetTally is the same for what a decoder reads.
func (d *Decoder) SetTally(b *BitTally) { d.tally = b }

// blankMeter returns the cleared meter for a new packet, or nil if nothing is tallied.
func (b *BitTally) blankMeter() []int64 {
	if b == nil {
		return nil
	}
	clear(b.attempt)
	return b.attempt
}

func (b *BitTally) addPacket(size int) {
	if b == nil {
		return
	}
	b.packets++
	b.packetBytes += int64(size)
	b.latestBytes = int64(size)
	b.latestRecordBytes = 0
	for item, cost := range b.attempt {
		b.total[item] += cost
	}
}

// AddRecords counts a packet that has that many bytes of the shadow's records, and no deltas. b may be nil.
func (b *BitTally) AddRecords(size int) {
	if b == nil {
		return
	}
	b.blankMeter()
	b.addPacket(0)
	b.recordBytes += int64(size)
	b.latestRecordBytes = int64(size)
}

func (b *BitTally) addModel(m *Model) {
	if b != nil {
		b.modelBytes += int64(len(m.data))
	}
}

// Spending returns the totals so far.
func (b *BitTally) Spending() Spending {
	s := Spending{Packets: b.packets, Padding: float64(8 * b.packetBytes), Models: float64(8 * b.modelBytes)}
	take := func(item int) float64 {
		bits := float64(float64(b.total[item]) / entropy.Bit)
		s.Padding -= bits
		return bits
	}
	s.Header = take(headerGroup)
	s.Fragments = take(b.format.fragmentItem)
	for i := range b.format.tables {
		t := &b.format.tables[i]
		table := TableSpending{
			Statuses: take(t.groups + statusGroups), Lists: take(t.groups + listGroups), Quiet: take(t.QuietItem()),
			Lanes: make([]float64, len(t.Lanes)), Misses: make([]float64, len(t.Lanes)),
		}
		for lane, item := range t.LaneItems() {
			table.Lanes[lane] = take(item)
			table.Misses[lane] = float64(b.total[item+1] / entropy.Bit)
		}
		s.Tables = append(s.Tables, table)
	}
	return s
}
