package snapshot

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
)

// status is what a packet says of an entity. A deferred one is left for another packet.
type status uint8

const (
	changed status = iota
	unchanged
	removed
	unchangedRun
	deferredRun
)

// An activity is what a member was last seen to do, which is the context of its status.
const (
	// These were sent in the baseline's tick.
	resting = iota
	onTheMove
	justArrived
	// These were last sent before it.
	brieflyIdle
	idleAWhile
	longIdle
	activities
)

// secretStatusOdds is of changed, unchanged and all other statuses, in a table with secrets.
// A change to a secret lane makes its row a changed one, so odds that were learned
// there would tell every client how often the others' secrets change.
var secretStatusOdds = [activities]entropy.Odds{
	resting:     entropy.NewOdds([]uint64{32, 31, 1}),
	onTheMove:   entropy.NewOdds([]uint64{60, 3, 1}),
	justArrived: entropy.NewOdds([]uint64{47, 15, 2}),
	brieflyIdle: entropy.NewOdds([]uint64{16, 47, 1}),
	idleAWhile:  entropy.NewOdds([]uint64{8, 55, 1}),
	longIdle:    entropy.NewOdds([]uint64{4, 244, 8}),
}

func activityOf(b *rowmodel.Bases, moving bool, baselineTick ident.Tick) int {
	switch idle := baselineTick - b.Ticks[0]; {
	case idle > 32:
		return longIdle
	case idle > 8:
		return idleAWhile
	case idle > 0:
		return brieflyIdle
	case b.Count < 2:
		return justArrived
	case moving:
		return onTheMove
	}
	return resting
}

// codeStatus codes the status of a member, and the length of a run. The context
// is the member's activity, and whether the member before it changed.
func (t *tableFormat) codeStatus(c *entropy.Coder, b *rowmodel.Bases, moving bool, baselineTick ident.Tick, afterChange bool, f status, run int) (status, int) {
	activity := activityOf(b, moving, baselineTick)
	if t.HasSecrets() {
		c.Bill(t.groups + statusGroups)
		if plain := status(c.Fixed(secretStatusOdds[activity], int(min(f, removed)))); plain != removed {
			return plain, 1
		}
		return t.codeException(c, f, run)
	}
	variant := 2 * activity
	if afterChange {
		variant++
	}
	c.Use(t.groups+statusGroups, variant)
	if c.Flag(f == changed) {
		return changed, 1
	}
	if !c.Rare(f != unchanged) {
		return unchanged, 1
	}
	return t.codeException(c, f, run)
}

// codeException codes a removal, or a run with its length.
func (t *tableFormat) codeException(c *entropy.Coder, f status, run int) (status, int) {
	if !t.codeMemberFlag(c, exceptionVariant, f == unchangedRun || f == deferredRun) {
		return removed, 1
	}
	if t.codeMemberFlag(c, runVariant, f == unchangedRun) {
		f = unchangedRun
	} else {
		f = deferredRun
	}
	return f, int(c.Number(uint32(run-1))&(1<<30-1)) + 1
}

// codeMemberFlag is codeFlag for what a change to a member may bring about.
func (t *tableFormat) codeMemberFlag(c *entropy.Coder, variant int, v bool) bool {
	c.Use(t.memberGroup, variant)
	return c.Flag(v)
}
