package snapshot

import (
	"math/bits"
	"slices"

	"github.com/tickahead/tickahead/internal/entropy"
	"github.com/tickahead/tickahead/internal/ident"
)

// bases is the acknowledged states of one entity, newest first.
type bases struct {
	rows  [maxBases][]int32
	ticks [maxBases]ident.Tick
	count int
}

// usable reports whether the next older state, from tick, can be a base of a
// packet for now. The newest always can; the others must still be in history.
func (b *bases) usable(tick, now, historyTicks ident.Tick) bool {
	return b.count == 0 || b.count < maxBases && tick < b.ticks[b.count-1] && now-tick <= historyTicks
}

func (b *bases) add(tick ident.Tick, row []int32) {
	b.rows[b.count], b.ticks[b.count] = row, tick
	b.count++
}

func (b *bases) moving() bool { return !slices.Equal(b.rows[0], b.rows[1]) }

// situation is all that a row is predicted from.
type situation struct {
	bases
	tick ident.Tick

	// For an entity with no base:
	id ident.ID
	// previous is the last row that this packet coded for the table, or nil.
	previous      []int32
	previousBirth ident.Tick
}

// codeRow codes the lanes of row that viewer is sent. When decoding, row must be zero.
func (t *tableFormat) codeRow(c *entropy.Coder, m *Model, s *situation, row []int32, viewer ident.Player) {
	t.codeLanes(c, m, s, row, 0, t.public)
	if end := t.codeAudience(c, s, row, viewer); end > t.public {
		t.codeLanes(c, m, s, row, t.public, end)
	}
}

// codeAudience returns how many of the coded lanes a row has, once its public
// ones are known. A client is not told its groups, only whether team lanes follow.
func (t *tableFormat) codeAudience(c *entropy.Coder, s *situation, row []int32, viewer ident.Player) int {
	if t.public == len(t.coded) || t.Owner(row) == viewer {
		return len(t.coded)
	}
	if t.team == t.public {
		return t.public
	}
	had := s != nil && s.count > 0 && t.hasTeamLanes(s.rows[0])
	if c.Use(t.groups+listGroups, teamVariant); c.Rare(t.hasTeamLanes(row) != had) != had {
		return t.team
	}
	return t.public
}

func (t *tableFormat) hasTeamLanes(row []int32) bool {
	return slices.ContainsFunc(t.coded[t.public:t.team], func(lane codedLane) bool { return row[lane.at] != 0 })
}

func (t *tableFormat) codeRawRow(c *entropy.Coder, row []int32, viewer ident.Player) {
	codeRawLanes(c, t.coded[:t.public], row)
	codeRawLanes(c, t.coded[t.public:t.codeAudience(c, nil, row, viewer)], row)
}

func codeRawLanes(c *entropy.Coder, lanes []codedLane, row []int32) {
	for i := range lanes {
		lane := &lanes[i]
		if v := int32(c.Raw(uint32(row[lane.at]-lane.Min), uint(lane.Bits))) + lane.Min; c.Decoding() {
			row[lane.at] = v
		}
	}
}

// How the lane before went, which is part of each lane's context.
const (
	afterSame = iota
	afterSmall
	afterLarge
	afterKinds
)

func (t *tableFormat) codeLanes(c *entropy.Coder, m *Model, s *situation, row []int32, from, to int) {
	reach, after := newReach(s), afterSame
	for i := from; i < to; i++ {
		lane, model := &t.coded[i], m.lanes[t.firstLane+i]
		group := t.groups + laneGroups + 2*i
		var known past
		if s.count == 0 {
			known = t.atBirth(i, model, s, row)
			c.Use(group+1, min(len(s.previous), 1)*afterKinds+after)
		} else {
			known = s.past(lane.at)
			c.Use(group, known.activity(lane, model.grid, s.count, reach)*afterKinds+after)
		}
		v := row[lane.at]
		if c.Flag(v != known[0]) {
			var residual int32
			v, residual = codeValue(c, lane, model, known, reach, t.push(model.lead, i, s, reach, row), v)
			if after = afterLarge; residual >= -3 && residual <= 3 {
				after = afterSmall
			}
		} else {
			v, after = known[0], afterSame
		}
		if c.Decoding() {
			row[lane.at] = v
		}
	}
}

func codeValue(c *entropy.Coder, lane *codedLane, model laneModel, known past, reach reach, push int64, v int32) (value, residual int32) {
	grid := model.grid
	if grid != noGrid && c.Rare(!grid.holds(v)) {
		grid = noGrid
	}
	guess := lane.moved(known.counts(lane, grid).predict(lane, model.motion, reach), grid, push)
	residual = c.Signed(lane.shortWay(lane.counts(v, grid) - guess))
	return lane.value(guess+residual, grid), residual
}

// past is one lane of the bases, newest first. A missing base repeats the one after it.
type past [maxBases]int32

func (b *bases) past(at int) (p past) {
	for i := range p {
		p[i] = b.rows[min(i, b.count-1)][at]
	}
	return p
}

// activity sorts a lane by how much it is on the move, into Variants/afterKinds classes.
func (p past) activity(lane *codedLane, grid grid, count int, reach reach) int {
	switch {
	case count == 1:
		return 0
	case p[0] == p[1] && p[1] == p[2]:
		return 1
	case p[0] == p[1]:
		return 2
	}
	moved := int64(lane.shortWay(lane.counts(p[0], grid) - lane.counts(p[1], grid)))
	switch length := bits.Len64(uint64(max(moved, -moved) * reach.linear >> reachShift)); {
	case length <= 3:
		return 3
	case length <= 6:
		return 4
	case length <= 8:
		return 5
	case length <= 12:
		return 6
	}
	return 7
}
