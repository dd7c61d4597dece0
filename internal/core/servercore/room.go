// Package servercore runs one room: its clock, its timeline, and the snapshots
// of its members. It owns no socket, clock or goroutine.
package servercore

import (
	"cmp"
	"io"
	"net/netip"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/measure"
	"github.com/tickahead/tickahead/internal/sim/timeline"
	"github.com/tickahead/tickahead/internal/world/bind"
)

// Room is one match. Package gate drives it, under one lock.
//
// After New, the driver calls MakeHandlers. A client that has no Refusal is given to
// Join once MakeWay agrees, and its packets from then on go to the [Member] that Join
// returns. At each Deadline, Advance steps the timeline, runs the game's Sight, engine
// and bots, sends the events of the ticks that have become final, and sends the snapshots
// that are due. The driver takes the handlers' calls from NextEvent and NextMessage, and
// makes them off the lock.
//
// To end a room, Leave each member and call Drain, or Salvage if the step has
// panicked, or Suspend to keep its players for a save. A Room is not safe for concurrent use.
type Room struct {
	game *bind.Game
	// fields is the digest of the game's schema, which a client's must equal.
	fields [32]byte
	config Config

	ticker ticker
	// advancedAt is the time of the latest tick.
	advancedAt clock.Instant
	timeline   *timeline.Timeline
	roster     roster
	holders    holders
	filler     filler
	engine     engine
	saver      saver
	// draining is set once the room steps only to see its players out.
	draining bool

	incoming  incoming
	sight     sight
	events    eventSender
	snapshots *snapshotSender
	mailroom  *mailroom

	warnings *warnings
	phases   phases
	measures measures
}

// New returns a room whose first tick is due a tick after now. It draws its
// secret from random.
func New(now clock.Instant, game *bind.Game, config Config, random io.Reader, tools Tools) (*Room, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	start, err := startOf(game, &config, random)
	if err != nil {
		return nil, err
	}
	match := start.Match
	config.Seed = match.Seed
	config.Restore = nil
	r := &Room{
		game: game, fields: game.Schema.Digest(), config: config,
		ticker:    ticker{length: game.TickLength, next: now.Add(game.TickLength)},
		roster:    roster{byPlayer: map[ident.Player]*Member{}, places: map[netip.Prefix]int{}},
		holders:   newHolders(),
		sight:     newSight(game, config.RewindWindow),
		snapshots: newSnapshotSender(game, &config, tools),
		warnings:  newWarnings(game.TickLength),
		phases:    phases{stopwatch: tools.Stopwatch},
		measures:  measures{quarters: measure.NewQuarters(now)},
	}
	r.mailroom, err = newMailroom(game, config.Handlers, r.warnings)
	if err != nil {
		return nil, err
	}
	r.saver.match = match
	r.restoreEvents(start)
	r.timeline, err = timeline.New(game, timeline.Config{
		From: start.World, FromTick: start.Tick,
		Match: match, Window: config.RewindWindow, Budget: config.RewindBudget, LagCompensation: config.LagCompensation,
		Stepped: r.stepped, Final: r.finalized, Faulted: r.warnings.addFaults,
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.startFiller(random), r.startEngine()); err != nil {
		return nil, err
	}
	if err := r.restorePlayers(now, start); err != nil {
		return nil, err
	}
	if config.Recorder != nil {
		frames, lookBack := r.timeline.SetRecordHook(config.Recorder.Tick)
		config.Recorder.Begin(game, match, config.MaxPlayers, frames, lookBack)
	}
	return r, nil
}

// Deadline returns when the next tick is due.
func (r *Room) Deadline() clock.Instant { return r.ticker.next }

// Advance runs the ticks that are due, and sends a snapshot of the last.
func (r *Room) Advance(now clock.Instant) {
	late := now.Sub(r.ticker.next)
	ticks := r.ticker.take(now)
	if ticks == 0 {
		return
	}
	r.advancedAt = now
	r.measures.late.AddTime(late)
	r.phases.sample()
	r.roll(now)
	r.phases.start()
	for range ticks {
		r.fill(now)
		r.measures.depth.Add(float64(r.timeline.Step()))
		r.phases.endTick()
	}
	r.advanceAccounts(now)
	r.roster.dropDeparted(r.timeline.Final())
	if r.snapshots.collect(r.roster.members, r.timeline.Now(), r.game.TickLength) {
		r.snapshots.publish(now, r.timeline)
		r.phases.lap(historyPhase)
		r.snapshots.send()
		r.phases.lap(snapshotsPhase)
	}
}

// stepped is the timeline's call after each new tick, before it gives out any events.
func (r *Room) stepped(world *bind.World) {
	r.phases.lap(stepPhase)
	r.sight.look(r.timeline, world, &r.roster)
	r.phases.lap(sightPhase)
	r.snapshots.shadow.afterTick(r)
	hasHooks := r.engine.run != nil || len(r.roster.bots) > 0
	if hasHooks && !r.draining && !r.timeline.Frozen() {
		r.runEngine(world)
		r.playBots()
		r.phases.lap(stepPhase)
	}
}
