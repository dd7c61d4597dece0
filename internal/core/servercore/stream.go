package servercore

import (
	"cmp"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/wire"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/transport/conn"
	"github.com/tickahead/tickahead/internal/transport/pace"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/state"
)

// A snapshot aims at no more than a packet for each packetGap, which is 288 kB a
// second, and from minPackets to maxPackets. Beyond that entities take turns.
const (
	packetGap  = time.Second / 240
	minPackets = 4
	maxPackets = 16
)

// snapshotStream sends one client its snapshots, each with a receipt for its inputs,
// and now and then the server's report. Between rounds it is told of the client's
// acks and inputs. It changes only itself and its connection, so that many can send at once.
type snapshotStream struct {
	conn      *conn.Conn
	scope     *state.Scope
	encoder   *snapshot.Encoder
	schedule  pace.Schedule
	shortfall shortfall
	// sampler counts the bits of an occasional snapshot.
	sampler snapshot.Sampler
	// serving says whether the client is sent the shadow's records in place of deltas; see records.go.
	serving serving
	piece   []byte // scratch
	// err is why a reliable message could not be queued, until prepare returns it.
	err error

	// ack is the client's newest. It is applied just before the next snapshot, which
	// reads the same entities, so that they are brought into the CPU's cache only once.
	ack    snapshot.Ack
	hasAck bool
	// receipt goes with the next snapshot.
	receipt protocol.Receipt
	// completeSince is the tick of the last join or cut after which the client is known to have had the whole world.
	completeSince ident.Tick
	nextReport    clock.Instant

	// sent and held count the snapshots that went, and those that the byte rate held back.
	sent, held int
	// bytes is the size so far of the snapshot that is being sent.
	bytes int
}

// progress is what a client is told of its own player.
type progress struct {
	// joined is the connection's first tick, and inputsThrough the last whose input has come.
	joined, inputsThrough ident.Tick
	counts
}

// takeAck keeps an ack for the next snapshot, and leaves the memory of an old one in its place.
func (s *snapshotStream) takeAck(ack *snapshot.Ack) {
	s.ack, *ack = *ack, s.ack
	s.hasAck = true
}

// noteEarly takes how long before its tick an input came. The client is told the
// least since the last snapshot, and sets its clock by that.
func (s *snapshotStream) noteEarly(early time.Duration) {
	if !s.receipt.HasEarly || early < s.receipt.Early {
		s.receipt.Early = early
		s.receipt.HasEarly = true
	}
}

// prepare applies the client's ack, and sends it the model if that is new. It fails
// if the connection's reliable queue is full.
func (s *snapshotStream) prepare(r *round) error {
	if s.err != nil || s.serving.stage == following {
		return s.err
	}
	if s.serving.stage == offering {
		s.err = s.offerRecords(r)
	}
	if s.hasAck {
		s.encoder.Acknowledge(&s.ack)
		s.hasAck = false
	}
	s.encoder.SetTally(r.tally)
	if model := r.learner.Model(); s.encoder.Offer(model) {
		return s.conn.Send(protocol.Model(model.Bytes()))
	}
	return nil
}

// send follows prepare, and sends what the rate allows. While the encoder waits for
// acks it sends a packet with no snapshot, which lets the client say what it has
// missed. The learner, if it is not nil, is shown what is coded.
func (s *snapshotStream) send(r *round, p *progress, learner *snapshot.Learner) {
	if s.serving.stage == following {
		s.err = s.sendRecords(r, p)
		return
	}
	gap := s.schedule.Gap()
	s.encoder.SetRate(max(s.conn.ByteLimit(), pace.MinRate))
	s.encoder.Begin(s.scope)
	budget, ok := s.conn.SnapshotBudget(r.now, s.encoder.Least(), gap)
	if !ok {
		s.hold()
		s.serving.noteDeltas(0, true, false)
		return
	}
	if s.yieldsToKeyframe() {
		budget = s.encoder.Least()
	}
	packets := int(min(max(gap/packetGap, minPackets), maxPackets))
	most := packets * s.conn.PacketLimit() * 7 / 8
	partial := s.limit(r, min(budget, most), most)
	if s.encoder.Pending() {
		s.sent++
		s.encoder.SetTally(cmp.Or(r.tally, s.sampler.Turn(r.now)))
	}
	s.fillReceipt(r, p)
	// The encoder only guessed the size of what it chose, so allow up to twice the packets.
	sent := s.sendPacket(r.now, p, learner, true)
	for count := 1; count < 2*packets && s.encoder.Pending() && s.conn.MaySend(); count++ {
		sent += s.sendPacket(r.now, p, learner, false)
	}
	s.conn.SnapshotSent(sent, partial && budget < most)
	s.serving.noteDeltas(s.bytes, partial, !s.receipt.Complete)
	if s.bytes > 0 {
		s.conn.Sheet().SnapshotBytes.Add(float64(s.bytes))
		s.bytes = 0
	}
}

// hold counts a snapshot that the byte rate has no room for.
func (s *snapshotStream) hold() {
	s.held++
	s.receipt.Held++
	s.conn.SnapshotSent(0, true)
}

// beginPacket starts a play packet, with the server's report if one is due.
func (s *snapshotStream) beginPacket(now clock.Instant, p *progress, first bool) (w wire.Writer, number uint64) {
	w, number = s.conn.BeginPlay(now, first)
	hasReport := now >= s.nextReport
	w.Bool(hasReport)
	if hasReport {
		report := s.report(p.counts)
		report.Write(&w)
		s.nextReport = now.Add(protocol.ReportGap)
	}
	return w, number
}

func (s *snapshotStream) sendPacket(now clock.Instant, p *progress, learner *snapshot.Learner, first bool) int {
	w, number := s.beginPacket(now, p, first)
	hasSnapshot := s.encoder.Pending()
	w.Bool(hasSnapshot)
	if !hasSnapshot {
		w.Bool(false) // nor records
		return s.conn.SendPlay(now, w.Bytes())
	}
	s.writeReceipt(&w)
	head := w.Bytes()
	body := s.encoder.Next(head, number, s.conn.Room()-len(head), learner)
	s.bytes += len(body) - len(head)
	return s.conn.SendPlay(now, body)
}

func (s *snapshotStream) writeReceipt(w *wire.Writer) {
	s.receipt.Write(w)
	if s.receipt.HasEarly {
		s.conn.Sheet().InputEarly.AddTime(s.receipt.Early)
	}
	s.receipt.HasEarly = false
	s.receipt.Held = 0
}

// fillProgress fills in the part of the receipt that is about the client's inputs, commands and events.
func (s *snapshotStream) fillProgress(r *round, p *progress) {
	receipt := &s.receipt
	receipt.Behind = r.tick - p.inputsThrough
	receipt.Commands = uint8(p.commands)
	// A snapshot can overtake a batch of events. Told that their tick is final, the client
	// would take it that it has all its events, so it is told only when none is on its way.
	receipt.Unsettled = r.tick - r.final
	receipt.HasUnsettled = s.conn.Delivered()
}

func (s *snapshotStream) fillReceipt(r *round, p *progress) {
	s.fillProgress(r, p)
	receipt := &s.receipt
	since := max(p.joined, r.cutPublished, s.serving.resumedAt)
	if s.completeSince != since && s.encoder.Settled(since) {
		s.completeSince = since
	}
	receipt.Complete = s.completeSince == since
	receipt.Rows = 0
	if !receipt.Complete {
		for t := range r.sentTables {
			receipt.Rows += s.scope.Of(t).Len(len(r.world.Tables[t].IDs))
		}
	}
}

func (s *snapshotStream) report(c counts) protocol.ServerReport {
	return protocol.ServerReport{
		LateInputs: c.lateInputs, BaseResets: s.encoder.BaseResets(), Held: s.held, SkippedTicks: int(c.skippedTicks),
		ByteLimit: int(s.conn.ByteLimit()), Backlog: s.conn.Backlog(), LossUp: s.conn.Loss(), LossLately: s.conn.Sheet().LossUp.Brief(),
	}
}
