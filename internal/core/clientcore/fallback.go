package clientcore

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/shadow"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// exportNewest sets dst to the newest that is known of the server's world. That is the follower's
// world, the decoder's, or for a while after the first has stopped, both. With peek, the news is
// still news for the next call. It reports whether dst has the whole level, by the follower's word.
func (j *joined) exportNewest(dst *snapshot.Confirmed, peek bool) (whole bool) {
	s := j.shadow
	world := s.follower.World()
	if s.tick != 0 && s.tick >= j.progress.newest {
		s.fallback = fallback{}
		if world != nil {
			exportWhole(dst, j.game.Schema, world, s.tick)
		}
		return true
	}
	if peek {
		j.decoder.Peek(dst)
	} else {
		j.decoder.Export(dst, catchUpTicks(j.timing.tickLength))
	}
	if s.tick == 0 {
		return false
	}
	if world == nil || j.progress.complete || isOneWorld(j.game.Schema, dst, j.progress.rows) {
		s.tick = 0
		s.fallback = fallback{}
		return false
	}
	s.fallback.isCut = dst.Frame.LastCut() > world.LastCut()
	s.fallback.merge(dst, world, s.tick, s.tick+j.timing.ticks(shadow.Keep))
	return !s.fallback.isCut
}

// exportWhole sets dst to the world of one tick.
func exportWhole(dst *snapshot.Confirmed, s *schema.Schema, world *state.Frame, tick ident.Tick) {
	if dst.Frame == nil {
		dst.Frame = state.NewFrame(s)
		dst.KnownAt = make([][]ident.Tick, len(s.Tables))
	}
	*dst = snapshot.Confirmed{Frame: dst.Frame, KnownAt: dst.KnownAt, Tick: tick, LeadTick: tick, FreshSince: tick}
	dst.Frame.CopyFrom(world)
	for t := range dst.KnownAt {
		count := len(world.Tables[t].IDs)
		knownAt := slices.Grow(dst.KnownAt[t][:0], count)[:count]
		for i := range knownAt {
			knownAt[i] = tick
		}
		dst.KnownAt[t] = knownAt
	}
}

// fallback bridges the time from the follower's last world until deltas have covered every entity
// again. The decoder's rows are from before the records began, so by themselves they would take
// the world back in time.
type fallback struct {
	// replaced has those of the follower's entities that deltas have covered since. If the
	// decoder then lacks one, it has gone, and must not come back as it was.
	replaced map[ident.ID]bool

	// isCut says that a new level has begun since. The follower's world is then no longer
	// the whole of it, and only stands in for the decoder's older rows.
	isCut bool

	// Scratch:
	rows    state.Rows
	knownAt []ident.Tick
}

// merge replaces all in c that is no newer than a world of that tick, by what that world has.
//
// horizon is the latest tick that records still on their way can bring the follower to.
// It may come to have any entity that is born by then, so those count as replaced too.
func (f *fallback) merge(c *snapshot.Confirmed, world *state.Frame, tick, horizon ident.Tick) {
	if f.replaced == nil {
		f.replaced = map[ident.ID]bool{}
	}
	for t := range world.Tables {
		old, decoded := &world.Tables[t], &c.Frame.Tables[t]
		f.rows.Reset()
		f.knownAt = f.knownAt[:0]
		next := 0
		keepOld := func(end int) {
			for ; next < end; next++ {
				if !f.isCut && !f.replaced[old.IDs[next]] {
					f.add(old, next, tick)
				}
			}
		}
		for i, id := range decoded.IDs {
			at, found := old.Seek(next, id)
			keepOld(at)
			isNewer := c.KnownAt[t][i] > tick
			if isNewer {
				f.add(decoded, i, c.KnownAt[t][i])
			}
			if isNewer && (found || id.Birth <= horizon) {
				f.replaced[id] = true
			}
			if !found {
				continue
			}
			if !isNewer {
				f.add(old, at, tick)
			}
			next++
		}
		keepOld(len(old.IDs))
		decoded.CopyFrom(&f.rows)
		c.KnownAt[t] = append(c.KnownAt[t][:0], f.knownAt...)
	}
	c.LeadTick = max(c.LeadTick, tick)
	c.FreshSince = max(c.FreshSince, tick)
}

func (f *fallback) add(rows *state.Rows, i int, knownAt ident.Tick) {
	f.rows.Append(rows.IDs[i], rows.Row(i))
	f.knownAt = append(f.knownAt, knownAt)
}
