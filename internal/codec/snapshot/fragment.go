package snapshot

import (
	"math/bits"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
)

// A row that does not fit in a packet goes by a transfer. The server codes the row of
// one tick on its own, and sends those bytes in fragments, at the ends of packets. The
// client copies them into one of its buffers, which changes nothing in its world. Only
// the fragments that are lost are sent again. Once all are acknowledged, a packet has a
// commit in place of the entity's row, which says to take the row from that buffer.
// From there on it is a state like any other, but of the tick at which it was coded.
//
// This file has the form on the wire, transfer.go the server's end, and reassembly.go the client's.

const (
	// maxSmallRowBytes is the largest row that is sure to fit in a packet of the smallest
	// path. Only a table with larger rows has commits, and only a game with such a table has fragments.
	maxSmallRowBytes = 320
	// A fragment is a whole number of units, so that it can be cut anew when the path shrinks.
	unitBytes = 16
	// maxTransfers is how many buffers a client has.
	bufferBits   = 5
	maxTransfers = 1 << bufferBits
	// fragmentHeaderBytes is the most that a fragment takes besides its units.
	fragmentHeaderBytes = 6
)

// seldomOdds is of a commit, of a fragment, of a follower's packet, and of one that does not end its snapshot.
// It is never learned.
var seldomOdds = entropy.NewOdds([]uint64{63, 1})

func codeSeldom(c *entropy.Coder, v bool) bool {
	symbol := 0
	if v {
		symbol = 1
	}
	return c.Fixed(seldomOdds, symbol) == 1
}

// unitsFor returns how many units hold that many bytes.
func unitsFor(bytes int) int { return (bytes + unitBytes - 1) / unitBytes }

// codeUnits codes a number of units, which may turn out to be above maxUnits.
func (f *Format) codeUnits(c *entropy.Coder, units int) int {
	return int(c.Raw(uint32(units), uint(bits.Len(uint(f.maxUnits)))))
}

// fragment is a run of the units of one buffer. Its bytes follow it in the packet.
type fragment struct{ buffer, first, count int }

func (f *Format) codeFragment(c *entropy.Coder, p *fragment) {
	p.buffer = int(c.Raw(uint32(p.buffer), bufferBits))
	p.first = f.codeUnits(c, p.first)
	p.count = f.codeUnits(c, p.count)
}

// commit says that an entity's row is in the first units of a buffer.
type commit struct {
	buffer, units int
	// tick is the row's own.
	tick ident.Tick
	// A row is coded raw, against the entity's newest base, or against zeros.
	raw, hasBase bool
}

func (f *Format) codeCommit(c *entropy.Coder, t *tableFormat, now ident.Tick, m *commit) {
	c.Use(t.memberGroup, commitAgeVariant)
	m.tick = now - ident.Tick(c.Wide(uint64(now-m.tick)))
	m.buffer = int(c.Raw(uint32(m.buffer), bufferBits))
	m.units = f.codeUnits(c, m.units)
	m.raw = t.codeMemberFlag(c, commitFormVariant, m.raw)
	m.hasBase = t.codeMemberFlag(c, commitFormVariant, m.hasBase)
}

// codeTransferred codes a row as a buffer holds it. A transfer may outlast a model,
// so it uses the blank one. base is nil for none.
func (f *Format) codeTransferred(c *entropy.Coder, t *tableFormat, raw bool, base, row []int32, player ident.Player) {
	// It may also outlast a change in whether the player follows another.
	viewer := rowmodel.Viewer{Player: player, Following: f.schema.HasSight}
	if raw {
		t.CodeRaw(c, row, viewer)
		return
	}
	if base == nil {
		base = t.zeros
	}
	s := rowmodel.Situation{Tick: 1}
	s.Add(0, base)
	t.Code(c, &f.blank.rows, &s, row, viewer)
}
