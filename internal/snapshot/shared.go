package snapshot

import (
	"math/bits"

	"github.com/tickahead/tickahead/internal/entropy"
	"github.com/tickahead/tickahead/internal/ident"
)

// Shared remembers how this tick's rows were coded, so that a client whose bases
// agree with an earlier one's skips the predicting. It changes no byte. Encoders
// of one history may share it if they never run at the same time.
type Shared struct {
	tick  ident.Tick
	index []int32 // by hash: a place in rows, from 1
	rows  []sharedRow
	tape  []entropy.Step
}

type sharedRow struct {
	key        rowKey
	next       int32 // with the same hash
	start, end int32 // in tape
}

// rowKey is all that the coding of an update depends on, for a player who does not own it.
type rowKey struct {
	model *Model
	table int32
	now   slot
	// The bases, and how long ago each was sent. An age of 0 is no base.
	bases [maxBases]slot
	ages  [maxBases]int32
}

// maxSharedRows bounds a tick's rows, at some 10 MiB. Further ones are not shared.
const maxSharedRows = 1 << 16

// Share makes the encoder use s, or none if that is nil.
func (e *Encoder) Share(s *Shared) { e.shared = s }

// begin forgets an earlier tick, and makes room for as many rows as that had.
func (s *Shared) begin(tick ident.Tick) {
	if s.tick == tick && s.index != nil {
		return
	}
	if size := 1 << bits.Len(uint(max(2*len(s.rows), 255))); size > len(s.index) || size < len(s.index)/8 {
		s.index = make([]int32, size)
	}
	clear(s.index)
	clear(s.rows)
	s.tick, s.rows, s.tape = tick, s.rows[:0], s.tape[:0]
}

func (k *rowKey) hash() uint32 {
	return (uint32(k.now) + uint32(k.table)<<24 + uint32(k.ages[0])<<18 + uint32(k.ages[1]-k.ages[0]+k.ages[2]<<3)<<13) * 0x9e3779b1
}

// writeShared codes the row of the situation, which has bases.
func (w *packetWriter) writeShared(e *tracked, row []int32) {
	s, c, b := w.shared, &w.coder, &w.situation.bases
	key := rowKey{model: w.model, table: int32(w.table.index), now: e.now}
	for i := range b.count {
		key.bases[i], key.ages[i] = e.acked[i].row, int32(w.head.tick-b.ticks[i])
	}
	first := &s.index[uint64(key.hash())*uint64(len(s.index))>>32]
	for at := *first; at != 0; at = s.rows[at-1].next {
		if known := &s.rows[at-1]; known.key == key {
			c.Replay(s.tape[known.start:known.end])
			return
		}
	}
	start := len(s.tape)
	c.Record(s.tape)
	w.table.codeRow(c, w.model, &w.situation, row, w.viewer)
	if tape := c.Recorded(); len(s.rows) < maxSharedRows && len(tape) < 16*maxSharedRows {
		s.tape, s.rows = tape, append(s.rows, sharedRow{key, *first, int32(start), int32(len(tape))})
		*first = int32(len(s.rows))
	}
}
