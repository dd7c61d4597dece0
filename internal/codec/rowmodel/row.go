package rowmodel

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/entropy"
)

// MaxBases is how many earlier states a row is predicted from. Three give its speed and its acceleration.
const MaxBases = 3

// Bases is the earlier states of one entity that both ends have, newest first.
type Bases struct {
	Rows  [MaxBases][]int32
	Ticks [MaxBases]ident.Tick
	Count int
}

// Usable reports whether the next older state, from tick, can be a base of a row of
// tick now. The newest always can. The others must be at most historyTicks old,
// since the server keeps them no longer.
func (b *Bases) Usable(tick, now, historyTicks ident.Tick) bool {
	return b.Count == 0 || b.Count < MaxBases && tick < b.Ticks[b.Count-1] && now-tick <= historyTicks
}

// Add appends the next older state. It keeps row.
func (b *Bases) Add(tick ident.Tick, row []int32) {
	b.Rows[b.Count] = row
	b.Ticks[b.Count] = tick
	b.Count++
}

// Moving reports whether the two newest states differ.
func (b *Bases) Moving() bool { return b.Count > 1 && !slices.Equal(b.Rows[0], b.Rows[1]) }

// Situation is all that a row is predicted from. Both ends must fill it in alike.
// Reuse one for the rows of a packet, since it caches some arithmetic.
type Situation struct {
	Bases
	// Tick is the row's own.
	Tick ident.Tick

	// The rest matter only for an entity with no base.
	ID ident.ID
	// Previous is the last row that this packet coded for the table, or nil.
	Previous      []int32
	PreviousBirth ident.Tick
	// Recalled is the row with which the entity last arrived, or nil.
	Recalled []int32

	// Most rows of a packet have bases of the same ages, so their reach is kept.
	gaps  [MaxBases]ident.Tick
	reach reach
}

// gather fills in the evidence for a row from its situation.
func (t *Table) gather(e *evidence, s *Situation, row []int32) {
	e.row = row
	e.kind = s.kind()
	e.count = uint8(s.Count)
	if s.Count == 0 {
		previous := s.Previous
		if previous == nil {
			previous = t.zeros
			e.pattern = lonePattern
		}
		e.bases = [...][]int32{previous, previous, previous}
		if s.Recalled != nil {
			e.bases[0] = s.Recalled
		}
		e.owner = int32(s.ID.Owner)
		e.younger = int32(s.ID.Birth - s.PreviousBirth)
		return
	}
	e.pattern = uint8(lonePattern * oneIf(s.Count == 1))
	middle := min(1, s.Count-1)
	last := s.Count - 1
	e.bases[0] = s.Rows[0]
	e.bases[1] = s.Rows[middle]
	e.bases[2] = s.Rows[last]
	ahead := s.Tick - s.Ticks[0]
	gap := s.Ticks[0] - s.Ticks[middle]
	olderGap := s.Ticks[middle] - s.Ticks[last]
	if ahead != s.gaps[0] || gap != s.gaps[1] || olderGap != s.gaps[2] {
		s.gaps = [...]ident.Tick{ahead, gap, olderGap}
		s.reach = newReach(int64(ahead), int64(gap), int64(olderGap))
	}
	e.reach = s.reach
}

// Viewer is the player that a row is coded for.
type Viewer struct {
	Player ident.Player
	// Following says that it may be sent the private lanes of other players' entities.
	Following bool
}

// Code writes the lanes of row that viewer is sent or, if c is decoding, reads them
// into row, which must be zero. Both ends must pass the same model and situation.
func (t *Table) Code(c *entropy.Coder, m *Model, s *Situation, row []int32, viewer Viewer) {
	t.codeLanes(c, m, s, row, 0, t.public)
	if end := t.codeAudience(c, s, row, viewer); end > t.public {
		t.codeLanes(c, m, s, row, t.public, end)
	}
}

// teamOdds is of whether a row has team lanes, or private ones, just as its base had. It is never learned.
var teamOdds = entropy.NewOdds([]uint64{31, 1})

// codeAudience returns how many of the coded lanes a row has, once its public
// ones are known. A client is not told its groups or whom it follows, only whether such lanes come next.
func (t *Table) codeAudience(c *entropy.Coder, s *Situation, row []int32, viewer Viewer) int {
	if !t.HasSecrets() || t.Owner(row) == viewer.Player {
		return len(t.coded)
	}
	if viewer.Following && t.team < len(t.coded) && t.codePresence(c, s, row, t.coded[t.team:]) {
		return len(t.coded)
	}
	if t.public < t.team && t.codePresence(c, s, row, t.coded[t.public:t.team]) {
		return t.team
	}
	return t.public
}

// codePresence codes whether any of those lanes of row is not zero.
func (t *Table) codePresence(c *entropy.Coder, s *Situation, row []int32, lanes []codedLane) bool {
	had := s != nil && s.Count > 0 && hasAny(s.Rows[0], lanes)
	flipped := oneIf(hasAny(row, lanes) != had)
	c.Bill(t.QuietItem())
	return had != (c.Fixed(teamOdds, flipped) == 1)
}

func hasAny(row []int32, lanes []codedLane) bool {
	return slices.ContainsFunc(lanes, func(lane codedLane) bool { return row[lane.at] != 0 })
}

// CodeRaw is Code with no prediction. Each lane takes exactly its bits, which bounds the size of a row.
func (t *Table) CodeRaw(c *entropy.Coder, row []int32, viewer Viewer) {
	t.codeRawLanes(c, row, 0, t.public)
	t.codeRawLanes(c, row, t.public, t.codeAudience(c, nil, row, viewer))
}

func (t *Table) codeRawLanes(c *entropy.Coder, row []int32, from, to int) {
	for i := from; i < to; i++ {
		lane := &t.coded[i]
		c.Bill(t.laneItem(i))
		v := int32(c.Raw(uint32(row[lane.at]-lane.Min), uint(lane.Bits))) + lane.Min
		if c.Decoding() {
			row[lane.at] = v
		}
	}
}

// codeLanes codes the lanes of one audience.
func (t *Table) codeLanes(c *entropy.Coder, m *Model, s *Situation, row []int32, from, to int) {
	var e evidence
	t.gather(&e, s, row)
	t.codePlan(c, &m.plans[t.index][e.kind], &e, from, to)
}

func (t *Table) codePlan(c *entropy.Coder, p *plan, e *evidence, from, to int) {
	lanes := p.lanes[from:to]
	if t.Wide() {
		t.codeBlocks(c, lanes, t.coded[from:to], e)
		return
	}
	if to <= t.public && len(p.quiet) > 0 {
		c.Bill(t.QuietItem())
		if !p.codeQuietChanged(c, e.row, t.rest(e)) {
			lanes = p.busy
		}
	}
	if c.Decoding() {
		readLanes(c, lanes, e)
	} else {
		writeLanes(c, lanes, e)
	}
}

// rest returns the row that quiet lanes are expected to match.
func (t *Table) rest(e *evidence) []int32 {
	if e.kind == Spawn {
		return t.zeros
	}
	return e.bases[0]
}

// codeQuietChanged codes whether any quiet lane differs from rest.
func (p *plan) codeQuietChanged(c *entropy.Coder, row, rest []int32) bool {
	if c.Decoding() {
		for _, run := range p.quiet {
			copy(row[run.from:run.to], rest[run.from:run.to])
		}
		return c.Take(p.quietOdds) == 1
	}
	var differences int32
	for _, run := range p.quiet {
		others := rest[run.from:run.to]
		for i, v := range row[run.from:run.to] {
			differences |= v ^ others[i]
		}
	}
	c.Put(p.quietOdds, oneIf(differences != 0))
	return differences != 0
}
