// Package snapshot codes a world as deltas against a baseline: what a client is
// known to have, because it has acknowledged it.
//
// On the server, a room publishes each tick to one [History], and each client's
// [Encoder] writes packets from that. On the client, a [Decoder] reads them and
// answers with an [Ack]. A [Learner] watches the packets and makes the [Model]
// that they are coded with. No packet is sent twice: an entity whose packet was lost
// still differs from the baseline, so the next snapshot carries its newest state.
//
// Packets may be lost or reordered, and a large world takes several, so the
// baseline is not one tick. It is the set of packets that the client had decoded
// at some moment. That set only grows, so a snapshot can name it by its newest
// packet and by how many older ones were decoded after that one. An entity that
// is alive in the baseline is a member of it, and the entity's last three states
// there are its bases. Both ends find the same ones, whatever was lost.
//
// A packet is range-coded, and holds in order:
//
//	model    one raw bit: which of the client's two models codes the rest
//	header   the baseline, the tick, the flags lead and raw, and whether the snapshot ends here
//	tables   for each, whether the packet touches it, and if so:
//	  members  for each entity alive in the baseline: changed (with its row),
//	           unchanged, removed, or a run of unchanged or of deferred
//	  others   a list of IDs, each with its row, or removed
//	fragments  of rows that are too large for a packet, if the game can have any
//
// A packet covers an entity if it says anything of it but deferred. An entity that
// leaves sight is removed, so that a client cannot tell whether it lives.
//
// Package rowmodel codes the rows themselves, and docs/codec.md explains both.
package snapshot

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
	"github.com/tickahead/tickahead/internal/world/schema"
)

const (
	// historyLength is how long a state stays usable as a base after it has changed.
	historyLength = 2 * time.Second
	// minHistoryTicks keeps bases usable at very low tick rates.
	minHistoryTicks = 8
	// reorderWindow is how many packets may overtake one before it counts as
	// lost: half a second at 60 Hz, and an eighth at four packets a tick. Both
	// ends keep that much more state after each loss.
	reorderWindow = 32
	// maxUnresolved is how many packets may await an ack. Beyond that the
	// encoder sends nothing until it hears from the client.
	maxUnresolved = 256
	// maxRecords bounds the rows and removals in a packet, however well they compress.
	maxRecords = 1 << 15
	// maxDeparted is how many removals may await an ack. Beyond that no new
	// entity is sent, so a client cannot make the server remember without end.
	maxDeparted = maxRecords
	// maxBases is how many acknowledged states of an entity both ends keep.
	maxBases = rowmodel.MaxBases
)

// Format is what both ends derive from a schema. It never changes, and may be shared.
type Format struct {
	schema       *schema.Schema
	rows         *rowmodel.Format
	tables       []tableFormat
	groups       int
	historyTicks ident.Tick
	maxTick      ident.Tick
	blank        *Model
	// topPriority is the highest of the tables'.
	topPriority int

	// large says that some table is. maxUnits is the size of the largest row in a transfer.
	large    bool
	maxUnits int
	// fragmentItem is the meter's item for fragments.
	fragmentItem int
}

// tableFormat is one table's part of a [Format].
type tableFormat struct {
	rowmodel.Table
	index  int
	groups int // the number of its first group
	// memberGroup codes runs, removals and the forms of changed rows. It is the list group,
	// or in a table with secrets the status group, which is not learned there.
	memberGroup int
	zeros       []int32
	// large says that a row may be too large for a packet; see fragment.go.
	large bool
}

const (
	// Outside rows, the odds of a symbol are chosen by a group, and by a variant within
	// it. The first group holds the header. Then each table has tableGroups of its own.
	headerGroup = 0

	statusGroups = 0
	listGroups   = 1
	tableGroups  = 2
)

// The variants of the header's group.
const (
	baselineVariant = iota
	lateVariant
	tickVariant
	firstTickVariant
	flagsVariant
)

// The variants of a table's list group.
const (
	touchedVariant = iota
	exceptionVariant
	runVariant
	fromZeroVariant
	firstOtherVariant
	nextOtherVariant
	ageVariant
	birthGapVariant
	ownerVariant
	nextOwnerVariant
	countVariant
	countGapVariant
	otherStatusVariant
	recallVariant
	keepVariant
	commitAgeVariant
	commitFormVariant
)

// NewFormat returns the format of a game's snapshots.
func NewFormat(s *schema.Schema, tickLength time.Duration) *Format {
	f := &Format{schema: s, groups: headerGroup + 1, historyTicks: max(minHistoryTicks, ident.Tick(historyLength/tickLength))}
	f.maxTick = ident.Tick(clock.MaxGameTime / tickLength)
	f.fragmentItem = f.groups + tableGroups*len(s.SentTables())
	f.rows = rowmodel.NewFormat(s, f.fragmentItem+1)
	for t := range s.SentTables() {
		f.tables = append(f.tables, newTableFormat(f.rows.Table(t), t, f.groups))
		f.groups += tableGroups
		f.topPriority = max(f.topPriority, s.Tables[t].Priority, 1)
		if table := &f.tables[t]; table.RawBytes() > maxSmallRowBytes {
			const ending = 8 // bytes, for the flag of a team's lanes and the coder's last
			table.large = true
			f.large = true
			f.maxUnits = max(f.maxUnits, unitsFor(table.RawBytes()+ending))
		}
	}
	f.blank = &Model{odds: entropy.NewModel(f.groups), rows: f.rows.Blank()}
	return f
}

func newTableFormat(rows rowmodel.Table, index, groups int) tableFormat {
	t := tableFormat{Table: rows, index: index, groups: groups, memberGroup: groups + listGroups, zeros: make([]int32, len(rows.Lanes))}
	if t.HasSecrets() {
		t.memberGroup = groups + statusGroups
	}
	return t
}

// header opens a packet.
type header struct {
	tick ident.Tick
	// baseline is the newest acknowledged packet, or 0 for none, and late is how
	// many older ones the client decoded after it.
	baseline uint64
	late     uint32
	// lead marks the first packet of a snapshot, which has the player's own entities.
	lead bool
	// last marks a packet with which its snapshot has covered every entity, except those in a transfer.
	last bool
	// overBudget marks each packet of a snapshot that leaves entities for a later one, and so has no last.
	// One that is put off has neither mark.
	overBudget bool
	// raw marks a packet whose tables are coded with the blank model, and whose rows are
	// not compressed unless they are wide. It bounds the size of a single row.
	raw bool
	// following says that the player follows another, and so may be sent that one's private lanes.
	following bool
}

// codeBaseline codes all that must be known before the baseline's tick can be looked up.
func (h *header) codeBaseline(c *entropy.Coder, seq uint64) {
	c.Use(headerGroup, baselineVariant)
	if c.Flag(h.baseline != 0) {
		h.baseline = seq - 1 - c.Wide(seq-1-h.baseline)
		c.Use(headerGroup, lateVariant)
		h.late = c.Number(h.late)
	}
}

// codeRest codes the tick and the flags. Like every method named code, it writes
// or reads as the coder does, so the two directions cannot disagree.
func (h *header) codeRest(c *entropy.Coder, seq uint64, baselineTick ident.Tick) {
	// With one packet a tick, ticks and packets have advanced alike since the baseline.
	expected := baselineTick + ident.Tick(seq-h.baseline)
	off := h.tick - expected
	c.Use(headerGroup, tickVariant)
	if c.Flag(h.baseline != 0 && off == ident.Tick(int32(off))) {
		h.tick = expected + ident.Tick(c.Signed(int32(off)))
	} else {
		c.Use(headerGroup, firstTickVariant)
		h.tick = ident.Tick(c.Wide(uint64(h.tick)))
	}
	c.Use(headerGroup, flagsVariant)
	h.lead, h.raw = !c.Flag(!h.lead), c.Rare(h.raw)
	h.codeEnd(c)
}

// codeEnd has fixed odds, so that no model tells of other clients' budgets.
func (h *header) codeEnd(c *entropy.Coder) {
	h.overBudget = codeSeldom(c, h.overBudget)
	h.last = !h.overBudget && !codeSeldom(c, !h.last)
}

// codeFollowing comes last, and only in a game with Sight. Its odds are fixed, so that no model tells of spectators.
func (h *header) codeFollowing(c *entropy.Coder, s *schema.Schema) {
	if s.HasSight {
		h.following = codeSeldom(c, h.following)
	}
}

func (h *header) viewer(player ident.Player) rowmodel.Viewer {
	return rowmodel.Viewer{Player: player, Following: h.following}
}

func (t *tableFormat) codeFlag(c *entropy.Coder, variant int, v bool) bool {
	c.Use(t.groups+listGroups, variant)
	return c.Flag(v)
}

// others is the place in a table's list of entities that are not members.
type others struct {
	last  ident.ID
	count int
}

// codeMore codes whether another entity follows.
func (t *tableFormat) codeMore(c *entropy.Coder, list *others, more bool) bool {
	return t.codeFlag(c, firstOtherVariant+min(list.count, 1), more)
}

// codeOther codes an ID against the one before it, and the entity's status.
func (t *tableFormat) codeOther(c *entropy.Coder, list *others, tick ident.Tick, id ident.ID, f status) (ident.ID, status) {
	last := list.last
	group := t.groups + listGroups
	switch {
	case last.Birth != 0:
		c.Use(group, birthGapVariant)
		id.Birth = last.Birth + ident.Tick(c.Wide(uint64(id.Birth-last.Birth)))
	case t.codeFlag(c, ageVariant, id.Birth != 0):
		id.Birth = tick - ident.Tick(c.Wide(uint64(tick-id.Birth)))
	}
	follows := list.count > 0 && id.Birth == last.Birth
	if follows {
		c.Use(group, nextOwnerVariant)
		id.Owner = last.Owner + ident.Player(c.Number(uint32(id.Owner-last.Owner)))
	} else {
		c.Use(group, ownerVariant)
		id.Owner = ident.Player(c.Number(uint32(id.Owner)))
	}
	serial := id.Serial
	if follows && id.Owner == last.Owner {
		c.Use(group, countGapVariant)
		serial = last.Serial + 1 + c.Number(serial-last.Serial-1)
	} else {
		serverOnly := t.codeFlag(c, countVariant, serial&ident.ServerOnly != 0)
		serial = c.Number(serial & ident.MaxCount)
		if serverOnly {
			serial |= ident.ServerOnly
		}
	}
	id.Serial = uint32(t.index)<<ident.TableShift | serial&(1<<ident.TableShift-1)
	list.last = id
	list.count++
	if t.codeFlag(c, otherStatusVariant, f != changed) {
		return id, removed
	}
	return id, changed
}
