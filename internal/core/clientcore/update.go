package clientcore

import (
	"math"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/input"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// maxFrame is the longest gap between frames whose ticks are all given the present
// controls. Over a longer gap the game was not reading them.
const maxFrame = 250 * time.Millisecond

// minEventWindow lets a correction move an event even where rewinds are off.
const minEventWindow = 175 * time.Millisecond

// With a slow step, a replay for every snapshot would make every frame slow. So after a
// replay the next one waits restFactor times as long as it took, up to maxRest. Replays
// then take a quarter of the time at most.
const restFactor, maxRest = 3, time.Second

// Ready reports whether there is a world to predict and a clock to do it by.
// A session that ended before that is Ready too if it had been sent messages, so that
// the game gets them in its one frame.
func (s *Session) Ready() bool {
	return s.joined != nil && (s.joined.timing.sync.Running() && s.joined.decoder.Ready() || s.end.hadMail)
}

// Welcome returns what the server said when it took the client in. The session must be Ready.
func (s *Session) Welcome() protocol.Welcome { return s.joined.welcome }

// Presses returns how many presses have been given a tick.
func (s *Session) Presses() int {
	if s.joined == nil || s.joined.log == nil {
		return 0
	}
	return s.joined.log.Presses()
}

// firstHandover returns the world that a new predictor starts from.
func (s *Session) firstHandover(now clock.Instant) *handover {
	j := s.joined
	j.fillHandover(now, j.progress.newest)
	if !j.decoder.Ready() {
		j.handover.confirmed = zeroWorld(j.game.Schema)
	}
	return &j.handover
}

// zeroWorld stands in for the server's, in a session that ended before that had arrived.
func zeroWorld(s *schema.Schema) snapshot.Confirmed {
	world := snapshot.Confirmed{Frame: state.NewFrame(s)}
	for _, rows := range world.Frame.Tables {
		world.KnownAt = append(world.KnownAt, make([]ident.Tick, len(rows.IDs)))
	}
	return world
}

// handOver begins a frame. It gives each tick that is due its input and sends those,
// and returns what the predictor needs. shown is the times that were on the screen
// when the player chose the controls. runner steps the shadow's records, after the inputs have gone.
func (s *Session) handOver(now clock.Instant, controls []int32, shown view.Times, runner Runner) *handover {
	j := s.joined
	h := &j.handover
	if s.end.reason != nil {
		h.last = true
		h.untilTick = 0
		h.mail = s.takeMail(now, h.mail)
		// No snapshot of their ticks will ever come, so all final events go now.
		j.events.MoveTo(&h.events, math.MaxInt64)
		return h
	}

	// Without snapshots the client stops, rather than commit to inputs for ticks
	// that a stalled server may be far from reaching. While it only waits for one of the
	// shadow's records, it knows where the server is, so its inputs go on.
	maxLead := j.timing.ticks(clock.MaxLead)
	inputTick := min(j.timing.sync.Advance(now), max(j.progress.newest, j.shadow.heard)+maxLead)
	tick := min(inputTick, j.progress.newest+maxLead)
	added := j.logInputs(inputTick+j.timing.inputDelay, controls, shown)
	if added {
		s.sendInputs(now)
		s.conn.Flush(now)
	}
	j.follow(now, runner)
	pastNewest := j.fillHandover(now, tick)
	j.meter.addFrame(now, pastNewest)
	h.mail = s.takeMail(now, h.mail)
	h.untilTick = j.timing.sync.UntilNextTick()
	return h
}

// takeOutcome ends a frame. now is when the predictor finished its work.
func (s *Session) takeOutcome(now clock.Instant, out outcome) {
	j := s.joined
	s.drops[protocol.Malformed] += out.badMessages
	j.meter.addOutcome(now, out)
	if out.replayed > 0 {
		took := now.Sub(j.handover.now)
		j.restsUntil = now.Add(min(restFactor*took, maxRest))
	}
}

// takeMail returns the messages that have come, in the memory of the previous frame's.
func (s *Session) takeMail(now clock.Instant, previous []bind.Parcel) []bind.Parcel {
	clear(previous)
	mail := previous[:0]
	if !s.conn.HasMail() {
		return mail
	}
	for {
		kind, data, ok := s.conn.TakeMail()
		if !ok {
			break
		}
		mail = append(mail, bind.Parcel{Kind: kind, Data: data})
	}
	if s.end.reason == nil {
		s.conn.Flush(now)
	}
	return mail
}

// logInputs gives the controls to the ticks up to due, and reports whether any of those is new.
func (j *joined) logInputs(due ident.Tick, controls []int32, shown view.Times) (added bool) {
	if j.log == nil {
		// The moment to send this tick's input has passed, so the log starts at the next.
		j.log = input.NewLog(newInputFormat(j.game, j.timing.tickLength), due+1)
	}
	j.log.Sample(controls, shown.Seen())
	if due-j.log.Newest() > j.timing.ticks(maxFrame)+1 {
		j.log.Skip(due - 1)
	}
	added = due > j.log.Newest()
	for due > j.log.Newest() {
		j.log.Push(due)
		j.timing.sync.Sent(j.log.Newest())
	}
	return added
}

// fillHandover returns how far past the newest snapshot the frame will be drawn.
func (j *joined) fillHandover(now clock.Instant, target ident.Tick) (pastNewest time.Duration) {
	h := &j.handover
	t := j.timing
	j.exportWorld(now, &h.serverWorld)
	h.now = now
	h.target = target
	h.log = j.log
	h.lagLimit = t.lagLimit
	h.eventWindow = max(t.rewindWindow, t.ticks(minEventWindow))
	j.events.MoveTo(&h.events, j.commands.eventsThrough(h.confirmed.Tick, j.progress.leadTick-t.rewindWindow))
	h.due, pastNewest = t.advanceView(now)
	return pastNewest
}

func (j *joined) exportWorld(now clock.Instant, w *serverWorld) {
	switch {
	case !j.progress.news:
		w.news = noNews
	case now < j.restsUntil:
		w.news = newsToShow
		j.exportNewest(&w.latest, true)
	default:
		w.news = newsToApply
		j.progress.news = false
		whole := j.exportNewest(&w.confirmed, false)
		w.awaitsRewind = j.progress.awaitsRewind(j.log, j.timing.rewindWindow)
		w.partial = !whole && !j.progress.complete && !isOneWorld(j.game.Schema, &w.confirmed, j.progress.rows)
	}
	j.exportShown(w)
	w.complete = j.progress.complete || j.shadow.tick != 0 && !j.shadow.fallback.isCut
	w.commands = append(w.commands[:0], j.commands.list...)
}
