package servercore

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/snapshot"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/internal/timeline"
	"github.com/tickahead/tickahead/stats"
)

// maxPacketsPerSnapshot is 288 kB a second at 60 Hz. In a world with more news
// than that, entities take turns.
const maxPacketsPerSnapshot = 4

// Member is one client of a room.
//
// After the connection's own ack, each part of a play packet follows a bit that
// says whether it is there. Up: the snapshots' ack, the inputs, the client's
// report. Down: the server's report, then the receipt and, from the next whole
// byte on, the snapshot.
type Member struct {
	room    *Room
	conn    *conn.Conn
	name    string
	seat    *timeline.Seat
	encoder *snapshot.Encoder
	joined  ident.Tick

	forcedOffset *time.Duration
	snapshotGap  time.Duration
	nextSnapshot time.Duration // in game time
	// completeSince is the last join or cut since which the client is known to have all.
	completeSince ident.Tick
	hasMail       bool // it is in the mailroom's queue

	receipt    protocol.Receipt // for the next snapshot
	reported   protocol.ClientReport
	nextReport clock.Instant
	snapshots  int
	stuck      bool
	last       *stats.Client // set once it has left
}

// Presses returns how many of the member's presses are in final ticks.
func (m *Member) Presses() int { return m.seat.Inputs.Counts().Presses }

// Stuck reports whether the client has let too many reliable messages pile up,
// and must be dropped.
func (m *Member) Stuck() bool { return m.stuck }

func (m *Member) send(message protocol.Message) {
	if m.conn.Send(message) != nil {
		m.stuck = true
	}
}

func (m *Member) sendSettings() {
	config := &m.room.config
	m.send(protocol.Settings{
		RewindWindow: config.RewindWindow, LagCompensation: config.LagCompensation, SnapshotGap: m.snapshotGap, ForcedOffset: m.forcedOffset,
	})
}

func (m *Member) setRates(rates protocol.Rates) {
	gap := max(rates.SnapshotGap, m.room.game.TickLength)
	m.snapshotGap, m.nextSnapshot = gap, min(m.nextSnapshot, m.nextSnapshot-m.snapshotGap+gap)
	m.sendSettings()
}

func (m *Member) order(command protocol.Command) {
	var row []int32
	valid := m.room.game.Has(command.Kind, step.Command)
	if valid {
		row, valid = command.Row(m.room.game.Kinds[command.Kind].Lanes)
	}
	if valid {
		m.room.timeline.Order(m.seat, command.Tick, command.Kind, row)
	} else {
		m.room.timeline.Refuse(m.seat)
	}
}

// ReceiveMessage takes one of the client's reliable messages, and reports whether it may send that.
func (m *Member) ReceiveMessage(message protocol.Message) bool {
	switch message := message.(type) {
	case protocol.Rates:
		m.setRates(message)
	case protocol.Command:
		m.order(message)
	default:
		return false
	}
	return true
}

// Receive takes one of the client's play packets. A malformed one changes nothing.
func (m *Member) Receive(now clock.Instant, play *conn.Play) protocol.Drop {
	room, r := m.room, &play.Body
	hasAck := r.Bool()
	if hasAck {
		room.ack.Read(r, play.Acked)
	}
	hasInputs := r.Bool()
	if hasInputs {
		room.span.Read(r, room.timeline.InputFormat(), room.timeline.Now())
	}
	report := m.reported
	if r.Bool() {
		report = protocol.ReadClientReport(r)
	}
	if r.Failed() || len(r.Rest()) > 0 {
		return protocol.Malformed
	}
	if play.Newest {
		if m.reported = report; hasAck {
			m.encoder.Acknowledge(&room.ack)
		}
	}
	if hasInputs && !m.receiveInputs(now) {
		return protocol.FutureInput
	}
	return protocol.Taken
}

func (m *Member) receiveInputs(now clock.Instant) bool {
	span := &m.room.span
	oldest := max(span.First, m.seat.Inputs.Through()+1)
	if !m.room.timeline.Receive(m.seat, span) {
		return false
	}
	if early := m.room.dueAt(oldest).Sub(now); oldest <= span.Last && (!m.receipt.HasEarly || early < m.receipt.Early) {
		m.receipt = protocol.Receipt{Early: early, HasEarly: true}
	}
	return true
}

// snapshotDue mixes the gaps between snapshots so that their mean is the one asked for.
func (m *Member) snapshotDue() bool {
	length := m.room.game.TickLength
	now := time.Duration(m.room.timeline.Now()) * length
	// Half a tick keeps a gap that is whole ticks, but for rounding, from slipping by one.
	if now+length/2 < m.nextSnapshot {
		return false
	}
	if m.nextSnapshot < now-length {
		m.nextSnapshot = now
	}
	m.nextSnapshot += m.snapshotGap
	return true
}

// sendSnapshot sends at least one packet. While the encoder waits for acks it
// holds no snapshot, and lets the client say what it has missed.
func (m *Member) sendSnapshot(now clock.Instant, learner *snapshot.Learner) {
	if model := m.room.learner.Model(); m.encoder.Offer(model) {
		m.send(protocol.Model(model.Bytes()))
	}
	if m.encoder.Begin(); m.encoder.Pending() {
		m.snapshots++
	}
	m.fillReceipt()
	for packets := 0; packets == 0 || packets < maxPacketsPerSnapshot && m.encoder.Pending(); packets++ {
		w, number := m.conn.BeginPlay(now)
		if w.Bool(now >= m.nextReport) {
			report := m.report()
			report.Write(&w)
			m.nextReport = now.Add(protocol.ReportGap)
		}
		if !w.Bool(m.encoder.Pending()) {
			m.conn.SendPlay(now, w.Bytes())
			break
		}
		m.receipt.Write(&w)
		m.receipt.HasEarly = false
		m.conn.SendPlay(now, m.encoder.Next(w.Bytes(), number, conn.MaxBody-len(w.Bytes()), learner))
	}
}

func (m *Member) fillReceipt() {
	line, c := m.room.timeline, &m.receipt
	c.Behind, c.Commands = line.Now()-m.seat.Inputs.Through(), uint8(line.Ordered(m.seat))
	// While a batch of events may be on its way, only its arrival can vouch for its tick.
	c.Unsettled, c.HasUnsettled = line.Now()-line.Final(), m.conn.Delivered()
	since := max(m.joined, m.room.cutPublished)
	if m.completeSince != since && m.encoder.Settled(since) {
		m.completeSince = since
	}
	c.Complete = m.completeSince == since
}

func (m *Member) report() protocol.ServerReport {
	return protocol.ServerReport{LateInputs: m.seat.Inputs.Counts().Late, BaseResets: m.encoder.BaseResets(), LossUp: m.conn.Loss()}
}

// Stats describes the connection as the server knows it.
func (m *Member) Stats(now clock.Instant) stats.Client {
	if m.last != nil {
		return *m.last
	}
	s := stats.Client{Name: m.name, Player: uint32(m.seat.Player), End: stats.Connected, Snapshots: m.snapshots, Entities: m.encoder.Entities()}
	report := m.report()
	report.Fill(&s)
	m.reported.Fill(&s)
	m.conn.Fill(now, &s)
	return s
}
