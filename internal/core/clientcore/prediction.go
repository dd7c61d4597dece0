package clientcore

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sim/clientstep"
	"github.com/tickahead/tickahead/internal/sim/event"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// maxCatchUp is how much older than the newest snapshot a row may be and still be
// replayed from. It is also how far the prediction may fall behind that snapshot and
// still catch up by stepping, rather than start again.
const maxCatchUp = 250 * time.Millisecond

// prediction is the confirmed world with the player's inputs and commands replayed on it.
//
// Call start with the first handover, and advance with each later one. When a snapshot
// has come, advance goes back to the earliest tick that it speaks of and steps forward
// again. A snapshot need not hold every entity, so each one enters that replay at the
// tick for which it was last sent; see [overlay]. Then advance steps on to the tick that is due.
type prediction struct {
	game    *bind.Game
	player  ident.Player
	catchUp ident.Tick // maxCatchUp in ticks
	in      *handover

	frames  *state.Ring
	stepper *clientstep.Stepper // its world equals the newest of frames, unless the prediction is suspended
	local   localPlayer
	overlay overlay
	arrival arrival
	events  *event.Matcher
	panics  panics

	stepped, before *state.Frame // scratch
}

// newPrediction keeps its worlds in frames, which composer must read.
func newPrediction(game *bind.Game, match step.Match, player ident.Player, frames *state.Ring, composer *view.Composer, events *event.Matcher) *prediction {
	p := &prediction{
		game: game, player: player, catchUp: catchUpTicks(match.TickLength), frames: frames, events: events,
		local:   newLocalPlayer(game, match.TickLength, player, composer),
		overlay: overlay{schema: game.Schema, player: player},
		stepped: state.NewFrame(game.Schema), before: state.NewFrame(game.Schema),
	}
	p.stepper = clientstep.New(game, match, p.panics.add)
	p.stepper.Seen = p.seenBy
	return p
}

func catchUpTicks(tickLength time.Duration) ident.Tick {
	return ident.Tick(clock.Ticks(maxCatchUp, tickLength))
}

func (p *prediction) tick() ident.Tick { return p.frames.Newest() }

func (p *prediction) newest() *state.Frame { return p.frames.At(p.tick()) }

func (p *prediction) start(in *handover) {
	p.in = in
	p.restart()
	p.arrival.suspended = in.partial
	p.takeLevel()
}

// advance applies the snapshots that have come, and steps to the tick that is due.
// It keeps the frames from keepFrom on, within reason, for the view.
func (p *prediction) advance(in *handover, keepFrom ident.Tick) (result correction) {
	p.in = in
	if in.news == newsToApply {
		result = p.applySnapshot(keepFrom)
	}
	p.events.Settle(in.confirmed.Tick)
	if p.arrival.suspended {
		p.standIn()
	} else {
		p.stepTo(in.target, false)
	}
	return result
}

func (p *prediction) applySnapshot(keepFrom ident.Tick) correction {
	if p.takeLevel() {
		return correction{}
	}
	confirmed := p.in.confirmed.Tick
	if confirmed > p.tick()+p.catchUp {
		p.restart()
		return correction{}
	}
	// These steps take nothing from the snapshot, so that all of its effect is measured as a correction.
	for p.tick() < confirmed {
		p.step(false, false)
	}
	result := p.reconcile()
	const mostKept = 8 // times catchUp
	p.frames.DropBefore(min(confirmed-p.catchUp, max(keepFrom, confirmed-mostKept*p.catchUp)))
	return result
}

// takeLevel deals with a snapshot that is part of a level, or the first to
// complete one. It reports false for any other, which can be replayed from as usual.
func (p *prediction) takeLevel() bool {
	tick := p.in.confirmed.Tick
	confirmed := position{tick, p.in.confirmed.Frame.LastCut()}
	if p.in.partial {
		p.arrival.notePartial(confirmed, position{p.tick(), p.newest().LastCut()}, p.catchUp)
		p.frames.DropBefore(tick - p.catchUp)
		return true
	}
	isNew := p.arrival.noteWhole(confirmed)
	if isNew {
		// A replay would let each entity in at its own tick, and so step some without the others.
		shown := p.tick()
		p.restart()
		p.events.Replay(tick)
		p.stepTo(shown, true)
	}
	return isNew
}

// restart throws the prediction away, and begins again from the confirmed world.
func (p *prediction) restart() {
	confirmed := &p.in.confirmed
	p.overlay.restart(confirmed.Tick)
	p.frames.Restart(confirmed.Tick)
	p.frames.Push().CopyFrom(confirmed.Frame)
	p.stepper.Load(confirmed.Frame)
}

// standIn uses the confirmed world as that of the tick that is due, with no step.
func (p *prediction) standIn() {
	p.frames.Restart(max(p.tick(), p.in.target, p.in.confirmed.Tick))
	p.frames.Push().CopyFrom(p.in.confirmed.Frame)
}

// reconcile replays from the earliest tick that has news, up to the tick that was
// predicted. It steps nothing if the snapshot is just what was predicted.
func (p *prediction) reconcile() correction {
	shown := p.tick()
	from := max(p.in.confirmed.FreshSince, p.frames.Oldest())
	p.overlay.apply(p.stepped, p.frames.At(from), from, &p.in.serverWorld)
	if from >= p.in.confirmed.Tick && !p.in.lacksCommand() && p.stepped.Equal(p.frames.At(from)) {
		return correction{measured: true}
	}
	p.before.CopyFrom(p.frames.At(shown))
	p.frames.DropAfter(from)
	p.frames.At(from).CopyFrom(p.stepped)
	p.stepper.Load(p.stepped)
	p.events.Replay(from)
	p.stepTo(shown, true)
	local, remote := furthestMoves(p.game.Schema, p.player, p.before, p.frames.At(shown))
	return correction{measured: true, replayed: shown - from, local: local, remote: remote}
}

// stepTo steps up to target. again says that those ticks have been stepped before.
func (p *prediction) stepTo(target ident.Tick, again bool) {
	for p.tick() < target {
		hasServerRows := p.tick() < p.in.confirmed.Tick || p.overlay.pinned
		p.step(hasServerRows && !p.in.partial, again)
	}
}

func (p *prediction) step(withOverlay, again bool) {
	tick := p.tick() + 1
	frame := p.frames.Push()
	before := p.frames.At(tick - 1)
	if withOverlay {
		p.runStep(tick, before, p.stepped, again)
		p.overlay.apply(frame, p.stepped, tick, &p.in.serverWorld)
		p.stepper.Load(frame)
	} else {
		p.runStep(tick, before, frame, again)
	}
}

// runStep sets out to the world of tick, and predicts its events. After a blind cut the world stands still; see [arrival].
func (p *prediction) runStep(tick ident.Tick, before, out *state.Frame, again bool) {
	if p.arrival.isBlindAfter(before.LastCut()) {
		out.CopyFrom(before)
		return
	}
	p.stepper.Step(tick, p.local.at(tick, p.in), before, out)
	p.events.Predict(tick, p.stepper.Events(), p.player, again, p.in.confirmed.Tick)
	if p.game.HasSight && out.LastCut() == tick {
		p.arrival.noteCut(tick, placesEverything(p.game.Schema, before, out))
	}
}

// seenBy predicts the server's lag compensation. A client does not know what the
// other players were looking at, and returns nil, which gives them the previous
// tick. It does the same for its own player, if that was looking at part of a level.
func (p *prediction) seenBy(player ident.Player, tick ident.Tick) *state.Picture {
	if player != p.player || p.in.partial || p.arrival.wasPartialAt(p.local.seen.Interpolated) {
		return nil
	}
	return p.local.composeSeen(tick-1, p.in.lagLimit)
}

// furthestMoves returns how far apart two worlds have a predicted entity of the
// player's, at most, and the same for the entities of other players.
func furthestMoves(s *schema.Schema, player ident.Player, before, after *state.Frame) (local, remote float64) {
	for t := range s.Tables {
		table := &s.Tables[t]
		if !table.HasOwner || len(table.Blends) == 0 {
			continue
		}
		old, rows := &before.Tables[t], &after.Tables[t]
		at := 0
		for i, id := range rows.IDs {
			var found bool
			at, found = old.Seek(at, id)
			row := rows.Row(i)
			owner := table.Owner(row)
			if !found || owner == 0 || !table.Predicts(row, player) {
				continue
			}
			distance := table.Distance(old.Row(at), row)
			if owner == player {
				local = max(local, distance)
			} else {
				remote = max(remote, distance)
			}
		}
	}
	return local, remote
}
