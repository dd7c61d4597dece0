package servercore

import (
	"math"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/input"
	"github.com/tickahead/tickahead/internal/sim/timeline"
	"github.com/tickahead/tickahead/internal/transport/conn"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/stats"
)

// snapshotSender is the part of sending snapshots that a room's members share.
//
// After each Advance, collect finds the members whose snapshots are due. If there
// are any, publish adds the world to the history that their encoders code against,
// and send has each member's [snapshotStream] send it.
type snapshotSender struct {
	format  *snapshot.Format
	history *snapshot.History
	// runJob runs the learner's training off the tick.
	runJob  func(job func())
	workers workers
	shadow  roomShadow
	// firstReason is why a new member is served by deltas.
	firstReason stats.ServedWhy

	due []*Member
	// rounds counts the calls of send, to give each member a turn with the learner.
	rounds int
	// lastCut is the latest Tick.Cut of the published world.
	lastCut ident.Tick
	round   round
}

// round is what all the snapshots of one tick have in common. The workers only read it.
type round struct {
	now         clock.Instant
	tick, final ident.Tick
	world       *state.Frame
	// sentTables is how many of its tables, from the first, clients are sent.
	sentTables int
	// keepsWhole says that shots may be judged against the snapshots that were drawn; see [shortfall].
	keepsWhole bool
	// cutPublished is the tick at which the latest cut was first published.
	cutPublished ident.Tick
	// learner trains the model that the snapshots are coded with.
	learner *snapshot.Learner
	// tally, if set, counts every bit that is sent.
	tally *snapshot.BitTally
}

func newSnapshotSender(game *bind.Game, config *Config, tools Tools) *snapshotSender {
	format := snapshot.NewFormat(game.Schema, game.TickLength)
	s := &snapshotSender{format: format, history: snapshot.NewHistory(format), runJob: tools.Run}
	s.firstReason = protocol.FirstReason(game.HasSight)
	s.round.sentTables = len(game.Schema.SentTables())
	s.round.keepsWhole = config.LagCompensation > 0 && input.CanAim(game.Schema.Input)
	s.round.learner = snapshot.NewLearner(format)
	s.workers.init(tools, game.TickLength)
	return s
}

func (s *snapshotSender) newStream(now clock.Instant, c *conn.Conn, player ident.Player, scope *state.Scope) snapshotStream {
	return snapshotStream{
		conn: c, scope: scope, serving: serving{why: s.firstReason, told: s.firstReason},
		encoder: snapshot.NewEncoder(s.history, player), sampler: snapshot.NewSampler(now, s.format, uint32(player)),
	}
}

// collect finds the members whose snapshots are due at a tick, and reports whether there are any.
func (s *snapshotSender) collect(members []*Member, tick ident.Tick, tickLength time.Duration) bool {
	s.due = s.due[:0]
	for _, m := range members {
		if m.stream.schedule.Due(time.Duration(tick)*tickLength, tickLength) {
			s.due = append(s.due, m)
		}
	}
	return len(s.due) > 0
}

// publish begins a round, with the timeline's newest world.
func (s *snapshotSender) publish(now clock.Instant, line *timeline.Timeline) {
	r := &s.round
	r.now = now
	r.tick = line.Now()
	r.final = line.Final()
	r.world = line.Frame()
	s.history.Publish(r.tick, r.world)
	if cut := r.world.LastCut(); cut != s.lastCut {
		s.lastCut = cut
		r.cutPublished = r.tick
	}
}

// send sends the published world to the members that are due.
func (s *snapshotSender) send() {
	s.workers.send(&s.round, s.due, s.nextWatched())
	if job := s.round.learner.Tick(); job != nil {
		s.runJob(job)
	}
}

// nextWatched returns the member that the learner is shown. It watches one a tick, so its
// cost does not grow with the room. One that follows the shadow would teach it nothing.
func (s *snapshotSender) nextWatched() *Member {
	s.rounds = (s.rounds + 1) % math.MaxInt32
	turn := s.rounds % len(s.due)
	for i := range s.due {
		if m := s.due[(turn+i)%len(s.due)]; m.stream.sendsDeltas() {
			return m
		}
	}
	return s.due[turn]
}

// forgetMembers clears the scratch, which would keep the memory of a member who has left.
func (s *snapshotSender) forgetMembers() { clear(s.due[:cap(s.due)]) }

// countBits returns a tally of all that is sent from now on.
func (s *snapshotSender) countBits() *snapshot.BitTally {
	s.round.tally = snapshot.NewBitTally(s.format)
	return s.round.tally
}
