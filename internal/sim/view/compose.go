// Package view puts a world together between ticks, each table from the
// timeline that its predict tag asks for. The client draws that, and the server
// puts together the same for lag compensation.
package view

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// Composer makes pictures: the world as one player sees it, between ticks.
//
// A player sees two times at once. Predicted entities are ahead of the server, and
// are blended from a ring of stepped frames. Interpolated ones are behind it.
//
// A picture is made in three stages. Each entity is blended at its own [moment]. Those
// with a parent are then given as offsets from it, as it was at that moment. Last, each
// offset is applied to the parent as the picture has it; see [family].
//
// On a client, the predictor fills the ring, and [Tracks] from each snapshot. Then
// [Smoother.Draw] runs the stages for each drawn frame. For lag compensation, a step
// calls Seen to rebuild what a player was looking at. The server has no tracks, and
// takes both times from its ring.
//
// It is not safe for concurrent use, and the ring must not change during a call.
type Composer struct {
	schema *schema.Schema
	frames *state.Ring
	tracks *Tracks
	reach  Time    // maxExtrapolation
	family *family // of the pictures that Compose and Seen make

	tickLength time.Duration
	extents    extents
	reader     state.Reader // scratch, for measuring them

	// moments is those of the last picture, and momentOf says which one each of its entities
	// is at. It is by table and row, and kept only for tables with a parent field.
	moments  []moment
	momentOf [][]int32

	// leftOut is by table. Pictures have no entities of those that a [LookBack] shows by itself.
	leftOut []bool

	// These are scratch, for a table that mixes the timelines.
	others      state.Rows
	otherValues []float64
	clocks      []ownClock
}

// The first of Composer.moments.
const (
	predictedMoment = iota
	interpolatedMoment
)

// NewComposer returns a composer that takes predicted entities from frames, and
// the others from tracks or, if that is nil, from frames too.
func NewComposer(s *schema.Schema, tickLength time.Duration, frames *state.Ring, tracks *Tracks) *Composer {
	return &Composer{
		schema: s, frames: frames, tracks: tracks, reach: FromGameTime(maxExtrapolation, tickLength),
		family: newFamily(s), momentOf: make([][]int32, len(s.Tables)), tickLength: tickLength, extents: newExtents(s),
		leftOut: make([]bool, len(s.Tables)),
	}
}

// Compose sets dst to viewer's view at those times.
func (c *Composer) Compose(dst *state.Picture, viewer ident.Player, at Times) {
	c.blend(dst, viewer, at, 0, nil)
	c.family.detach(dst, c)
	c.family.attach(dst, nil)
}

// Seen is Compose for lag compensation: it sets dst to what viewer saw at those
// times, for the step after tick. It looks back no more than limit ticks, and not
// past the last cut. An entity that has teleported since is put where it is at tick.
func (c *Composer) Seen(dst *state.Picture, viewer ident.Player, at Times, tick, limit ident.Tick) {
	// A world that has come from a file can name any tick as its cut.
	earliest := max(tick-limit, min(c.frames.At(tick).LastCut(), tick))
	at = at.within(At(earliest), At(tick))
	// A client can name any snapshots, and the server's frame after tick is not yet written.
	if _, to := at.Pair.ticks(at.Interpolated); c.tracks == nil && to > tick {
		at.Pair = 0
	}
	c.blend(dst, viewer, at, earliest, nil)
	c.followTeleports(dst, tick)
	c.family.detach(dst, c)
	c.family.attach(dst, nil)
}

// blend is the first stage. clocks is by table. If it is nil, no entity is between the two times.
func (c *Composer) blend(dst *state.Picture, viewer ident.Player, at Times, earliest ident.Tick, clocks [][]ownClock) {
	c.moments = append(c.moments[:0], c.predictedAt(at.Predicted), c.interpolatedAt(at.Interpolated, at.Pair, earliest))
	c.measureExtents()
	dst.Extents = c.extents
	followed := c.followedMoment(at)
	for t := range c.schema.Tables {
		c.momentOf[t] = c.momentOf[t][:0]
		switch table := &c.schema.Tables[t]; {
		case c.leftOut[t]:
			layerOf(dst, t).reset()
		case table.Predict == schema.PredictAll && at.Following && table.Kind == schema.Entities:
			others := c.rowsAt(t, followed)
			c.merge(layerOf(dst, t), others, t, viewer, c.clocksByOwner(others, t, viewer))
		case table.Predict == schema.PredictAll:
			c.fillAt(dst, t, predictedMoment)
		case table.Predict == schema.PredictNone:
			c.fillAt(dst, t, interpolatedMoment)
		case clocks == nil:
			others := c.rowsAt(t, interpolatedMoment)
			c.merge(layerOf(dst, t), others, t, viewer, c.clocksByOwner(others, t, viewer))
		default:
			c.merge(layerOf(dst, t), c.rowsAt(t, interpolatedMoment), t, viewer, clocks[t])
		}
	}
}

// followedMoment returns the moment of what a follower would otherwise predict. On its way between the
// two times, that is read from the snapshots as far as they go, and from the prediction after that.
func (c *Composer) followedMoment(at Times) int32 {
	switch {
	case !at.Following || at.Others <= at.Interpolated:
		return interpolatedMoment
	case c.tracks.reaches(at.Others):
		return c.addMoment(inTracks(at.Others))
	}
	return c.addMoment(c.predictedAt(at.Others))
}

func (c *Composer) fillAt(dst *state.Picture, t int, moment int32) {
	c.fill(layerOf(dst, t), t, &c.moments[moment])
	for i := 0; c.schema.Tables[t].HasParent && i < len(dst.Tables[t].IDs); i++ {
		c.noteMoment(t, moment)
	}
}

// noteMoment says when the next entity of table t is.
func (c *Composer) noteMoment(t int, moment int32) {
	if c.schema.Tables[t].HasParent {
		c.momentOf[t] = append(c.momentOf[t], moment)
	}
}

func (c *Composer) addMoment(m moment) int32 {
	c.moments = append(c.moments, m)
	return int32(len(c.moments) - 1)
}

// background is all of a table at one moment, on which merge lays the entities that have clocks.
type background struct {
	layer
	moment int32
}

// rowsAt returns all of table t at a moment, in scratch.
func (c *Composer) rowsAt(t int, moment int32) background {
	c.others.Width = len(c.schema.Tables[t].Lanes)
	others := layer{&c.others, &c.otherValues}
	c.fill(others, t, &c.moments[moment])
	return background{others, moment}
}

// clocksByOwner puts viewer's entities at the predicted time. It cannot tell how far a handover
// has got, so it takes an entity for viewer's if it is so at either time.
func (c *Composer) clocksByOwner(others background, t int, viewer ident.Player) []ownClock {
	table := &c.schema.Tables[t]
	predicted := &c.moments[predictedMoment]
	rows := c.frames.Table(predicted.shown, t)
	c.clocks = c.clocks[:0]
	if !table.HasOwner {
		return nil
	}
	next := 0
	found := false
	for i, id := range rows.IDs {
		next, found = others.Seek(next, id)
		if table.Owner(rows.Row(i)) == viewer || found && table.Owner(others.Row(next)) == viewer {
			c.clocks = append(c.clocks, ownClock{id: id, at: predicted.at, status: owned})
		}
	}
	return c.clocks
}

// merge shows each entity that has a clock at that time, and takes the rest from others.
func (c *Composer) merge(dst layer, others background, t int, viewer ident.Player, clocks []ownClock) {
	table := &c.schema.Tables[t]
	predicted := c.frames.Table(c.moments[predictedMoment].shown, t)
	dst.reset()
	next := 0
	addOthers := func(end int) {
		for ; next < end; next++ {
			// The viewer has already seen the end of an own entity that the prediction lacks.
			if table.Owner(others.Row(next)) != viewer || rowOf(predicted, others.IDs[next]) != nil {
				dst.addFrom(others.layer, next, table)
				c.noteMoment(t, others.moment)
			}
		}
	}
	for i := range clocks {
		at, found := others.Seek(next, clocks[i].id)
		addOthers(at)
		if found {
			next++
		}
		c.addAtClock(dst, t, viewer, &clocks[i])
	}
	addOthers(len(others.IDs))
}

// addAtClock adds an entity, if it is there at its clock's time.
func (c *Composer) addAtClock(dst layer, t int, viewer ident.Player, clock *ownClock) {
	if clock.status == removed {
		return
	}
	moment := int32(predictedMoment)
	if clock.at < c.moments[predictedMoment].at {
		moment = c.addMoment(c.momentOfClock(t, viewer, clock))
	}
	b, found := c.find(&c.moments[moment], t, clock.id)
	row := b.row
	if found && clock.status == owned && moment != predictedMoment {
		// Only its motion has to catch up. The player sees at once that it has the entity.
		row = rowOf(c.frames.Table(c.moments[predictedMoment].shown, t), clock.id)
		found = row != nil
	}
	if found {
		dst.add(&c.schema.Tables[t], clock.id, row, &b)
		c.noteMoment(t, moment)
	}
}

// followTeleports puts the entities that have teleported since their moments where they are at tick.
func (c *Composer) followTeleports(dst *state.Picture, tick ident.Tick) {
	latest := c.addMoment(c.predictedAt(At(tick)))
	for t := range c.schema.Tables {
		table := &c.schema.Tables[t]
		rows := layerOf(dst, t)
		now := c.frames.Table(tick, t)
		next, found := 0, false
		for i := 0; i < len(rows.IDs) && len(table.Blends) > 0; i++ {
			next, found = now.Seek(next, rows.IDs[i])
			if !found || table.Continuous(rows.Row(i), now.Row(next)) {
				continue
			}
			row := now.Row(next)
			copy(rows.Row(i), row)
			appendBlends(rows.valuesOf(i, table)[:0], table, row, row, 0)
			if table.HasParent {
				c.momentOf[t][i] = latest
			}
		}
	}
}
