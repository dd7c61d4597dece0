package clientcore

import (
	"math"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/event"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// Predictor is the half of a client that the game's loop drives: it steps the game
// ahead of the server, and makes the world to draw.
//
// The driver calls Update once for each frame, which does three things:
//
//  1. The session gives each tick that is due its input, and fills in a [handover]
//     with all that has come from the server.
//  2. The predictor works from that alone. It corrects its [prediction], steps on to
//     the tick that is due, matches events, and moves its [display] on.
//  3. The session is given the [outcome], for its measures.
//
// Only the first and the last use the session, so a driver can keep the connection
// going during the second. All of a predictor's methods belong to one goroutine.
type Predictor struct {
	game       *bind.Game
	prediction *prediction
	display    *display
	events     event.Matcher
	reach      viewReach
	mail       step.Mail

	in  *handover
	out outcome
	// work is run as a value. It is made once, since making it allocates.
	work  func()
	frame Frame
	// interrupted says that the game will go on with another predictor, once this one's session has ended.
	interrupted bool
}

// Frame is what one update has for the game. Its fields are those of client.Frame.
type Frame struct {
	Tick     int64
	Complete bool
	Events   tickahead.Events
	Messages tickahead.Messages
	Reconnection
}

// A Runner calls work, which is the slow part of an update, and returns the time at
// which that ended. work does not use the session, so the runner may unlock it meanwhile.
// A load generator, which wants only the packets, may leave work uncalled.
type Runner func(work func()) (ended clock.Instant)

// NewPredictor returns a predictor that holds the session's first world. The
// session must be Ready.
func NewPredictor(now clock.Instant, s *Session) *Predictor {
	welcome := s.Welcome()
	match := step.Match{TickLength: welcome.TickLength, Seed: welcome.Seed}
	frames := state.NewRing(s.game.Schema)
	p := &Predictor{game: s.game, in: s.firstHandover(now)}
	p.work = p.run
	p.events.Heard.Codec = s.game.NewCodec()
	p.display = newDisplay(s.game, match, welcome.Player, frames)
	p.prediction = newPrediction(s.game, match, welcome.Player, frames, p.display.composer, &p.events)

	p.display.track(&p.in.confirmed, p.in)
	p.prediction.start(p.in)
	p.display.moveOn(p.in, p.Tick())
	return p
}

// Update runs one frame with the player's controls, and returns it with the time
// until the next tick. The caller must have sole use of s, except while runner runs.
// A nil runner does the work in place, and takes it to have cost no time.
//
// If the session has ended, nothing is stepped: the frame has the last events and
// messages, and the time is 0. A panic in the game's step does not leave Update.
func (p *Predictor) Update(now clock.Instant, s *Session, controls []int32, runner Runner) (Frame, time.Duration) {
	p.in = s.handOver(now, controls, p.display.seenAt(p.in.confirmed.Tick), runner)
	if runner == nil {
		p.run()
	} else {
		now = runner(p.work)
	}
	if !p.in.last {
		s.takeOutcome(now, p.out)
	}
	return p.makeFrame(), p.in.untilTick
}

func (p *Predictor) run() {
	in := p.in
	p.events.Begin()
	p.events.Window = in.eventWindow
	in.events.MoveTo(&p.events.Finals, math.MaxInt64)
	badMessages := decodeMail(&p.mail, p.game, in.mail)
	if in.last {
		// No snapshot will follow, so a final event may be any that was predicted.
		p.events.Settle(p.Tick())
		if p.interrupted {
			p.events.CancelRest()
		}
		p.events.Show(endOfView{})
		p.display.stale = true // the game may have changed the last view
		return
	}

	if in.news != noNews {
		p.display.track(in.shown, in)
	}
	corrected := p.prediction.advance(in, p.display.oldestFrameShown())
	p.display.moveOn(in, p.Tick())
	p.reach = viewReach{p.display, p.display.shownAt(in.confirmed.Tick)}
	p.events.Show(&p.reach)
	p.out = outcome{correction: corrected, levelComplete: p.display.level.complete, badMessages: badMessages, panics: p.prediction.panics}
}

func (p *Predictor) makeFrame() Frame {
	f := &p.frame
	f.Tick = int64(p.Tick())
	f.Complete = p.display.level.isShownWhole(p.display.at.Interpolated, p.prediction.newest().LastCut())
	step.Put(&f.Events, &p.events.Heard)
	step.Put(&f.Messages, &p.mail)
	return *f
}

// decodeMail sets dst to the messages that can be decoded, and counts the others.
func decodeMail(dst *step.Mail, game *bind.Game, encoded []bind.Parcel) (bad int) {
	clear(dst.List)
	dst.List = dst.List[:0]
	for _, message := range encoded {
		if !game.Has(message.Kind, step.Message) {
			bad++
			continue
		}
		parcel, err := game.Kinds[message.Kind].DecodeMessage(message.Data)
		if err != nil {
			bad++
			continue
		}
		dst.List = append(dst.List, parcel)
	}
	return bad
}

// Tick returns the tick of the predicted world. It never goes back.
func (p *Predictor) Tick() ident.Tick { return p.prediction.tick() }

// Confirmed returns the server's world as of the last Update.
func (p *Predictor) Confirmed() *snapshot.Confirmed { return &p.in.confirmed }

// ConfirmedView is Confirmed as the game's own struct. It is valid until the next call.
func (p *Predictor) ConfirmedView() *bind.World { return p.display.load(p.in.confirmed.Frame) }

// View returns the world to draw, which is valid until the next Update. It is made only when asked for.
func (p *Predictor) View() *bind.World { return p.display.draw(p.in.confirmed.Tick) }

// SetDisplay turns parts of the view off, or on again.
func (p *Predictor) SetDisplay(off Display) { p.display.turnOff(off) }
