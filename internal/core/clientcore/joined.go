package clientcore

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/wire"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/event"
	"github.com/tickahead/tickahead/internal/sim/input"
	"github.com/tickahead/tickahead/internal/transport/conn"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/bind"
)

// maxReportBytes is the longest report, and what a span of inputs takes beyond its changes.
const maxReportBytes = 64

var errUnexpected = errors.New("a malformed or unexpected message")

// joined is the part of a session that exists once the server has welcomed the client.
//
// The session gives it each reliable message with receiveMessage and each play packet
// with receive, and has it fill outgoing play packets with write. Once for each frame,
// it collects what has come in a [handover]; see update.go. All of that runs under
// whatever lock the session does. servercore.Member gives the form of the packets.
type joined struct {
	welcome protocol.Welcome
	game    *bind.Game
	conn    *conn.Conn
	timing  *timing
	meter   meter

	// From the server:
	decoder  *snapshot.Decoder
	shadow   *shadowed
	progress progress
	events   event.Inbox
	// failure is why the client cannot go on.
	failure error

	// To the server:
	log      *input.Log // nil until the first frame
	commands pendingCommands

	// For the predictor:
	handover handover
	wait     wholeWait
	// canAim says that the game's input can name the very snapshots that were seen.
	canAim bool
	// restsUntil is when the next replay may be; see [restFactor].
	restsUntil clock.Instant
}

func newJoined(now clock.Instant, game *bind.Game, config *Config, c *conn.Conn, welcome protocol.Welcome) (*joined, error) {
	length := welcome.TickLength
	if length < bind.MinTickLength || length > bind.MaxTickLength || welcome.Player == 0 {
		return nil, fmt.Errorf("a welcome for player %d, with ticks of %v", welcome.Player, length)
	}
	format := snapshot.NewFormat(game.Schema, length)
	j := &joined{
		welcome: welcome, game: game, conn: c, timing: newTiming(length, config),
		decoder:  snapshot.NewDecoder(format, welcome.Player),
		shadow:   newShadowed(game, welcome),
		canAim:   input.CanAim(game.Schema.Input),
		commands: pendingCommands{done: uint8(len(config.Join))},
	}
	j.meter = meter{conn: c, timing: j.timing, sampler: snapshot.NewSampler(now, format, uint32(welcome.Player))}
	c.Joined(now)
	return j, nil
}

func (j *joined) receiveMessage(data []byte) error {
	if len(data) > 0 && data[0] == protocol.KindEvents {
		err := j.events.Read(data[1:], j.game.EventLanes)
		if errors.Is(err, event.ErrFull) {
			j.failure = err // the server has done nothing wrong
			return nil
		}
		return err
	}
	if piece, ok := protocol.DecodeRecords(data); ok {
		return j.receivePiece(piece)
	}
	switch message := protocol.Decode(data).(type) {
	case protocol.Serving:
		j.shadow.hear(message)
		return nil
	case protocol.Settings:
		j.timing.apply(message)
		j.conn.Piggyback(j.timing.snapshotGap)
		return nil
	case protocol.Model:
		return j.decoder.Install(message)
	}
	return errUnexpected
}

// receive reads a play packet, which may hold the server's report and either one packet of a snapshot or the shadow's records.
func (j *joined) receive(now clock.Instant, play *conn.Play) protocol.Drop {
	j.meter.roll(now)
	// An input may wait a whole command gap for its packet, so that counts as ping.
	j.timing.sync.SetPing(j.conn.Ping().Mean()+j.timing.commandGap, play.PingShifted)
	r := &play.Body
	var report protocol.ServerReport
	hasReport := r.Bool()
	if hasReport {
		report = protocol.ReadServerReport(r)
	}
	var receipt protocol.Receipt
	hasSnapshot := r.Bool()
	hasRecords := !hasSnapshot && r.Bool()
	if hasSnapshot || hasRecords {
		receipt = protocol.ReadReceipt(r)
	}
	if r.Failed() {
		return protocol.Malformed
	}
	if play.Newest && hasReport {
		j.meter.hear(report)
	}
	j.meter.addPacket(play, receipt.Held > 0)
	if play.Newest && receipt.Held > 0 {
		j.timing.heldFor = time.Second
	}
	if play.Newest {
		j.shadow.hasRecords = hasRecords
	}
	if hasRecords {
		return j.receiveRecords(now, r, receipt)
	}
	if !hasSnapshot {
		return protocol.Taken
	}
	return j.receiveSnapshot(now, play.Number, r.Rest(), receipt)
}

func (j *joined) receiveSnapshot(now clock.Instant, number uint64, data []byte, receipt protocol.Receipt) protocol.Drop {
	j.decoder.SetTally(j.meter.sampler.Turn(now))
	packet, err := j.decoder.Decode(number, data)
	switch {
	case errors.Is(err, snapshot.ErrStale):
		return protocol.StaleSnapshot
	case errors.Is(err, snapshot.ErrFull):
		j.failure = err
		return protocol.Oversized
	case err != nil:
		return protocol.Malformed
	}
	j.meter.addSnapshotPacket(packet, len(data))
	newLead := j.progress.note(packet, receipt)
	if newLead {
		j.commands.acknowledge(receipt.Commands)
	}
	if j.log != nil {
		j.log.Acknowledge(packet.Tick - receipt.Behind)
	}
	if packet.Lead {
		if receipt.HasUnsettled {
			j.events.Complete(packet.Tick - receipt.Unsettled)
		}
		j.steerSync(now, packet.Tick, receipt)
	}
	canShow := j.noteForView(packet, receipt.Complete)
	if canShow {
		j.steerPlayhead(now, packet.Tick)
	}
	return protocol.Taken
}

// steerSync tells the clock of ticks when a snapshot came, and how early the server had the inputs for it.
func (j *joined) steerSync(now clock.Instant, tick ident.Tick, receipt protocol.Receipt) {
	t := j.timing
	sheet := j.conn.Sheet()
	if receipt.HasEarly {
		t.sync.Arrived(tick-receipt.Behind, receipt.Early)
		sheet.InputEarly.AddTime(receipt.Early)
	}
	if j.conn.Ping().Empty() {
		return
	}
	t.sync.Snapshot(now, tick)
	dsync, _ := t.sync.Dsync()
	sheet.Dsync.AddTime(dsync)
	sheet.Speed.Add(t.sync.Speed())
}

// steerPlayhead tells the clock of interpolation that a tick can be shown.
func (j *joined) steerPlayhead(now clock.Instant, tick ident.Tick) {
	if t := j.timing; t.sync.Running() {
		t.playhead.Snapshot(now, time.Duration(tick)*t.tickLength, t.sync.Due(now))
	}
}

// write fills a play packet: the ack of snapshots, the inputs that the server may lack, and now and then a report.
func (j *joined) write(now clock.Instant, w *wire.Writer, withInputs bool) {
	j.meter.roll(now)
	if w.Bool(!j.shadow.hasRecords) {
		j.decoder.WriteAck(w, j.conn.Heard())
	}
	hasInputs := withInputs && j.log.Pending()
	w.Bool(hasInputs)
	if hasInputs {
		j.writeInputs(w)
	}
	j.meter.writeReport(now, w)
}

func (j *joined) writeInputs(w *wire.Writer) {
	t := j.timing
	ping := j.conn.Ping()
	untilAck := ping.Mean() + 3*ping.Spread() + t.snapshotGap + t.commandGap
	j.log.SetPatience(t.ticks(untilAck) + 2)
	serverTick := j.log.Newest() - t.inputDelay - t.ticks(max(0, t.sync.Margin()))
	j.log.Write(w, serverTick, j.conn.Room()-len(w.Bytes())-maxReportBytes)
}
