package clientcore

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/event"
	"github.com/tickahead/tickahead/internal/sim/input"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/step"
)

// handover is all that a session gives its predictor for one frame. The session
// writes it only at the start of [Predictor.Update], so the predictor can read it
// with no lock. The predictor changes nothing in it, except that it empties events.
type handover struct {
	now clock.Instant
	// last says that the session has ended. Only events and mail are then new.
	last bool

	// target is the tick to predict up to, and untilTick the time until the one after it is due.
	target    ident.Tick
	untilTick time.Duration
	// due is the pair of times that the view should show.
	due view.Times

	serverWorld
	// log has the player's inputs. It is nil before the first Update.
	log *input.Log
	// lagLimit is how far back the server lets Tick.SeenBy look.
	lagLimit ident.Tick

	// events is the final events that can be matched with the prediction. A
	// predicted event is still the same one if it has moved by eventWindow.
	events      event.Inbox
	eventWindow ident.Tick
	mail        []bind.Parcel // not yet decoded
}

// serverWorld is what the snapshots have said, and what they are known to lack.
type serverWorld struct {
	news news
	// confirmed is the server's world, as of the last frame with newsToApply.
	confirmed snapshot.Confirmed
	// latest is the server's world in a frame with newsToShow.
	latest snapshot.Confirmed
	// shown is what the interpolated entities go on to in a frame with news: one of those two,
	// or lastWhole, or nil; see [wholeWait].
	shown     *snapshot.Confirmed
	lastWhole snapshot.Confirmed
	// complete is the server's word that all of the level has arrived.
	complete bool
	// partial says that confirmed may lack entities that the step relies on; see [arrival].
	partial bool
	// awaitsRewind says that confirmed rests on a wrong guess of the player's input,
	// which the server is about to put right.
	awaitsRewind bool
	// commands is the player's commands that no snapshot includes yet, in order.
	commands []command
}

// news says what a predictor is to do with the snapshots that have come since its last frame.
type news uint8

const (
	noNews news = iota
	// newsToApply has the prediction corrected from confirmed.
	newsToApply
	// newsToShow has only the interpolated entities moved on. The last
	// replay was slow, and it is too soon for another; see [restFactor].
	newsToShow
)

// lacksCommand reports whether confirmed has passed the tick of a command without including it.
func (w *serverWorld) lacksCommand() bool {
	return len(w.commands) > 0 && w.commands[0].tick <= w.confirmed.LeadTick
}

// appendCommands appends the commands to predict in tick. One whose tick the server
// has passed will enter the server's next tick, unless a rewind is about to take it in.
func (w *serverWorld) appendCommands(dst []step.Command, tick ident.Tick) []step.Command {
	lead := w.confirmed.LeadTick
	for _, c := range w.commands {
		movedHere := c.tick <= lead && tick == lead+1 && !w.awaitsRewind
		if c.tick == tick || movedHere {
			dst = append(dst, c.Command)
		}
	}
	return dst
}

// outcome is all that a predictor gives back to its session after one frame.
type outcome struct {
	correction
	// levelComplete is false while a level is arriving. The prediction then runs into
	// what is left of the old level, so its corrections say nothing about the game.
	levelComplete bool
	badMessages   int
	panics        panics // since the join
}

// correction is what a snapshot did to the prediction.
type correction struct {
	// measured is false if no snapshot was compared with the prediction.
	measured bool
	// replayed is how many ticks were stepped again.
	replayed ident.Tick
	// local is the furthest that one of the player's entities moved, and remote the same for other players'.
	local, remote float64
}
