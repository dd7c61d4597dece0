package clientcore

import (
	"cmp"
	"math"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// Display is client.Display.
type Display struct{ NoPrediction, NoInterpolation, NoSmoothing bool }

// display makes the world that the game draws. Predicted entities come from the
// prediction's frames, and interpolated ones from the snapshots.
//
// In each frame call track if a snapshot has come, and moveOn once the prediction has
// been stepped. Both are cheap. The blending is done by draw, only if the game asks for it.
type display struct {
	game     *bind.Game
	match    step.Match
	player   ident.Player
	frames   *state.Ring // the prediction's
	tracks   *view.Tracks
	composer *view.Composer
	smoother *view.Smoother
	off      Display
	level    shownLevel
	// tracked is the tick of the newest world in tracks.
	tracked ident.Tick
	// followsSince is the tick from which the snapshots have said that the player follows another, or 0.
	followsSince ident.Tick

	// now is the time of the last frame, and at the pair of times that it shows.
	now clock.Instant
	at  view.Times

	world   *bind.World
	stale   bool // world has not been drawn for that frame
	news    bool // a snapshot has come since world was drawn
	drawnAt clock.Instant

	loaded *bind.World // nil until load is called
}

func newDisplay(game *bind.Game, match step.Match, player ident.Player, predicted *state.Ring) *display {
	tracks := view.NewTracks(game.Schema, match.TickLength)
	composer := view.NewComposer(game.Schema, match.TickLength, predicted, tracks)
	return &display{
		game: game, match: match, player: player, frames: predicted, tracks: tracks, composer: composer, smoother: view.NewSmoother(composer, player),
		world: game.NewWorld(match), stale: true,
	}
}

// track adds a confirmed world. It keeps older ones for as far back as the view, or
// lag compensation in a replayed step, can look. c is nil if only the prediction has news.
func (d *display) track(c *snapshot.Confirmed, in *handover) {
	d.news = true
	if c == nil {
		return
	}
	d.tracked = c.Tick
	oldestShown := max(d.at.Interpolated.Tick(), in.due.Interpolated.Tick()-catchUpTicks(d.match.TickLength))
	if c.Following {
		d.followsSince = cmp.Or(d.followsSince, c.Tick)
	} else {
		d.followsSince = 0
	}
	d.tracks.SetFollowing(c.Following || d.at.Following)
	d.tracks.Add(c.Frame, c.KnownAt, c.Tick, min(c.Tick-in.lagLimit, oldestShown))
	d.level.note(position{c.Tick, c.Frame.LastCut()}, in.complete)
}

// moveOn takes the times of a new frame. predicted is the prediction's newest tick.
func (d *display) moveOn(in *handover, predicted ident.Tick) {
	last := d.at
	// The view blends the last two predicted ticks. If the clock has gone back, it waits.
	d.at.Predicted = min(max(in.due.Predicted, d.at.Predicted, view.At(predicted-1)), view.At(predicted))
	// Nothing of the old level may be shown beside the new one. So interpolated
	// entities go to the new level at once, and wait there for the playhead.
	d.at.Interpolated = max(in.due.Interpolated, view.At(d.level.since))
	d.at.Follow(last, d.followsSince)
	d.now = in.now
	d.stale = true
}

// draw returns the view. confirmed is the tick of the confirmed world.
func (d *display) draw(confirmed ident.Tick) *bind.World {
	if !d.stale {
		return d.world
	}
	if d.off.NoSmoothing {
		d.smoother.Forget()
	}
	d.world.Show(d.smoother.Draw(d.shownAt(confirmed), d.now.Sub(d.drawnAt), d.news))
	d.stale = false
	d.news = false
	d.drawnAt = d.now
	return d.world
}

func (d *display) turnOff(off Display) {
	if off == d.off {
		return
	}
	d.off = off
	d.stale = true
	d.smoother.Forget()
}

// shownAt returns the times that the view shows. With NoPrediction it still reads the
// predicted frames, since those up to the confirmed tick hold the server's own rows.
func (d *display) shownAt(confirmed ident.Tick) view.Times {
	at := d.at
	if d.off.NoInterpolation {
		at.Interpolated = view.At(min(confirmed, d.tracked))
	}
	if d.off.NoPrediction {
		at.Predicted = min(at.Interpolated, at.Predicted)
		at.Following = false
	}
	return at
}

// seenAt is shownAt with the pair of snapshots, for an input to carry. Call it before track has the next one.
func (d *display) seenAt(confirmed ident.Tick) view.Times {
	at := d.shownAt(confirmed)
	at.Pair = d.tracks.PairAt(at.Interpolated)
	return at
}

// oldestFrameShown returns the oldest predicted frame that the view needs, beyond the newest two.
func (d *display) oldestFrameShown() ident.Tick {
	if d.off.NoPrediction {
		return d.at.Interpolated.Tick()
	}
	return math.MaxInt64
}

// load returns frame as the game's own struct, which is valid until the next call.
func (d *display) load(frame *state.Frame) *bind.World {
	if d.loaded == nil {
		d.loaded = d.game.NewWorld(d.match)
	}
	d.loaded.Load(frame)
	return d.loaded
}

// shownLevel knows when the view has all of the current level, for Frame.Complete.
type shownLevel struct {
	// cut is the latest confirmed cut, and since the tick of the first snapshot that had it.
	cut, since ident.Tick
	// complete says that all of the level has arrived, as of the snapshot of completeSince.
	complete      bool
	completeSince ident.Tick
}

// note takes a snapshot, with the server's word on whether all of its level has arrived.
func (l *shownLevel) note(confirmed position, complete bool) {
	if confirmed.cut != l.cut || l.since == 0 {
		*l = shownLevel{cut: confirmed.cut, since: confirmed.tick}
	}
	if !l.complete {
		l.completeSince = confirmed.tick
	}
	l.complete = complete
}

// isShownWhole reports whether the interpolated entities have reached the complete
// level, and the prediction is in that level too.
func (l *shownLevel) isShownWhole(interpolated view.Time, predictedCut ident.Tick) bool {
	return l.complete && interpolated >= view.At(l.completeSince) && predictedCut == l.cut
}
